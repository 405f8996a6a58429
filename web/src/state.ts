import type { Column, Edit, Group, Namespaces, Options, Sort, Tab } from "./engine/protocol.ts";
import type { IncomingFile } from "./text-file.ts";

/** What an example or a link puts on the page. Whatever is absent is empty or at its default. */
export interface State extends Partial<Record<Group, IncomingFile[]>> {
  tab: Tab;
  /** The one document that the tab works on, if the others are only there to be read by it. */
  alone?: string;
  json?: string;
  xpath?: string;
  /** When absent, they are filled in from the documents. */
  namespaces?: Namespaces;
  columns?: Column[];
  sort?: Sort;
  edits?: Edit[];
  /** By the name of the field in index.html. */
  options?: Options;
}
