/** A file as the page holds it. Editors know only LF, so the file's line end is kept beside it. */

import { type EditorState, type StateEffect, Text } from "@codemirror/state";
import type { SourceFile } from "./engine/protocol.ts";

/** Where a file came from. None of it travels in a link. */
export interface Provenance {
  /** Its name on the user's disk, such as `a.xml.gz`. */
  path?: string;
  /** For a schema: the root element of the documents that it came with, or "" if unknown. */
  cameWith?: string;
  isExample?: boolean;
}

export type IncomingFile = SourceFile & Provenance;

/** Never changed in place, so that Undo can hold on to it. */
export interface TextFile extends Readonly<Omit<IncomingFile, "text">> {
  readonly doc: Text;
  /** The text as it was opened or last saved. */
  readonly saved: Text;
  readonly lineEnd: string;
  /** The cursor and the history of typing, once the file has been shown. */
  readonly state?: EditorState;
  readonly scroll?: StateEffect<unknown>;
}

export function toTextFile({ text, ...rest }: IncomingFile): TextFile {
  const [lineEnd = "\n", ...others] = new Set(text.match(/\r\n?|\n/g));
  // Among mixed line ends each CR stays a character of its line, so that none is lost.
  const separator = others.length ? "\n" : lineEnd;
  const doc = Text.of(text.split(separator));
  return { ...rest, lineEnd: separator, doc, saved: doc };
}

export function toSourceFile(file: TextFile): SourceFile {
  const { name, doc, lineEnd, original, format, misread } = file;
  return { name, original, format, misread, text: doc.sliceString(0, doc.length, lineEnd) };
}

/** New content for a file, which keeps its kind of line end. */
export function linesFor({ lineEnd }: TextFile, text: string): Text {
  return Text.of(text.split(lineEnd === "\n" ? "\n" : /\r\n?|\n/));
}

/** The bytes of a misread file were at fault, so its new text is saved as it declares. */
export function withText(file: TextFile, doc: Text): TextFile {
  return {
    ...file,
    doc,
    ...(file.misread && { misread: undefined, original: undefined }),
  };
}

export function isChanged({ doc, saved }: TextFile): boolean {
  return !doc.eq(saved);
}

/** False for an empty file, and for an example as it came. */
export function isUsers(file: TextFile): boolean {
  return file.doc.length > 0 && (!file.isExample || isChanged(file));
}

export function baseName(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function extensionOf(name: string): string {
  return /\.[^./]*$/.exec(name)?.[0].toLowerCase() ?? "";
}

/** `pom.xml`, or else `pom-2.xml` and so on. */
export function unusedName(name: string, taken: ReadonlySet<string>): string {
  let unused = name;
  for (let number = 2; taken.has(unused); number++) {
    unused = name.replace(/(?:\.[^./]*)?$/, `-${number}$&`);
  }
  return unused;
}
