import { byId } from "../dom.ts";
import { toSourceFile } from "../text-file.ts";
import type { Changes } from "./changes.ts";
import type { FilePane } from "./file-pane.ts";

type Panes = Changes & Record<"documents" | "other", FilePane>;

/** Lets one of several open documents be the other side of a comparison. */
export function offerDocuments(panes: Panes): void {
  const menu = byId("other-pick", HTMLSelectElement);
  const { documents, other } = panes;
  const names = documents.files.map(({ name }) => new Option(name, name));
  menu.replaceChildren(Object.assign(new Option("Pick…", ""), { hidden: true }), ...names);
  menu.value = "";
  menu.hidden = names.length < 2;
  menu.onchange = () => {
    const picked = documents.files.filter(({ name }) => name === menu.value).map(toSourceFile);
    panes.replace(`Comparing with ${menu.value}`, other.set.bind(other, picked), !other.isBlank);
  };
}
