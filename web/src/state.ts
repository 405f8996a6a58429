import type { Namespaces, Tool } from "./engine/protocol.ts";

export interface SchemaFile {
  name: string;
  text: string;
}

/** What an example or a link puts on the page. Whatever is absent is empty or at its default. */
export interface State {
  tool: Tool;
  xml?: string;
  json?: string;
  xpath?: string;
  /** When absent, they are filled in from the document. */
  namespaces?: Namespaces;
  /** The main schema comes first. */
  schemas?: SchemaFile[];
  /** By the name of the tool's argument. */
  options?: Record<string, string | boolean>;
}
