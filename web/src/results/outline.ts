/** The trees: the outline of the documents, and what a schema allows. */

import { element } from "../dom.ts";
import type { Branch, Declaration } from "../engine/protocol.ts";
import { messageOf, warn } from "../notice.ts";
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

/** A schema may be endless, so each level is fetched when it is first unfolded. */
export function schemaTree(declarations: Declaration[], actions: Actions): HTMLElement {
  const items = declarations.map((each) => declarationItem(each, actions));
  if (items.length === 1) items[0]?.querySelector<HTMLElement>(".fold")?.click();
  return element("div", { className: "outline", tabIndex: 0 }, element("ul", {}, ...items));
}

function declarationItem(declaration: Declaration, actions: Actions): HTMLElement {
  const { name, occurs, note, path, isLeaf } = declaration;
  const children = element("ul", { hidden: true });
  const fold = element("button", { className: "fold", ariaLabel: `Inside ${name}` });
  fold.ariaExpanded = "false";
  fold.onclick = () => {
    fold.ariaExpanded = String(children.hidden);
    children.hidden = !children.hidden;
    if (children.firstChild || !path) return;
    void actions.declarations(path).then(
      (below) => {
        children.replaceChildren(...below.map((each) => declarationItem(each, actions)));
      },
      (error: unknown) => {
        warn(messageOf(error));
      },
    );
  };
  const className = name.startsWith("@") ? "link attribute" : "link";
  const startHere = () => {
    actions.applyFix({ options: { path: path ?? "", find: "" } });
  };
  const line = element(
    "div",
    { className: "branch" },
    !isLeaf && fold,
    path ? element("button", { className, title: path, onclick: startHere }, name) : name,
    occurs && element("span", { className: "count" }, occurs),
    element("span", { className: "note" }, note),
  );
  return element("li", {}, line, !isLeaf && children);
}
