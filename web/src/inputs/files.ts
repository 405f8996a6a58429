/** Files that are opened or dropped. The engine decodes them, by XML's own rule. */

import { LIMIT_BYTES, LIMIT_MIB, toBase64 } from "../bytes.ts";
import { byId } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import { attempt, messageOf } from "../notice.ts";
import type { SchemaFile } from "../state.ts";
import { readOptions, writeOptions } from "./options.ts";
import type { Workspace } from "./workspace.ts";

export function acceptFiles(workspace: Workspace, engine: Engine): void {
  const open = (files: File[]) => openFiles(files, workspace, engine);
  connectPicker("open", "open-picker", open);
  connectPicker("add-schemas", "schema-picker", async (files) => {
    await addSchemas(await readAll(files, engine), workspace, engine);
  });
  connectDropZone(open);
}

async function openFiles(files: File[], workspace: Workspace, engine: Engine): Promise<void> {
  // Elsewhere than in Validate, a lone schema is a document like any other.
  const wantsSchemas = files.length > 1 || workspace.tool === "xml_validate";
  const isSchema = ({ name }: { name: string }) => wantsSchemas && /\.xsd$/i.test(name);
  if (files.filter((file) => !isSchema(file)).length > 1) {
    throw new Error("Open one document at a time, with any number of .xsd files.");
  }
  const read = await readAll(files, engine);
  const input = read.find((file) => !isSchema(file));
  if (input && /\.json$/i.test(input.name)) {
    if (!readOptions("xml_transform").pointer) writeOptions({ direction: "json_to_xml" });
    workspace.json.replace(input.text);
    workspace.choose("xml_transform");
  } else if (input) {
    if (workspace.takesJson) writeOptions({ direction: "xml_to_json", pointer: "" });
    workspace.openDocument(input.name, input.text);
    workspace.choose(workspace.tool);
  }
  if (!read.some(isSchema)) return;
  if (input) workspace.schemas.set([]); // those of the last document
  await addSchemas(read.filter(isSchema), workspace, engine);
}

async function addSchemas(added: SchemaFile[], workspace: Workspace, engine: Engine) {
  const files = [...workspace.schemas.files, ...added];
  const schemas = Object.fromEntries(files.map(({ name, text }) => [name, text]));
  const main = await engine.ask("main_schema", { schemas }, { about: workspace.document.doc });
  workspace.schemas.set(files, main);
  workspace.choose("xml_validate");
}

function readAll(files: File[], engine: Engine) {
  return Promise.all(
    files.map(async (file) => {
      try {
        if (file.size > LIMIT_BYTES) {
          throw new Error(`It is over the limit of ${LIMIT_MIB} MiB. Use the command line for it.`);
        }
        const text = await engine.ask("decode_file", { base64: await toBase64(file) });
        return { name: file.name, text };
      } catch (cause) {
        throw new Error(`${file.name} was not opened. ${messageOf(cause)}`, { cause });
      }
    }),
  );
}

function connectPicker(buttonId: string, pickerId: string, open: (files: File[]) => Promise<void>) {
  const picker = byId(pickerId, HTMLInputElement);
  byId(buttonId, HTMLButtonElement).onclick = picker.click.bind(picker);
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = ""; // or the same file could not be opened again
    if (files.length) attempt(() => open(files));
  };
}

function connectDropZone(open: (files: File[]) => Promise<void>): void {
  const zone = byId("drop-zone", HTMLElement);
  const intercept = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    zone.hidden = event.type === "drop";
    const files = [...event.dataTransfer.files];
    if (event.type === "drop") attempt(() => open(files));
  };
  // Captured, because CodeMirror would insert a dropped file itself, as if it were UTF-8.
  addEventListener("dragover", intercept, { capture: true });
  addEventListener("drop", intercept, { capture: true });
  zone.ondragleave = () => (zone.hidden = true);
}
