/** Makes an output the input. Only a document's own formatted form ever takes its place. */

import type { Output, SourceFile } from "../engine/protocol.ts";
import { counted } from "../dom.ts";
import { isUsers, unusedName } from "../text-file.ts";
import { readOptions, writeOptions } from "./options.ts";
import type { Workspace } from "./workspace.ts";

export function reuse(workspace: Workspace, outputs: Output[]): void {
  const { tab, documents, schemas, json } = workspace;
  const [{ name, text, language }] = outputs as [Output];
  const change = () => {
    const { direction, view } = readOptions();
    if (tab === "convert") {
      // The conversion turns round, and the output names its own root.
      const back = direction === "xml_to_json" ? "json_to_xml" : "xml_to_json";
      writeOptions({ direction: back, root_name: "" });
    }
    if (workspace.subject === "json") json.replace(text);
    else if (tab === "format") documents.rewrite([{ name: documents.openFile.name, text }]);
    else if (tab === "schema" && view === "inferred") {
      if (schemas.files.some(isUsers)) workspace.tell("It replaces the earlier schemas.");
      schemas.replaceAll(outputs.map(({ name, text }) => ({ name, text, cameWith: "" })));
      workspace.choose("validate");
    } else addDocument(workspace, name, text, language === "html" ? "html" : undefined);
  };
  workspace.replace("Made the output the input", change, true);
}

/** The new document is worked on alone, or its nodes would count along with those of its source. */
function addDocument(workspace: Workspace, wanted: string, text: string, format?: "html"): void {
  const { documents, tab } = workspace;
  const hasOthers = documents.files.some(isUsers);
  const name = unusedName(wanted, new Set(documents.files.map(({ name }) => name)));
  if (!hasOthers) documents.set([]);
  documents.add([{ name, text, format }]);
  workspace.filesReplaced("documents");
  workspace.allFiles.checked = !hasOthers;
  if (hasOthers) workspace.tell(`It is ${name}. The earlier documents are still in the menu.`);
  if (tab === "schema") workspace.choose("validate");
  else if (tab === "xslt") workspace.choose("outline");
  else if (tab === "query") workspace.xpath.replace("/*");
}

export function applyPatch(workspace: Workspace, files: SourceFile[]): void {
  const verb = workspace.tab === "edit" ? "Edited" : "Repaired";
  const apply = () => {
    workspace.documents.rewrite(files);
    // Or a second patch, on top of the first, would be shown at once.
    if (workspace.tab === "edit") workspace.edits.set([]);
  };
  const label = `${verb} ${counted(files.length, "file")}. Save to keep the changes`;
  workspace.replace(label, apply, true);
}
