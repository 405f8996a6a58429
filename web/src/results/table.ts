import { button, element } from "../dom.ts";
import type { Outcome, Row } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";
import { clipped } from "./lists.ts";

type Table = Extract<Outcome, { kind: "table" }>;

export function table({ columns, rows, page, hasFields }: Table, actions: Actions): HTMLElement[] {
  const headings = columns.map((column, index) => heading(column, index, actions));
  const grid = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "#"), ...headings)),
    element("tbody", {}, ...rows.map((row, index) => line(row, page.offset + index + 1, actions))),
  );
  const offer = element(
    "p",
    { className: "hint" },
    "Click a node in the document to add it as a column. ",
    button("small", actions.addFields, "Add all fields"),
  );
  const shown = rows.length ? [element("div", { className: "table" }, grid)] : [];
  return hasFields ? [offer, ...shown] : shown;
}

function heading(column: string, index: number, { sort, sortBy }: Actions): HTMLElement {
  const order = sort?.descending ? "descending" : "ascending";
  const onclick = sortBy.bind(null, column);
  return element(
    "th",
    { scope: "col", ariaSort: sort?.column === column ? order : null },
    element("button", { id: `sort-${index}`, title: "Sort", onclick }, column),
  );
}

function line({ place, cells }: Row, number: number, { reveal }: Actions): HTMLElement {
  const label = number.toLocaleString("en");
  const title = "Show in the document";
  const link = place && element("button", { title, onclick: () => reveal(place) }, label);
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, link ?? label),
    ...cells.map((cell) => element("td", {}, ...clipped(cell ?? ""))),
  );
}
