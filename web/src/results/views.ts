/** Each kind of outcome as elements. */

import { jsonLanguage } from "@codemirror/lang-json";
import { xmlLanguage } from "@codemirror/lang-xml";
import { EditorState } from "@codemirror/state";
import { button, element } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { Branch, Match, Outcome, Page, Span, Violation } from "../engine/protocol.ts";

const LONGEST_VALUE = 2000;

/** What a click in the results can do. */
export interface Actions {
  reveal: (span: Span) => void;
  query: (path: string) => void;
  turnPage: (offset: number) => void;
  /** Absent on the first page. */
  turnBack?: () => void;
  reuse: { label: string; run: (text: string) => void };
}

const outputs = { xml: outputEditor(xmlLanguage), json: outputEditor(jsonLanguage) };

export function render(outcome: Outcome, actions: Actions): HTMLElement[] {
  const hints = outcome.hints.map((hint) => element("p", { className: "hint" }, hint));
  return [...hints, ...body(outcome, actions)];
}

function body(outcome: Outcome, actions: Actions): HTMLElement[] {
  switch (outcome.kind) {
    case "passed":
      return [];
    case "failure": {
      const { message, problem } = outcome;
      const go = problem && button("small", actions.reveal.bind(null, problem), "Go to the error");
      return [element("div", { className: "message" }, element("pre", {}, message), go)];
    }
    case "matches":
      return paged(
        outcome.matches.map((match) => matchRow(match, actions)),
        outcome.page,
        actions,
      );
    case "violations":
      return paged(
        outcome.violations.map((violation) => violationRow(violation, actions)),
        outcome.page,
        actions,
      );
    case "outline":
      return [element("div", { className: "outline" }, branchList(outcome.branches, actions))];
    case "output": {
      const { editor, parent } = outputs[outcome.language];
      editor.reset(outcome.text);
      const reuse = button(
        "small",
        actions.reuse.run.bind(null, outcome.text),
        actions.reuse.label,
      );
      return [parent, element("div", { className: "bar foot" }, reuse)];
    }
  }
}

function matchRow({ value, place }: Match, actions: Actions): HTMLElement {
  const clipped = value.length > LONGEST_VALUE;
  const text = element(
    "span",
    { className: "value" },
    value.slice(0, LONGEST_VALUE),
    clipped && element("em", {}, " … Copy or download for the rest."),
  );
  if (!place) return element("div", { className: "entry" }, text);
  const where = element("span", { className: "where" }, `${place.name} · line ${place.line}`);
  return button("entry", actions.reveal.bind(null, place), text, where);
}

function violationRow(violation: Violation, actions: Actions): HTMLElement {
  const { path, message, line } = violation;
  return button(
    "entry",
    actions.reveal.bind(null, violation),
    element("span", { className: "violation" }, element("code", {}, path), message),
    element("span", { className: "where" }, `line ${line}`),
  );
}

function paged(rows: HTMLElement[], page: Page, { turnBack, turnPage }: Actions): HTMLElement[] {
  const { count, offset, nextOffset } = page;
  const list = element("ol", { className: "entries", start: offset + 1 });
  list.style.counterReset = `entry ${offset}`;
  list.append(...rows.map((row) => element("li", {}, row)));
  if (rows.length >= count) return [list];
  const turn = (id: string, label: string, onclick: (() => void) | null) =>
    element("button", { id, className: "small", onclick, disabled: !onclick }, label);
  const [first, last, all] = [offset + 1, offset + rows.length, count].map(spell);
  const pager = element(
    "nav",
    { className: "bar foot", ariaLabel: "Pages" },
    turn("previous-page", "Previous", turnBack ?? null),
    element("span", { className: "quiet" }, `${first}–${last} of ${all}`),
    turn("next-page", "Next", nextOffset === null ? null : turnPage.bind(null, nextOffset)),
  );
  return [list, pager];
}

function branchList(branches: Branch[], actions: Actions): HTMLElement {
  return element("ul", {}, ...branches.map((branch) => branchItem(branch, actions)));
}

function branchItem(branch: Branch, actions: Actions): HTMLElement {
  const link = (className: string, { name, path }: { name: string; path: string }) =>
    element("button", { className, title: path, onclick: actions.query.bind(null, path) }, name);
  const children = branch.children.length ? branchList(branch.children, actions) : null;
  const fold = element("button", {
    className: "fold",
    ariaLabel: "Children",
    ariaExpanded: "true",
  });
  fold.onclick = () => {
    if (children) fold.ariaExpanded = String(!children.toggleAttribute("hidden"));
  };
  const line = element(
    "div",
    { className: "branch" },
    children && fold,
    link("link", branch),
    element("span", { className: "count" }, spell(branch.count)),
    ...branch.attributes.map((attribute) => link("link attribute", attribute)),
    element("span", { className: "sample" }, branch.sample),
  );
  return element("li", {}, line, children);
}

function outputEditor(language: typeof xmlLanguage) {
  const parent = element("div", { className: "editor" });
  const editor = new Editor(parent, "Output", [multiline, language, EditorState.readOnly.of(true)]);
  return { editor, parent };
}

function spell(count: number): string {
  return count.toLocaleString("en");
}
