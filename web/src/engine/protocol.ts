/** What the page asks of `oxml_mcp.browser`. Offsets are in UTF-16 units, as CodeMirror's are. */

export const TABS = [
  "query",
  "table",
  "outline",
  "check",
  "validate",
  "edit",
  "compare",
  "format",
  "convert",
] as const;
export type Tab = (typeof TABS)[number];

export type Namespaces = Record<string, string>;
export type Options = Record<string, string | boolean>;

/** The panes that hold files. `other` is the second side of a comparison. */
export const GROUPS = ["documents", "schemas", "other"] as const;
export type Group = (typeof GROUPS)[number];

/** A file's exact text, with its own line ends. */
export interface SourceFile {
  name: string;
  text: string;
  /** The bytes that were opened, as base64, unless they are plain UTF-8. Saving follows them. */
  original?: string;
}

/** A file that the engine already has is sent as its name alone. */
export type FileUpdate = (SourceFile & { lineEnd: string }) | { name: string };

export interface FileBytes {
  name: string;
  base64: string;
}

export interface Column {
  name: string;
  xpath: string;
}

export interface Sort {
  column: string;
  descending: boolean;
}

export interface Edit {
  xpath: string;
  action: string;
  name?: string;
  value?: string;
  value_xpath?: string;
}

/** What a tab runs, less the files. A `value` is JSON text: JavaScript would round its numbers. */
export interface Call {
  tab: Tab;
  arguments: Record<string, unknown>;
}

export interface Span {
  from: number;
  to: number;
}

export type Input = Group | "xpath" | "json" | "edits";

/** A span of an editor. `file` is a file's name, or among the edits the index of one. */
export interface Place extends Span {
  input: Input;
  file?: string;
}

export type Severity = "error" | "warning" | "info";
export type ChangeKind = "added" | "removed" | "changed" | "moved";

export type Mark = Place & ({ kind: Severity; message: string } | { kind: "match" | ChangeKind });

export interface Page {
  count: number;
  offset: number;
  nextOffset: number | null;
}

/** A line of a list of results. `where` names the place in words. */
export interface Entry {
  place: Place | null;
  where: string;
}

export interface Match extends Entry {
  value: string;
}

export interface Finding extends Entry {
  severity: Severity;
  id: string | null;
  path: string;
  message: string;
}

export interface Row {
  place: Place | null;
  cells: (string | null)[];
}

export interface Change extends Entry {
  kind: ChangeKind;
  path: string;
  old: string | null;
  new: string | null;
  otherPlace: Place | null;
}

export interface Branch {
  name: string;
  path: string;
  count: number;
  attributes: { name: string; path: string }[];
  sample: string;
  children: Branch[];
}

/** What to enter instead. */
export interface Fix {
  xpath?: string;
  namespaces?: Namespaces;
  columns?: Column[];
  options?: Options;
}

export interface Hint {
  text: string;
  fix: Fix | null;
}

export type View =
  | { kind: "prompt" }
  | { kind: "failure"; message: string; place: Place | null; fix: Fix | null }
  | { kind: "matches"; page: Page; matches: Match[] }
  | { kind: "table"; page: Page; columns: string[]; rows: Row[]; suggested: Column[] }
  | { kind: "outline"; branches: Branch[] }
  | { kind: "findings"; page: Page; findings: Finding[] }
  | { kind: "patch"; text: string }
  | { kind: "changes"; page: Page; changes: Change[] }
  | { kind: "output"; text: string; language: "xml" | "json" };

export type Tone = "good" | "bad" | "plain" | "prompt";

export type Outcome = View & { summary: string; tone: Tone; hints: Hint[]; marks: Mark[] };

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

export interface SchemaChoices {
  /** The files that could be the main XSD, the likeliest first. */
  xsds: string[];
  phases: string[];
}

export interface Methods {
  /** `scope` names the documents that the requests after this one are about. */
  keep(request: Record<Group, FileUpdate[]> & { scope: string[] }): {
    marks: Mark[];
    namespaces: Namespaces | null;
    /** The names of the DTDs, entities and included files that those documents read. */
    referred: string[];
  };
  run(request: { call: Call; offset: number }): Outcome;
  result_text(request: { call: Call }): string;
  result_file(request: { call: Call }): FileBytes;
  mcp_request(request: { call: Call; offset: number; id: number }): { line: string; note: string };
  edited_files(request: { call: Call }): SourceFile[];
  path_at(request: { file: string; offset: number; namespaces: Namespaces }): string | null;
  column_at(request: { file: string; offset: number; call: Call }): Column;
  names(request: { namespaces: Namespaces }): Names | null;
  keywords(request: { version: string }): { functions: Record<string, string>; axes: string[] };
  schema_choices(request: Record<string, never>): SchemaChoices;
  /** Which of a folder's files are worth opening, by their names and first bytes. */
  select_files(request: { heads: FileBytes[] }): boolean[];
  /** An archive gives its members. */
  decode_files(request: { files: FileBytes[] }): { files: SourceFile[]; refused: string[] };
  /** Several files make a zip archive. */
  encode_files(request: { files: SourceFile[] }): FileBytes;
}

export type Method = keyof Methods;
export type RequestOf<Name extends Method> = Parameters<Methods[Name]>[0];
export type ReplyOf<Name extends Method> = ReturnType<Methods[Name]>;

/** The files that make the engine, gzipped. */
export const PARTS = ["worker", "wasm", "stdlib", "packages"] as const;
export type Parts = Record<(typeof PARTS)[number], Blob>;

export type ToWorker = { parts: Parts } | { method: Method; request: unknown };
/** After an `error` the engine carries on. After a `crash` it must be replaced. */
export type FromWorker = { value: unknown } | { error: string } | { crash: string };
