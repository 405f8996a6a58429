/** What goes into a link: all that the result depends on, and nothing else. */

import type { Engine } from "./engine/engine.ts";
import { type Group, GROUPS } from "./engine/protocol.ts";
import { timeAllowed } from "./engine/time-limits.ts";
import { callOf } from "./inputs/call.ts";
import { readOptions } from "./inputs/options.ts";
import type { Workspace } from "./inputs/workspace.ts";
import type { State } from "./state.ts";
import { type TextFile, toSourceFile } from "./text-file.ts";

type Read = Partial<Record<Group, string[]>>;

export async function sharedState(workspace: Workspace, engine: Engine): Promise<State> {
  for (;;) {
    const { contents } = workspace;
    const read = await filesRead(workspace, engine);
    if (workspace.contents === contents) return stateOf(workspace, read);
  }
}

/** Only the engine knows what doc() and the includes lead to. A link waits for it only if it must. */
async function filesRead(workspace: Workspace, engine: Engine): Promise<Read> {
  const { contents: about, bindings, tab } = workspace;
  const isOptional = (group: Group) => (file: TextFile) =>
    file.doc.length > 0 && group !== "other" && !isOwn(workspace, group, file);
  const hasMore = GROUPS.some((group) => about[group].some(isOptional(group)));
  if (workspace.subject === "json" || (!hasMore && bindings.isUntouched)) return {};
  const { namespaces } = await engine.facts(about);
  if (workspace.contents !== about) return {};
  if (namespaces) bindings.follow(namespaces);
  const call = callOf(workspace);
  const request = { call: typeof call === "string" ? null : call };
  return hasMore ? engine.ask("files_read", request, { about, ...timeAllowed(tab, about) }) : {};
}

/** Whether the tab works on the file, whatever the result turns out to read. */
function isOwn({ tab, subject, contents }: Workspace, group: Group, file: TextFile): boolean {
  if (group === "documents") return subject === group && contents.scope.includes(file.name);
  if (group === "schemas") return subject === group || tab === "validate";
  if (group === "stylesheets") return tab === "xslt" && contents.stylesheets.length === 1;
  return tab === "compare";
}

function stateOf(workspace: Workspace, read: Read): State {
  const { tab, contents, bindings, columns } = workspace;
  const state: State = { tab, options: readOptions(tab) };
  for (const group of GROUPS) {
    const names = new Set(read[group]);
    const isShared = (file: TextFile) => names.has(file.name) || isOwn(workspace, group, file);
    const files = contents[group].filter(isShared);
    if (files.length) state[group] = files.map(toSourceFile);
  }
  if ((state.documents?.length ?? 0) > contents.scope.length) state.alone = contents.scope[0];
  if (workspace.subject === "json") state.json = workspace.json.text;
  if (workspace.hasBindings && !bindings.isUntouched) state.namespaces = bindings.value;
  if (tab === "query" || tab === "table") state.xpath = workspace.xpath.text;
  if (tab === "table") [state.columns, state.sort] = [columns.value, columns.sort];
  if (tab === "edit") state.edits = workspace.edits.value;
  return state;
}
