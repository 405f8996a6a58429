/** The buttons and the drop zone by which files come in. */

import { byId, counted } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import { attempt, warn } from "../notice.ts";
import { type Chosen, droppedFiles, pickedFiles } from "./chosen.ts";
import {
  byKind,
  type Destination,
  toDocuments,
  toOther,
  toSchemas,
  toStylesheets,
} from "./placing.ts";
import { read } from "./reading.ts";
import type { Workspace } from "./workspace.ts";

const MOST_REFUSALS_SHOWN = 3;

export function acceptFiles(workspace: Workspace, engine: Engine): void {
  const open = (choosing: Promise<Chosen[]>, destination: Destination) => {
    attempt("Opening…", () => openFiles(choosing, destination, workspace, engine));
  };
  const connect = (id: string, destination: Destination, webkitdirectory = false) => {
    const picker = byId("picker", HTMLInputElement);
    byId(id, HTMLButtonElement).onclick = () => {
      Object.assign(picker, { webkitdirectory, multiple: destination !== toOther });
      picker.onchange = () => {
        const chosen = pickedFiles(picker.files ?? []);
        picker.value = ""; // or the same file could not be opened again
        if (chosen.length) open(Promise.resolve(chosen), destination);
      };
      picker.click();
    };
  };
  connect("open", byKind);
  connect("open-folder", byKind, true);
  connect("documents-add", toDocuments);
  connect("schemas-add", toSchemas);
  connect("stylesheets-add", toStylesheets);
  connect("other-open", toOther);
  connectDropZone((transfer, isOverOther) => {
    open(droppedFiles(transfer), isOverOther && transfer.items.length === 1 ? toOther : byKind);
  });
}

async function openFiles(
  choosing: Promise<Chosen[]>,
  destination: Destination,
  workspace: Workspace,
  engine: Engine,
  asParts = false,
): Promise<void> {
  const revision = workspace.textRevision;
  const { files, refused, notes } = await read(await choosing, engine, asParts);
  const left = refused.length - MOST_REFUSALS_SHOWN;
  const more = left > 0 ? [`${counted(left, "more file")} could not be opened.`] : [];
  const refusals = [...refused.slice(0, MOST_REFUSALS_SHOWN), ...more];
  if (!files[0])
    throw new Error(refusals.join("\n") || ["No XML file was found there.", ...notes].join(" "));

  const what = files.length > 1 ? counted(files.length, "file") : files[0].name;
  const openParts = () => {
    attempt("Opening…", () => openFiles(choosing, destination, workspace, engine, true));
  };
  const place = () => {
    destination(files, workspace);
    for (const sentence of [...refusals, ...notes]) workspace.tell(sentence);
    if (files.some(({ format }) => format === "sheet")) {
      workspace.offer({ label: "Open its XML parts", run: openParts });
    }
  };
  const run = () => {
    workspace.replace(`Opened ${what}`, place, true);
    workspace.hasWork = true;
  };
  if (workspace.textRevision === revision) run();
  else warn(`You typed while the page was reading ${what}.`, { label: "Open anyway", run });
}

function connectDropZone(open: (transfer: DataTransfer, isOverOther: boolean) => void): void {
  const zone = byId("drop-zone", HTMLElement);
  const intercept = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    zone.hidden = event.type === "drop";
    if (event.type !== "drop") return;
    const target = document.elementFromPoint(event.clientX, event.clientY);
    open(event.dataTransfer, byId("other", HTMLElement).contains(target));
  };
  // Captured, because CodeMirror would insert a dropped file itself, as if it were UTF-8.
  for (const type of ["dragenter", "dragover", "drop"] as const) {
    addEventListener(type, intercept, { capture: true });
  }
  zone.ondragleave = () => (zone.hidden = true);
}
