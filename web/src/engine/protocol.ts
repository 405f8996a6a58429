/** What the page asks of `oxml_mcp.browser`. Offsets are in UTF-16 units, as CodeMirror's are. */

export const TABS = [
  "query",
  "table",
  "outline",
  "check",
  "validate",
  "schema",
  "edit",
  "compare",
  "format",
  "convert",
  "xslt",
] as const;
export type Tab = (typeof TABS)[number];

export type Namespaces = Record<string, string>;
export type Options = Record<string, string | boolean>;

/** The panes that hold files. `other` is the second side of a comparison. */
export const GROUPS = ["documents", "schemas", "stylesheets", "other"] as const;
export type Group = (typeof GROUPS)[number];

/** How a text that is not XML becomes a tree. A sheet's text is CSV. */
export const FORMATS = ["html", "csv", "tsv", "sheet"] as const;
export type Format = (typeof FORMATS)[number];

/** A file's exact text, with its own line ends. */
export interface SourceFile {
  name: string;
  text: string;
  /** The bytes that were opened, as base64, unless they are plain UTF-8. Saving follows them. */
  original?: string;
  format?: Format;
  /** Why the bytes are not in the encoding that they declare. The text is then a best guess. */
  misread?: string;
}

export interface OpenedFile extends SourceFile {
  path?: string;
  /** The pane that its content is for. */
  role: Group;
  /** The local name of its root element, or "" if it has none. */
  root: string;
  /** False if it was found in a folder or an archive of many. */
  isLoose: boolean;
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
  optional?: boolean;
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

/** A line of a schema's tree. */
export interface Declaration {
  name: string;
  /** Such as `0..*`. */
  occurs: string;
  note: string;
  path: string | null;
  isLeaf: boolean;
}

/** A text that a tab has made. `name` is for its file. */
export interface Output {
  name: string;
  text: string;
  language: "xml" | "json" | "html" | "svg" | "text";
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
  | { kind: "failure"; message: string; place: Place | null; fix: Fix | null; isDamaged: boolean }
  | { kind: "matches"; page: Page; matches: Match[]; built: Output | null }
  | { kind: "table"; page: Page; columns: string[]; rows: Row[]; hasFields: boolean }
  | { kind: "outline"; branches: Branch[] }
  | { kind: "findings"; page: Page; findings: Finding[] }
  | { kind: "declarations"; declarations: Declaration[] }
  | { kind: "patch" }
  | { kind: "changes"; page: Page; changes: Change[] }
  | { kind: "output"; outputs: Output[]; reuse: string | null; messages?: string[] };

/** "good" means that everything was checked. "unsure" is for a check that left something out. */
export type Tone = "good" | "unsure" | "bad" | "plain" | "prompt";

export type Outcome = View & {
  summary: string;
  tone: Tone;
  hints: Hint[];
  marks: Mark[];
  /** What Apply would change: the edits, or the repairs of damaged files. */
  patch?: string;
};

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

/** The entries of menus, by the name of the option. */
export type Choices = Record<string, [value: string, label: string][]>;

/** For each document that came from disk: its name there, or null if it has changed since. */
export type OnDisk = Record<string, string | null>;

export interface Methods {
  /** `scope` names the documents that the requests after this one are about. */
  keep(request: Record<Group, FileUpdate[]> & { scope: string[] }): {
    marks: Mark[];
    namespaces: Namespaces | null;
  };
  run(request: { call: Call; offset: number }): Outcome;
  result_text(request: { call: Call }): string;
  result_file(request: { call: Call }): FileBytes;
  mcp_request(request: { call: Call; offset: number; id: number; onDisk: OnDisk }): {
    line: string;
    note: string;
  };
  /** The files beyond its own that the call reads, or with no call that the documents do. */
  files_read(request: { call: Call | null }): Record<Group, string[]>;
  patched_files(request: { call: Call }): SourceFile[];
  path_at(request: { file: string; offset: number; namespaces: Namespaces }): string | null;
  column_at(request: { file: string; offset: number; call: Call }): Column;
  fields(request: { call: Call }): Column[];
  declarations(request: { call: Call; path: string }): Declaration[];
  names(request: { namespaces: Namespaces }): Names | null;
  keywords(request: { version: string }): { functions: Record<string, string>; axes: string[] };
  choices(request: { tab: Tab }): Choices;
  /** Which of a folder's files are worth opening, by their names and first bytes. */
  select_files(request: {
    heads: { name: string; base64: string | null }[];
  }): ("open" | "mention" | "ignore")[];
  /** An archive gives its members. */
  decode_files(request: { files: (FileBytes & { isLoose: boolean })[]; asParts: boolean }): {
    files: OpenedFile[];
    refused: string[];
    notes: string[];
  };
  /** Several files make a zip archive. */
  encode_files(request: { files: SourceFile[] }): FileBytes;
}

export type Method = keyof Methods;
export type RequestOf<Name extends Method> = Parameters<Methods[Name]>[0];
export type ReplyOf<Name extends Method> = ReturnType<Methods[Name]>;

/** The files that make the engine, gzipped. */
export const PARTS = ["worker", "wasm", "stdlib", "packages"] as const;
export type Parts = Record<(typeof PARTS)[number], Blob>;
/** The libraries for HTML, PDF and workbooks. No first answer waits for them. */
export const LATER_PART = "libraries";

export type ToWorker =
  { parts: Parts } | { libraries: Blob } | { method: Method; request: unknown };
/** After an `error` the engine carries on. After a `crash` it must be replaced. */
export type FromWorker =
  { value: unknown } | { error: string } | { needsLibraries: true } | { crash: string };
