/** A file as the page holds it. Editors know only LF, so the file's line end is kept beside it. */

import { type EditorState, Text } from "@codemirror/state";
import type { SourceFile } from "./engine/protocol.ts";

/** Never changed in place, so that Undo can hold on to it. */
export interface TextFile extends Readonly<Omit<SourceFile, "text">> {
  readonly doc: Text;
  readonly lineEnd: string;
  /** The cursor and the history of typing, once the file has been shown. */
  readonly state?: EditorState;
}

export function toTextFile({ name, text, original }: SourceFile): TextFile {
  const [lineEnd = "\n", ...others] = new Set(text.match(/\r\n?|\n/g));
  // Among mixed line ends each CR stays a character of its line, so that none is lost.
  const separator = others.length ? "\n" : lineEnd;
  return { name, original, lineEnd: separator, doc: Text.of(text.split(separator)) };
}

export function toSourceFile({ name, doc, lineEnd, original }: TextFile): SourceFile {
  return { name, original, text: doc.sliceString(0, doc.length, lineEnd) };
}

/** New content for a file, which keeps its kind of line end. */
export function linesFor({ lineEnd }: TextFile, text: string): Text {
  return Text.of(text.split(lineEnd === "\n" ? "\n" : /\r\n?|\n/));
}
