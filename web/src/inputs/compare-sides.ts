import { byId } from "../dom.ts";
import { type TextFile, unusedName } from "../text-file.ts";
import type { Changes } from "./changes.ts";
import type { FilePane } from "./file-pane.ts";

type Panes = Changes & Record<"documents" | "other", FilePane>;

/** Lets one of several open documents be the other side of a comparison, and the sides swap. */
export function offerDocuments(panes: Panes): void {
  const menu = byId("other-pick", HTMLSelectElement);
  const { documents, other } = panes;
  const names = documents.files.map(({ name }) => new Option(name, name));
  menu.replaceChildren(Object.assign(new Option("Pick…", ""), { hidden: true }), ...names);
  menu.value = "";
  menu.hidden = names.length < 2;
  menu.onchange = () => {
    const picked = documents.files.filter(({ name }) => name === menu.value);
    const pick = other.list.bind(other, picked.map(withoutEditor), undefined);
    panes.replace(`Comparing with ${menu.value}`, pick, !other.isBlank);
  };
  byId("other-swap", HTMLButtonElement).onclick = () => {
    panes.replace("Swapped the sides", swap.bind(null, panes));
  };
}

function swap({ documents, other }: Panes): void {
  const [left, right] = [withoutEditor(documents.openFile), withoutEditor(other.openFile)];
  const twin = documents.files.find(({ name, doc }) => name === right.name && doc.eq(right.doc));
  if (twin) documents.open(twin.name);
  else {
    const rest = documents.files.filter(({ name }) => name !== left.name);
    const name = unusedName(right.name, new Set(rest.map(({ name }) => name)));
    documents.list([...rest, { ...right, name }], name);
  }
  other.list([left]);
}

/** An editor's state belongs to the pane that made it. */
function withoutEditor(file: TextFile): TextFile {
  return { ...file, state: undefined, scroll: undefined };
}
