import type {
  Column,
  Edit,
  Namespaces,
  Options,
  Sort,
  SourceFile,
  Tab,
} from "./engine/protocol.ts";

/** What an example or a link puts on the page. Whatever is absent is empty or at its default. */
export interface State {
  tab: Tab;
  documents?: SourceFile[];
  /** The one document that the tab works on, if the others are only there to be included. */
  alone?: string;
  /** The second side of a comparison. */
  other?: SourceFile[];
  json?: string;
  xpath?: string;
  /** When absent, they are filled in from the documents. */
  namespaces?: Namespaces;
  schemas?: SourceFile[];
  /** The name of the main XSD, or "" for none. When absent, the page picks one. */
  main?: string;
  phase?: string;
  columns?: Column[];
  sort?: Sort;
  edits?: Edit[];
  /** By the name of the tool's argument. */
  options?: Options;
}
