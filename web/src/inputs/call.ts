/** The call that the inputs amount to, and the files that it is about. */

import type { Call } from "../engine/protocol.ts";
import { optionArguments } from "./options.ts";
import type { Workspace } from "./workspace.ts";

/** The call, or else what the user must enter first. */
export function callOf(workspace: Workspace): Call | string {
  const { tab, subject, json, documents, columns, edits } = workspace;
  const options = optionArguments();
  const call = (own = {}): Call => ({ tab, arguments: { ...own, ...options } });
  if (subject === "json")
    return json.doc.length ? call({ value: json.text }) : "Enter a JSON value.";
  // A stylesheet may need no source.
  if (subject === "schemas" || tab === "xslt") return call();
  if (documents.isBlank) return "Paste a document, open a file or pick an example.";
  const [xpath, namespaces] = [workspace.xpath.text, workspace.bindings.value];
  switch (tab) {
    case "query":
      if (!xpath.trim()) return "Type an expression, or pick one from the cheat sheet.";
      return call({ xpath, namespaces });
    case "table":
      if (!xpath.trim()) return "Type an expression for the rows, such as //entry.";
      return call({ xpath, namespaces, columns: columns.value, sort: columns.sort });
    case "edit":
      if (!edits.value.length) return "Enter an edit. Its patch is shown before it is applied.";
      return call({ edits: edits.value, namespaces });
    case "compare":
      return workspace.other.isBlank ? "Paste or open the other document." : call({ namespaces });
    case "format": {
      const { indent = NaN } = options as { indent?: number };
      const isValid = Number.isInteger(indent) && indent >= 0 && indent <= 255;
      return isValid ? call() : "Enter an indent from 0 to 255.";
    }
    default:
      return call();
  }
}
