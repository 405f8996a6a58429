/** Each kind of outcome as elements. */

import { button, element } from "../dom.ts";
import type { Fix, Outcome, Place } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";
import { changeEntry, entryList, findingEntry, matchEntry, pager } from "./lists.ts";
import { outline, schemaTree } from "./outline.ts";
import { foot, outputView, patchView } from "./outputs.ts";
import { table } from "./table.ts";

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
  const patch = outcome.patch ? patchView(outcome.patch, actions) : [];
  if (patch.length && outcome.kind !== "patch") {
    patch.unshift(element("h3", { className: "bar repairs" }, "Repairs"));
  }
  return [...hints, ...body(outcome, actions), ...pages, ...patch];
}

function body(outcome: Outcome, actions: Actions): HTMLElement[] {
  switch (outcome.kind) {
    case "prompt":
    case "patch":
      return [];
    case "failure": {
      const { message, place, fix, isDamaged } = outcome;
      const offers = element(
        "div",
        { className: "offers" },
        fix && fixButton(fix, actions),
        place && errorButton(place, actions),
        isDamaged && button("small", actions.showRepairs, "Look for repairs"),
      );
      return [element("div", { className: "message" }, element("pre", {}, message), offers)];
    }
    case "matches": {
      const { page, matches, built } = outcome;
      const use = built && button("small", actions.reuse.bind(null, [built]), "Use as document");
      return [...entryList(page, matches, matchEntry, actions), ...(use ? [foot(use)] : [])];
    }
    case "findings":
      return entryList(outcome.page, outcome.findings, findingEntry, actions);
    case "changes":
      return entryList(outcome.page, outcome.changes, changeEntry, actions);
    case "table":
      return table(outcome, actions);
    case "outline":
      return [outline(outcome.branches, actions)];
    case "declarations":
      return [schemaTree(outcome.declarations, actions)];
    case "output":
      return outputView(outcome, actions);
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
