import { byId } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import { GROUPS } from "../engine/protocol.ts";
import { attempt } from "../notice.ts";
import { type TextFile, toSourceFile } from "../text-file.ts";
import { download } from "../transfer.ts";
import type { FilePane } from "./file-pane.ts";
import type { Workspace } from "./workspace.ts";

/** Files are saved as they stand, well-formed or not, in their own encodings and line ends. */
export function connectSaving(workspace: Workspace, engine: Engine): void {
  const connect = (id: string, pane: FilePane, chosen: () => readonly TextFile[]) => {
    byId(id, HTMLButtonElement).onclick = () => {
      attempt("Saving…", async () => {
        const files = chosen();
        download(await engine.ask("encode_files", { files: files.map(toSourceFile) }));
        pane.markSaved(files);
      });
    };
  };
  for (const group of GROUPS) {
    connect(`${group}-save`, workspace[group], () => workspace[group].filesToSave);
  }
  connect("documents-save-all", workspace.documents, () => workspace.documents.files);
}
