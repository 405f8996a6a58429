import { byId } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import { attempt } from "../notice.ts";
import { type TextFile, toSourceFile } from "../text-file.ts";
import { download } from "../transfer.ts";
import type { Workspace } from "./workspace.ts";

/** Files are saved as they stand, well-formed or not, in their own encodings and line ends. */
export function connectSaving({ documents, schemas, other }: Workspace, engine: Engine): void {
  const connect = (id: string, chosen: () => readonly TextFile[]) => {
    byId(id, HTMLButtonElement).onclick = () => {
      attempt("Saving…", async () => {
        download(await engine.ask("encode_files", { files: chosen().map(toSourceFile) }));
      });
    };
  };
  connect("documents-save", () => [documents.openFile]);
  connect("documents-save-all", () => documents.files);
  connect("schemas-save", () => [schemas.openFile]);
  connect("other-save", () => [other.openFile]);
}
