/** The tools' options: the fields of index.html, each named after its argument. */

import type { Tool } from "../engine/protocol.ts";
import type { State } from "../state.ts";

type Field = HTMLInputElement | HTMLSelectElement;
type Options = NonNullable<State["options"]>;

const fields = [...document.querySelectorAll<Field>("#options [name]")];
const defaults = new Map(fields.map((field) => [field, valueOf(field)]));

/** The options of one tool, as the user left them. */
export function readOptions(tool: Tool): Options {
  const own = fields.filter((field) => field.closest(`[data-for="${tool}"]`));
  return Object.fromEntries(own.map((field) => [field.name, valueOf(field)]));
}

/** The options on show, as arguments. An empty field is an absent argument. */
export function optionArguments(): Record<string, unknown> {
  const given = fields.filter((field) => !field.closest("[hidden]") && field.value !== "");
  return Object.fromEntries(given.map((field) => [field.name, argumentOf(field)]));
}

export function writeOptions(options: Options): void {
  for (const field of fields) {
    const value = options[field.name];
    if (value === undefined) continue;
    if (field.type === "checkbox") field.checked = value === true;
    else field.value = String(value);
  }
}

export function resetOptions(): void {
  writeOptions(Object.fromEntries([...defaults].map(([field, value]) => [field.name, value])));
}

function valueOf(field: Field): string | boolean {
  return field.type === "checkbox" ? field.checked : field.value;
}

function argumentOf(field: Field): unknown {
  if (field.name === "force_list") return field.value.split(/[\s,]+/).filter(Boolean);
  return field.type === "number" ? Number(field.value) : valueOf(field);
}
