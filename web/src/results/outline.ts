import { element } from "../dom.ts";
import type { Branch } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";

/** By path, so that folds outlast edits and visits to other tabs. */
const folded = new Set<string>();

export function outline(branches: Branch[], actions: Actions): HTMLElement {
  return element("div", { className: "outline" }, branchList(branches, actions));
}

function branchList(branches: Branch[], actions: Actions): HTMLElement {
  return element("ul", {}, ...branches.map((branch) => branchItem(branch, actions)));
}

function branchItem(branch: Branch, actions: Actions): HTMLElement {
  const link = (className: string, { name, path }: { name: string; path: string }) =>
    element("button", { className, title: path, onclick: actions.query.bind(null, path) }, name);
  const children = branch.children.length ? branchList(branch.children, actions) : null;
  const line = element(
    "div",
    { className: "branch" },
    children && foldButton(branch.path, children),
    link("link", branch),
    element("span", { className: "count" }, branch.count.toLocaleString("en")),
    ...branch.attributes.map((attribute) => link("link attribute", attribute)),
    element("span", { className: "sample" }, branch.sample),
  );
  return element("li", {}, line, children);
}

function foldButton(path: string, children: HTMLElement): HTMLElement {
  const fold = element("button", { className: "fold", ariaLabel: "Children" });
  const update = () => {
    children.hidden = folded.has(path);
    fold.ariaExpanded = String(!children.hidden);
  };
  fold.onclick = () => {
    if (!folded.delete(path)) folded.add(path);
    update();
  };
  update();
  return fold;
}
