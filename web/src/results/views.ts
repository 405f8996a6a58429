/** Each kind of outcome as elements. */

import { jsonLanguage } from "@codemirror/lang-json";
import { xmlLanguage } from "@codemirror/lang-xml";
import { type Language, StreamLanguage } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { button, element } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { Fix, Outcome, Place } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";
import { changeEntry, entryList, findingEntry, matchEntry, pager } from "./lists.ts";
import { outline } from "./outline.ts";
import { table } from "./table.ts";

const patchLanguage = StreamLanguage.define({
  token(stream) {
    const isHeading = stream.match(/^(?:diff |--- |\+\+\+ |@@|\\)/, false);
    const sign = stream.peek();
    stream.skipToEnd();
    return isHeading ? "meta" : sign === "+" ? "inserted" : sign === "-" ? "deleted" : null;
  },
});

const outputs = {
  xml: outputEditor("Output", xmlLanguage),
  json: outputEditor("Output", jsonLanguage),
  patch: outputEditor("Patch", patchLanguage),
};

export function render(outcome: Outcome, actions: Actions): HTMLElement[] {
  const hints = outcome.hints.map(({ text, fix }) =>
    element(
      "p",
      { className: "hint" },
      ...withCode(text),
      fix && " ",
      fix && fixButton(fix, actions),
    ),
  );
  const pages = "page" in outcome ? pager(outcome.page, actions) : [];
  return [...hints, ...body(outcome, actions), ...pages];
}

function body(outcome: Outcome, actions: Actions): HTMLElement[] {
  switch (outcome.kind) {
    case "prompt":
      return [];
    case "failure": {
      const { message, place, fix } = outcome;
      const offers = [fix && fixButton(fix, actions), place && errorButton(place, actions)];
      return [element("div", { className: "message" }, element("pre", {}, message), ...offers)];
    }
    case "matches":
      return entryList(outcome.page, outcome.matches, matchEntry, actions);
    case "findings":
      return entryList(outcome.page, outcome.findings, findingEntry, actions);
    case "changes":
      return entryList(outcome.page, outcome.changes, changeEntry, actions);
    case "table":
      return table(outcome, actions);
    case "outline":
      return [outline(outcome.branches, actions)];
    case "patch":
      if (!outcome.text) return [];
      return [
        outputs.patch(outcome.text),
        foot(button("small primary", actions.applyEdits, "Apply")),
      ];
    case "output": {
      const { language, text } = outcome;
      const label = language === "xml" ? "Use as document" : "Convert back";
      return [
        outputs[language](text),
        foot(button("small", actions.reuse.bind(null, text), label)),
      ];
    }
  }
}

/** The engine puts names between backticks. */
function withCode(text: string): (string | HTMLElement)[] {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function fixButton(fix: Fix, { applyFix }: Actions): HTMLElement {
  const bindings = Object.entries(fix.namespaces ?? {}).map(
    ([prefix, uri]) => `${prefix || "default"} = ${uri}`,
  );
  const options = Object.entries(fix.options ?? {}).map(
    ([name, value]) => `${name.replaceAll("_", " ")} ${value}`,
  );
  const columns = (fix.columns ?? []).map(({ xpath }) => xpath);
  const settings = [...columns, ...bindings, ...options].join(", ");
  const code = (text: string) => element("code", {}, text);
  const words =
    fix.xpath === undefined
      ? ["Use ", code(settings)]
      : ["Did you mean ", code(fix.xpath), ...(settings ? [" with ", code(settings)] : []), "?"];
  return button("small fix", applyFix.bind(null, fix), ...words);
}

/** A key pressed twice must not type into the text, so only a pointer moves the focus there. */
function errorButton(place: Place, { reveal }: Actions): HTMLElement {
  const onclick = ({ detail }: MouseEvent) => {
    reveal(place, detail > 0);
  };
  return element("button", { className: "small", onclick }, "Go to the error");
}

function foot(control: HTMLElement): HTMLElement {
  return element("div", { className: "bar foot" }, control);
}

/** Returns what shows a text in it. */
function outputEditor(name: string, language: Language): (text: string) => HTMLElement {
  const parent = element("div", { className: "editor" });
  const editor = new Editor(parent, name, [multiline, language, EditorState.readOnly.of(true)]);
  return (text) => {
    editor.reset(text);
    return parent;
  };
}
