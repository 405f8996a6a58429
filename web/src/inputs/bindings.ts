/** The namespace bindings: the documents' own, less those the user removed, plus the user's. */

import { byId, element, removeButton, textField } from "../dom.ts";
import type { Namespaces } from "../engine/protocol.ts";
import type { Changes } from "./changes.ts";
import type { Restore } from "./history.ts";

interface Row {
  item: HTMLLIElement;
  prefix: HTMLInputElement;
  uri: HTMLInputElement;
  /** False while the row is the document's, and so changes with it. */
  own: boolean;
}

export class Bindings {
  readonly #list = byId("bindings", HTMLUListElement);
  readonly #changes: Changes;
  #rows: Row[] = [];
  /** Bindings that are not filled in again, because the user changed or removed them. */
  #dismissed = new Map<string, string>();
  #suggested: Namespaces | null = null;
  /** Set while a link's bindings wait to be compared with the document's. */
  #fromLink = false;

  constructor(changes: Changes) {
    this.#changes = changes;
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

  /** For new files. With `exactly`, the documents add nothing to those bindings. */
  reset(exactly?: Namespaces): void {
    this.#drop(() => true);
    this.#dismissed.clear();
    this.#suggested = null;
    this.#fromLink = exactly !== undefined;
    for (const [prefix, uri] of Object.entries(exactly ?? {})) this.#add(prefix, uri, true);
  }

  /** For a text pasted over the last. The user's prefixes stay, as the expression may use them. */
  forgetDocument(): void {
    this.#dismissed.clear();
    this.#fromLink = false;
    this.#drop(({ own, prefix }) => own && !prefix.value.trim());
  }

  follow(suggested: Namespaces): void {
    const bound = new Map(Object.entries(suggested));
    const isSuggested = (row: Row) => bound.get(row.prefix.value) === row.uri.value;
    if (this.#fromLink) {
      for (const row of this.#rows) row.own = !isSuggested(row);
      this.#dismissed = new Map(bound);
      for (const row of this.#rows) this.#dismissed.delete(row.prefix.value);
      this.#fromLink = false;
    }
    this.#suggested = suggested;
    this.#drop((row) => !row.own && !isSuggested(row));
    const present = new Set(this.#rows.map((row) => row.prefix.value));
    for (const [prefix, uri] of bound) {
      if (!present.has(prefix) && this.#dismissed.get(prefix) !== uri)
        this.#add(prefix, uri, false);
    }
  }

  bind(namespaces: Namespaces): void {
    this.#drop(({ prefix }) => Object.hasOwn(namespaces, prefix.value.trim()));
    for (const [prefix, uri] of Object.entries(namespaces)) {
      this.#add(prefix, uri, this.#suggested?.[prefix] !== uri);
    }
  }

  /** Brings back the documents' bindings, which the outline's paths are written for. */
  useSuggested(): void {
    const suggested = this.#suggested ?? {};
    this.#drop(
      ({ prefix }) => !prefix.value.trim() || Object.hasOwn(suggested, prefix.value.trim()),
    );
    this.#dismissed.clear();
    this.follow(suggested);
  }

  checkpoint(): Restore {
    const rows = this.#rows.map(({ prefix, uri, own }) => [prefix.value, uri.value, own] as const);
    const [dismissed, suggested, fromLink] = [
      [...this.#dismissed],
      this.#suggested,
      this.#fromLink,
    ];
    return () => {
      this.reset();
      for (const row of rows) this.#add(...row);
      this.#dismissed = new Map(dismissed);
      this.#suggested = suggested;
      this.#fromLink = fromLink;
    };
  }

  #add(prefix: string, uri: string, own: boolean): Row {
    const row: Row = {
      item: element("li", { className: "chip", title: uri }),
      prefix: textField("Prefix", "default", prefix),
      uri: textField("Namespace URI", "URI", uri),
      own,
    };
    const remove = removeButton("Remove binding", () => {
      this.#changes.replace("Removed a binding", () => {
        if (row.uri.value) this.#dismissed.set(row.prefix.value, row.uri.value);
        this.#drop((other) => other === row);
      });
      byId("add-binding", HTMLButtonElement).focus();
    });
    row.item.append(row.prefix, row.uri, remove);
    row.item.oninput = () => {
      if (!row.own) this.#dismissed.set(prefix, uri);
      row.own = true;
      row.item.title = row.uri.value;
      this.#changes.entered();
    };
    this.#list.append(row.item);
    this.#rows.push(row);
    return row;
  }

  #drop(unwanted: (row: Row) => boolean): void {
    for (const row of this.#rows.filter(unwanted)) row.item.remove();
    this.#rows = this.#rows.filter((row) => row.item.isConnected);
  }
}
