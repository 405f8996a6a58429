/** The tools' options: the fields of index.html, each named after its argument. */

import type { Options, Tab } from "../engine/protocol.ts";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const fields = [...document.querySelectorAll<Field>("#options [name]")];
const defaults = new Map(fields.map((field) => [field, valueOf(field)]));

/** The options of one tab or of all, as the user left them. */
export function readOptions(tab?: Tab): Options {
  const belongs = (field: Field) =>
    field.closest(`[data-for~="${tab}"]`) && !field.closest(`[data-except="${tab}"]`);
  const own = tab ? fields.filter(belongs) : fields;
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
    if (isCheckbox(field)) field.checked = value === true;
    else field.value = String(value);
  }
}

export function resetOptions(): void {
  writeOptions(Object.fromEntries([...defaults].map(([field, value]) => [field.name, value])));
}

function valueOf(field: Field): string | boolean {
  return isCheckbox(field) ? field.checked : field.value;
}

function isCheckbox(field: Field): field is HTMLInputElement & { type: "checkbox" } {
  return field.type === "checkbox";
}

function argumentOf(field: Field): unknown {
  if (field.name === "force_list") return field.value.split(/[\s,]+/).filter(Boolean);
  if (field.type === "textarea") return field.value.split("\n").filter((line) => line.trim());
  return field.type === "number" ? Number(field.value) : valueOf(field);
}
