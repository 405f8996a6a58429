/** The table's columns, and the one that it is sorted by. */

import { byId, element, removeButton, textField } from "../dom.ts";
import type { Column, Sort } from "../engine/protocol.ts";
import type { Changes, Setting } from "./changes.ts";
import type { Restore } from "./history.ts";

export class Columns implements Setting {
  readonly #list = byId("columns", HTMLUListElement);
  readonly #changes: Changes;
  /** `item` is the column's own, so that the sort outlasts a new name. Maps have only a name. */
  #sort?: Sort & { item?: Element };

  constructor(changes: Changes) {
    this.#changes = changes;
    this.#list.oninput = () => {
      changes.entered();
    };
    byId("add-column", HTMLButtonElement).onclick = () => {
      this.#append({ name: "", xpath: "" }).focus();
    };
  }

  get value(): Column[] {
    return [...this.#counted().values()];
  }

  get sort(): Sort | undefined {
    if (!this.#sort) return undefined;
    const { item, descending } = this.#sort;
    const column = item ? this.#counted().get(item)?.name : this.#sort.column;
    return column === undefined ? undefined : { column, descending };
  }

  get label(): string {
    return this.value.length ? "the table's columns" : "";
  }

  reset(): void {
    this.set([]);
  }

  set(columns: Column[], sort?: Sort): void {
    this.#list.replaceChildren();
    for (const column of columns) this.#append(column);
    this.#setSort(sort);
  }

  add(columns: Column[]): void {
    const present = new Set(this.value.map(({ xpath }) => xpath));
    const added = columns.filter(({ xpath }) => !present.has(xpath));
    if (!added.length) return;
    this.#changes.replace("Added a column", () => {
      for (const column of added) this.#append(column);
    });
  }

  /** Ascending, then descending, then in the order of the matches again. */
  sortBy(column: string): void {
    const { sort } = this;
    if (sort?.column !== column) this.#setSort({ column, descending: false });
    else this.#setSort(sort.descending ? undefined : { column, descending: true });
    this.#changes.entered();
  }

  checkpoint(): Restore {
    return this.set.bind(this, [...this.#list.children].map(columnIn), this.sort);
  }

  #setSort(sort?: Sort): void {
    const [item] = [...this.#counted()].find(([, { name }]) => name === sort?.column) ?? [];
    this.#sort = sort && { ...sort, item };
  }

  /** A column counts once it has an expression, which also stands for a missing name. */
  #counted(): Map<Element, Column> {
    const [columns, taken] = [new Map<Element, Column>(), new Set<string>()];
    for (const item of this.#list.children) {
      const { name, xpath } = columnIn(item);
      if (!xpath.trim()) continue;
      const stem = name.trim() || xpath;
      let unique = stem;
      for (let number = 2; taken.has(unique); number++) unique = `${stem} ${number}`;
      taken.add(unique);
      columns.set(item, { name: unique, xpath });
    }
    return columns;
  }

  #append({ name, xpath }: Column): HTMLInputElement {
    const expression = textField("Column XPath", "XPath from the row", xpath);
    const remove = removeButton("Remove column", () => {
      this.#changes.replace("Removed a column", item.remove.bind(item));
      byId("add-column", HTMLButtonElement).focus();
    });
    const label = textField("Column name", "name", name);
    const item: HTMLElement = element("li", { className: "chip" }, label, expression, remove);
    this.#list.append(item);
    return expression;
  }
}

function columnIn(item: Element): Column {
  const [name, xpath] = item.querySelectorAll("input");
  return { name: name?.value ?? "", xpath: xpath?.value ?? "" };
}
