/** Where files go when they are opened or dropped. */

import { byId, counted } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import type { SourceFile } from "../engine/protocol.ts";
import { attempt, warn } from "../notice.ts";
import { type Chosen, droppedFiles, pickedFiles } from "./chosen.ts";
import { readOptions, writeOptions } from "./options.ts";
import { read } from "./reading.ts";
import type { Workspace } from "./workspace.ts";

const SCHEMA = /\.(?:xsd|sch)$/i;
const DTD = /\.(?:dtd|mod|ent)$/i;
const MOST_REFUSALS_SHOWN = 3;

type Destination = (files: SourceFile[], workspace: Workspace, chosen: Chosen[]) => void;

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
): Promise<void> {
  const revision = workspace.textRevision;
  const chosen = await choosing;
  const { files, refused } = await read(chosen, engine);
  const left = refused.length - MOST_REFUSALS_SHOWN;
  const more = left > 0 ? [`${counted(left, "more file")} could not be opened.`] : [];
  const refusals = [...refused.slice(0, MOST_REFUSALS_SHOWN), ...more].join("\n");
  if (!files[0]) throw new Error(refusals || "No XML file was found there.");

  const what = files.length > 1 ? counted(files.length, "file") : files[0].name;
  const run = () => {
    workspace.replace(`Opened ${what}`, destination.bind(null, files, workspace, chosen), true);
    workspace.hasWork = true;
    if (refusals) warn(refusals);
  };
  if (workspace.textRevision === revision) run();
  else warn(`You typed while the page was reading ${what}.`, { label: "Open anyway", run });
}

function byKind(files: SourceFile[], workspace: Workspace, chosen: Chosen[]): void {
  const [first] = files;
  if (first && files.length === 1 && /\.json$/i.test(first.name)) {
    if (!readOptions("convert").pointer) writeOptions({ direction: "json_to_xml" });
    workspace.json.replace(first.text);
    workspace.choose("convert");
    return;
  }
  // Elsewhere than in Validate, a lone schema is a document like any other.
  const validating = workspace.tab === "validate";
  const isSchema = ({ name }: SourceFile) =>
    DTD.test(name) ||
    ((validating || files.length > 1) && SCHEMA.test(name)) ||
    (validating && /\.wsdl$/i.test(name));
  const [schemas, documents] = [files.filter(isSchema), files.filter((file) => !isSchema(file))];
  if (documents.length) {
    if (workspace.takesJson) writeOptions({ direction: "xml_to_json", pointer: "" });
    if (workspace.tab === "compare" && documents.length === 2)
      toOther(documents.splice(1), workspace);
    workspace.bindings.reset();
    workspace.documents.set(documents);
    if (schemas.length) {
      workspace.schemas.set([]); // those of the last document
      workspace.schemaChoice.set();
    }
  }
  if (!schemas.length) return;
  toSchemas(schemas, workspace);
  // A folder or an archive may hold schemas by the way.
  const wasPicked = ({ name }: SourceFile) => chosen.some((each) => each.name === name);
  if (!documents.length || schemas.some(wasPicked)) workspace.choose("validate");
}

function toDocuments(files: SourceFile[], { documents }: Workspace): void {
  documents.add(files);
}

function toSchemas(files: SourceFile[], { schemas, schemaChoice }: Workspace): void {
  schemas.add(files);
  schemaChoice.reconsider();
}

function toOther(files: SourceFile[], { other }: Workspace): void {
  other.set(files);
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
