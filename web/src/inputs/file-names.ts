/** The names that the user, or a paste, gives to a file. */

import { byId } from "../dom.ts";
import type { Editor } from "../editors/editor.ts";
import type { Group } from "../engine/protocol.ts";
import { extensionOf, type TextFile } from "../text-file.ts";

const HEAD_CHARACTERS = 20_000;
const PROLOG = /^(?:\s+|<!--[^]*?-->|<\?[^]*?\?>|<!DOCTYPE[^>[]*(?:\[[^]*?\]\s*)?>|#.*)*/;
const NAMES: [start: RegExp, name: string][] = [
  [/^<(?:[\w.-]+:)?schema\s[^>]*schematron/, "rules.sch"],
  [/^<(?:[\w.-]+:)?(?:stylesheet|transform)\s/, "rules.xsl"],
  [/^<(?:[\w.-]+:)?schema\s/, "schema.xsd"],
  [/^<(?:[\w.-]+:)?(?:grammar|element)\s[^>]*relaxng/, "schema.rng"],
  [/^<!(?:ELEMENT|ATTLIST|ENTITY)/, "schema.dtd"],
  [/^(?:(?:default|namespace|datatypes|element|include|grammar)\s|[\w.-]+\s*[|&]?=)/, "schema.rnc"],
];

/** A name that says what the text is, unless the file's own does. */
export function nameForPastedSchema({ name, doc }: TextFile): string | undefined {
  const head = doc.sliceString(0, HEAD_CHARACTERS).replace(PROLOG, "");
  const fitting = NAMES.find(([start]) => start.test(head))?.[1];
  const isMisnamed = NAMES.some(([, other]) => extensionOf(other) === extensionOf(name));
  return fitting && isMisnamed && extensionOf(fitting) !== extensionOf(name) ? fitting : undefined;
}

/** Turns the pane's menu into a field. */
export function askName(group: Group, from: string, editor: Editor, rename: (to: string) => void) {
  const field = byId(`${group}-name`, HTMLInputElement);
  const menu = byId(`${group}-menu`, HTMLSelectElement);
  Object.assign(field, { hidden: false, value: from });
  menu.hidden = true;
  field.select();
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.value = from;
    else if (event.key !== "Enter") return;
    event.preventDefault();
    editor.view.focus();
  };
  field.onblur = () => {
    const name = field.value.trim();
    field.hidden = true;
    menu.hidden = false;
    if (name && name !== from) rename(name);
  };
}
