/** The tools' options: the fields of index.html, each named after its argument. */

import type { Choices, Group, Options, Tab } from "../engine/protocol.ts";
import type { Setting } from "./changes.ts";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const fields = [...document.querySelectorAll<Field>("#options [name]")];
const defaults = Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));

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
    else if (isFilled(field)) select(field, String(value));
    else field.value = String(value);
  }
}

export function resetOptions(): void {
  writeOptions(defaults);
}

/** The options whose `data-of` names this pane. */
export function settingsOf(group: Group): Setting[] {
  const own = fields.filter(({ dataset }) => dataset.of?.split(" ").includes(group));
  return own.map((field) => ({
    get label() {
      const label = field.labels?.[0]?.firstChild?.textContent?.trim();
      return label && valueOf(field) !== defaults[field.name] ? `“${label}”` : "";
    },
    reset: writeOptions.bind(null, { [field.name]: defaults[field.name] ?? "" }),
    checkpoint: () => writeOptions.bind(null, { [field.name]: valueOf(field) }),
  }));
}

/** Lists what the files have to offer. What is chosen stays chosen: only the user changes that. */
export function offerChoices(choices: Choices): void {
  for (const menu of fields.filter(isFilled)) {
    const [entries, value] = [choices[menu.name], menu.value];
    if (!entries) continue;
    menu.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
    select(menu, value);
  }
}

/** A menu that names a file follows it to its new name. */
export function followRename(from: string, to: string): void {
  for (const menu of fields.filter(isFilled)) if (menu.value === from) select(menu, to);
}

function select(menu: HTMLSelectElement, value: string): void {
  if (![...menu.options].some((each) => each.value === value)) menu.add(new Option(value, value));
  menu.value = value;
}

function valueOf(field: Field): string | boolean {
  return isCheckbox(field) ? field.checked : field.value;
}

function isCheckbox(field: Field): field is HTMLInputElement & { type: "checkbox" } {
  return field.type === "checkbox";
}

function isFilled(field: Field): field is HTMLSelectElement & { className: "filled" } {
  return field.className === "filled";
}

function argumentOf(field: Field): unknown {
  if (field.name === "force_list") return field.value.split(/[\s,]+/).filter(Boolean);
  if (field.type === "textarea") return field.value.split("\n").filter((line) => line.trim());
  return field.type === "number" ? Number(field.value) : valueOf(field);
}
