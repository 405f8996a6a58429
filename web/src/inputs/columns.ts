/** The table's columns, and the one that it is sorted by. */

import { byId, element, removeButton, textField } from "../dom.ts";
import type { Column, Sort } from "../engine/protocol.ts";
import type { Changes } from "./changes.ts";
import type { Restore } from "./history.ts";

export class Columns {
  sort?: Sort;
  readonly #list = byId("columns", HTMLUListElement);
  readonly #changes: Changes;

  constructor(changes: Changes) {
    this.#changes = changes;
    this.#list.oninput = () => {
      changes.entered();
    };
    byId("add-column", HTMLButtonElement).onclick = () => {
      this.#append({ name: "", xpath: "" }).focus();
    };
  }

  /** A column counts once it has an expression, which also stands for a missing name. */
  get value(): Column[] {
    const taken = new Set<string>();
    return this.#entered()
      .filter(({ xpath }) => xpath.trim())
      .map(({ name, xpath }) => {
        const stem = name.trim() || xpath;
        let unique = stem;
        for (let number = 2; taken.has(unique); number++) unique = `${stem} ${number}`;
        taken.add(unique);
        return { name: unique, xpath };
      });
  }

  set(columns: Column[], sort?: Sort): void {
    this.#list.replaceChildren();
    for (const column of columns) this.#append(column);
    this.sort = sort;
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
    if (this.sort?.column !== column) this.sort = { column, descending: false };
    else this.sort = this.sort.descending ? undefined : { column, descending: true };
    this.#changes.entered();
  }

  checkpoint(): Restore {
    return this.set.bind(this, this.#entered(), this.sort);
  }

  #entered(): Column[] {
    return [...this.#list.children].map((item) => {
      const [name, xpath] = item.querySelectorAll("input");
      return { name: name?.value ?? "", xpath: xpath?.value ?? "" };
    });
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
