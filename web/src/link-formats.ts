/** What each version of a link holds. People keep links, so a reader here is never removed. */

import { FORMATS, type Options, type Tab, TABS } from "./engine/protocol.ts";
import { ACTIONS } from "./inputs/edits.ts";
import type { State } from "./state.ts";

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const flag: Check = (value) => typeof value === "boolean";
const oneOf = (values: readonly unknown[]) => (value: unknown) => values.includes(value);
const arrayOf = (item: Check) => (value: unknown) => Array.isArray(value) && value.every(item);
const mapOf = (item: Check) => (value: unknown) =>
  isObject(value) && Object.values(value).every(item);
const objectOf =
  (required: Record<string, Check>, optional: Record<string, Check> = {}) =>
  (value: unknown) =>
    isObject(value) &&
    Object.entries(required).every(([key, check]) => check(value[key])) &&
    Object.entries(optional).every(([key, check]) => !(key in value) || check(value[key]));

const files = arrayOf(objectOf({ name: text, text }, { format: oneOf(FORMATS), misread: text }));
const IN_EVERY_VERSION = {
  json: text,
  xpath: text,
  namespaces: mapOf(text),
  schemas: files,
  options: mapOf((option) => text(option) || flag(option)),
};

const TABS_OF_VERSION_1: Record<string, Tab> = {
  xml_query: "query",
  xml_inspect: "outline",
  xml_check: "check",
  xml_validate: "validate",
  xml_format: "format",
  xml_transform: "convert",
};
const isVersion1 = objectOf(
  { tool: oneOf(Object.keys(TABS_OF_VERSION_1)) },
  { ...IN_EVERY_VERSION, xml: text },
);

const SINCE_VERSION_2 = {
  ...IN_EVERY_VERSION,
  documents: files,
  other: files,
  alone: text,
  columns: arrayOf(objectOf({ name: text, xpath: text })),
  sort: objectOf({ column: text, descending: flag }),
  edits: arrayOf(
    objectOf(
      { xpath: text, action: oneOf(Object.keys(ACTIONS)) },
      { name: text, value: text, value_xpath: text, optional: flag },
    ),
  ),
};
const isVersion2 = objectOf({ tab: oneOf(TABS) }, { ...SINCE_VERSION_2, main: text, phase: text });
const isVersion3 = objectOf({ tab: oneOf(TABS) }, { ...SINCE_VERSION_2, stylesheets: files });

type Version2 = State & { main?: string; phase?: string };

/** Each gives null for a value that is not of its version. */
export const READERS: Record<string, (value: unknown) => State | null> = {
  1(value) {
    if (!isVersion1(value)) return null;
    const { tool, xml = "", ...rest } = value as Partial<State> & { tool: string; xml?: string };
    const { json, xpath, namespaces, schemas, options } = rest;
    return fromVersion2({
      tab: TABS_OF_VERSION_1[tool] ?? "query",
      documents: [{ name: "document.xml", text: xml }],
      main: schemas?.[0]?.name,
      ...{ json, xpath, namespaces, schemas, options },
    });
  },
  2: (value) => (isVersion2(value) ? fromVersion2(value as Version2) : null),
  3: (value) => (isVersion3(value) ? (value as State) : null),
};

function fromVersion2({ main, phase, ...state }: Version2): State {
  const options: Options = { ...state.options };
  if (main !== undefined) options.main = main || "none";
  if (phase) options.phase = phase;
  if (options.indent === "") options.indent = "0";
  return { ...state, stylesheets: [], options };
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
