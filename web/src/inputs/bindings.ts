/** The namespace bindings: the documents' own, less those the user removed, plus the user's. */

import { byId, element, removeButton, textField } from "../dom.ts";
import type { Namespaces } from "../engine/protocol.ts";
import type { Changes, Setting } from "./changes.ts";
import type { Restore } from "./history.ts";

interface Row {
  item: HTMLLIElement;
  prefix: HTMLInputElement;
  uri: HTMLInputElement;
  /** A row that is the document's changes with it. Only one that was added outlasts a paste. */
  origin: "document" | "edited" | "added";
}

export class Bindings implements Setting {
  readonly #list = byId("bindings", HTMLUListElement);
  readonly #changes: Changes;
  #rows: Row[] = [];
  /** Bindings that are not filled in again, because the user changed or removed them. */
  #dismissed = new Map<string, string>();
  #suggested: Namespaces | null = null;
  /** Set while the rows wait to be compared with the bindings of a new document. */
  #pending?: "linked" | "pasted";

  constructor(changes: Changes) {
    this.#changes = changes;
    byId("add-binding", HTMLButtonElement).onclick = () => {
      this.#add("", "", "added").prefix.focus();
    };
  }

  /** A row counts once it has a URI. Of two with one prefix, the later counts. */
  get value(): Namespaces {
    const pairs = this.#rows.map((row) => [row.prefix.value.trim(), row.uri.value.trim()] as const);
    return Object.fromEntries(pairs.filter(([, uri]) => uri));
  }

  /** Whether the bindings are simply those of the documents. */
  get isUntouched(): boolean {
    const isDocuments = this.#rows.every(({ origin }) => origin === "document");
    return isDocuments && !this.#dismissed.size && this.#pending !== "linked";
  }

  get label(): string {
    const isEdited = this.#dismissed.size || this.#rows.some(({ origin }) => origin === "edited");
    return isEdited ? "the namespace bindings" : "";
  }

  /** After a paste, the prefixes that the user added stay, as the expression may use them. */
  reset(how?: "pasted"): void {
    this.#drop(({ origin, prefix }) => {
      const stays = origin === "document" || (origin === "added" && prefix.value.trim());
      return !how || !stays;
    });
    this.#dismissed.clear();
    this.#suggested = null;
    this.#pending = how;
  }

  /** With `exactly`, the documents add nothing to those bindings. */
  set(exactly?: Namespaces): void {
    this.reset();
    this.#pending = exactly && "linked";
    for (const [prefix, uri] of Object.entries(exactly ?? {})) this.#add(prefix, uri, "edited");
  }

  follow(suggested: Namespaces): void {
    const bound = new Map(Object.entries(suggested));
    const isSuggested = (row: Row) => bound.get(row.prefix.value) === row.uri.value;
    if (this.#pending === "linked") {
      for (const row of this.#rows.filter(isSuggested)) row.origin = "document";
      this.#dismissed = new Map(bound);
      for (const row of this.#rows) this.#dismissed.delete(row.prefix.value);
    } else if (this.#pending === "pasted") {
      this.#drop(({ origin, prefix }) => origin === "added" && bound.has(prefix.value.trim()));
    }
    this.#pending = undefined;
    this.#suggested = suggested;
    this.#drop((row) => row.origin === "document" && !isSuggested(row));
    const present = new Set(this.#rows.map((row) => row.prefix.value));
    for (const [prefix, uri] of bound) {
      if (!present.has(prefix) && this.#dismissed.get(prefix) !== uri) {
        this.#add(prefix, uri, "document");
      }
    }
  }

  bind(namespaces: Namespaces): void {
    this.#drop(({ prefix }) => Object.hasOwn(namespaces, prefix.value.trim()));
    for (const [prefix, uri] of Object.entries(namespaces)) {
      this.#add(prefix, uri, this.#suggested?.[prefix] === uri ? "document" : "edited");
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
    const rows = this.#rows.map((row) => [row.prefix.value, row.uri.value, row.origin] as const);
    const [dismissed, suggested, pending] = [[...this.#dismissed], this.#suggested, this.#pending];
    return () => {
      this.reset();
      for (const row of rows) this.#add(...row);
      this.#dismissed = new Map(dismissed);
      this.#suggested = suggested;
      this.#pending = pending;
    };
  }

  #add(prefix: string, uri: string, origin: Row["origin"]): Row {
    const row: Row = {
      item: element("li", { className: "chip", title: uri }),
      prefix: textField("Prefix", "default", prefix),
      uri: textField("Namespace URI", "URI", uri),
      origin,
    };
    const remove = removeButton("Remove binding", () => {
      this.#changes.replace("Removed a binding", () => {
        if (row.origin !== "added") this.#dismissed.set(row.prefix.value, row.uri.value);
        this.#drop((other) => other === row);
      });
      byId("add-binding", HTMLButtonElement).focus();
    });
    row.item.append(row.prefix, row.uri, remove);
    row.item.oninput = () => {
      if (row.origin === "document") {
        this.#dismissed.set(prefix, uri);
        row.origin = "edited";
      }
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
