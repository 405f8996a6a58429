/** What the page asks of `oxml_mcp.browser`. Offsets are in UTF-16 units, as CodeMirror's are. */

export const TOOLS = [
  "xml_query",
  "xml_inspect",
  "xml_check",
  "xml_validate",
  "xml_format",
  "xml_transform",
] as const;
export type Tool = (typeof TOOLS)[number];

export type Namespaces = Record<string, string>;

/** A tool call, less the kept document. A `value` is JSON text: JavaScript would round its numbers. */
export interface Call {
  tool: Tool;
  arguments: Record<string, unknown>;
}

export interface Span {
  from: number;
  to: number;
}

export interface Problem extends Span {
  message: string;
}

export interface Page {
  count: number;
  offset: number;
  nextOffset: number | null;
}

export interface Match {
  value: string;
  /** Absent for a computed value. */
  place?: Span & { line: number; name: string };
}

export interface Violation extends Problem {
  line: number;
  path: string;
}

export interface Branch {
  name: string;
  path: string;
  count: number;
  attributes: { name: string; path: string }[];
  sample: string;
  children: Branch[];
}

export type Input = "document" | "xpath" | "json";

export type View =
  | { kind: "failure"; message: string; input: Input | null; problem: Problem | null }
  | { kind: "matches"; page: Page; matches: Match[]; highlights: Span[] }
  | { kind: "outline"; branches: Branch[] }
  | { kind: "passed" }
  | { kind: "violations"; page: Page; violations: Violation[] }
  | { kind: "output"; text: string; language: "xml" | "json" };

export type Outcome = View & { summary: string; hints: string[] };

/** Three names of the document that belong together, for the cheat sheet. */
export interface Sample {
  record: string;
  field: string;
  attribute: string;
}

export interface Names {
  elements: string[];
  attributes: string[];
  sample: Sample;
}

export interface Methods {
  keep(request: { text: string }): { problem: Problem | null; namespaces: Namespaces | null };
  run(request: { call: Call; offset: number }): Outcome;
  result_text(request: { call: Call }): string;
  result_file(request: { call: Call }): { name: string; base64: string };
  mcp_request(request: { call: Call }): string;
  path_at(request: { offset: number; namespaces: Namespaces }): string | null;
  names(request: { namespaces: Namespaces }): Names | null;
  keywords(request: { version: string }): { functions: Record<string, string>; axes: string[] };
  main_schema(request: { schemas: Record<string, string> }): string;
  decode_file(request: { base64: string }): string;
}

export type Method = keyof Methods;
export type RequestOf<Name extends Method> = Parameters<Methods[Name]>[0];
export type ReplyOf<Name extends Method> = ReturnType<Methods[Name]>;

/** The files that make the engine, gzipped. */
export type Parts = Record<"worker" | "wasm" | "stdlib" | "packages", Blob>;

export type ToWorker = { parts: Parts } | { method: Method; request: unknown };
/** After an `error` the engine carries on. After a `crash` it must be replaced. */
export type FromWorker = { value: unknown } | { error: string } | { crash: string };
