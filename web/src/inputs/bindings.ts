/** The namespace bindings: the document's own, less those the user removed, plus the user's. */

import { byId, element, removeButton } from "../dom.ts";
import type { Namespaces } from "../engine/protocol.ts";

interface Row {
  item: HTMLLIElement;
  prefix: HTMLInputElement;
  uri: HTMLInputElement;
  /** False while the row is the document's, and so changes with it. */
  own: boolean;
}

export class Bindings {
  readonly #list = byId("bindings", HTMLUListElement);
  readonly #onChange: () => void;
  #rows: Row[] = [];
  /** Prefixes that are not filled in again, because the user changed or removed them. */
  #dismissed = new Set<string>();
  #suggested: Namespaces | null = null;
  /** Set while a link's bindings wait to be compared with the document's. */
  #fromLink = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    byId("add-binding", HTMLButtonElement).onclick = () => {
      this.#add("", "", true).prefix.focus();
    };
  }

  /** A row counts once it has a URI. Of two with one prefix, the later counts. */
  get value(): Namespaces {
    const pairs = this.#rows.map((row) => [row.prefix.value.trim(), row.uri.value.trim()] as const);
    return Object.fromEntries(pairs.filter(([, uri]) => uri));
  }

  /** False until the document has been read, unless the user has not waited for that. */
  get isSettled(): boolean {
    return this.#suggested !== null || this.#rows.length > 0;
  }

  /** For a new document. With `exactly`, the document adds nothing to those bindings. */
  reset(exactly?: Namespaces): void {
    this.#drop(() => true);
    this.#dismissed.clear();
    this.#suggested = null;
    this.#fromLink = exactly !== undefined;
    for (const [prefix, uri] of Object.entries(exactly ?? {})) this.#add(prefix, uri, true);
  }

  follow(suggested: Namespaces): void {
    const bound = new Map(Object.entries(suggested));
    const isSuggested = (row: Row) => bound.get(row.prefix.value) === row.uri.value;
    if (this.#fromLink) {
      for (const row of this.#rows) row.own = !isSuggested(row);
      this.#dismissed = new Set(bound.keys());
      for (const row of this.#rows) this.#dismissed.delete(row.prefix.value);
      this.#fromLink = false;
    }
    this.#suggested = suggested;
    this.#drop((row) => !row.own && !isSuggested(row));
    const present = new Set(this.#rows.map((row) => row.prefix.value));
    for (const [prefix, uri] of bound) {
      if (!present.has(prefix) && !this.#dismissed.has(prefix)) this.#add(prefix, uri, false);
    }
  }

  /** Brings back the document's bindings, which the outline's paths are written for. */
  restore(): void {
    const suggested = this.#suggested ?? {};
    this.#drop(
      ({ prefix }) => !prefix.value.trim() || Object.hasOwn(suggested, prefix.value.trim()),
    );
    this.#dismissed.clear();
    this.follow(suggested);
  }

  #add(prefix: string, uri: string, own: boolean): Row {
    const row: Row = {
      item: element("li", { className: "chip" }),
      prefix: field("Prefix", "default", prefix),
      uri: field("Namespace URI", "URI", uri),
      own,
    };
    const takeOver = () => {
      if (!row.own) this.#dismissed.add(prefix);
      row.own = true;
      this.#onChange();
    };
    const remove = removeButton("Remove binding", () => {
      if (row.uri.value) this.#dismissed.add(row.prefix.value);
      this.#drop((other) => other === row);
      takeOver();
      byId("add-binding", HTMLButtonElement).focus();
    });
    row.item.append(row.prefix, row.uri, remove);
    row.item.oninput = takeOver;
    this.#list.append(row.item);
    this.#rows.push(row);
    return row;
  }

  #drop(unwanted: (row: Row) => boolean): void {
    for (const row of this.#rows.filter(unwanted)) row.item.remove();
    this.#rows = this.#rows.filter((row) => row.item.isConnected);
  }
}

function field(ariaLabel: string, placeholder: string, value: string): HTMLInputElement {
  return element("input", {
    ariaLabel,
    placeholder,
    value,
    spellcheck: false,
    autocapitalize: "off",
  });
}
