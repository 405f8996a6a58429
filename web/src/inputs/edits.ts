/** The edits, in their order. There is always one row, though it may be empty. */

import { byId, element, removeButton, textField } from "../dom.ts";
import type { Vocabulary } from "../editors/completion.ts";
import { Editor } from "../editors/editor.ts";
import { xpathSupport } from "../editors/xpath.ts";
import type { Edit } from "../engine/protocol.ts";
import type { Changes } from "./changes.ts";
import type { Restore } from "./history.ts";

/** Each action's label, and what its value is. */
export const ACTIONS: Record<string, [label: string, value: string | null]> = {
  set: ["Set text", "text"],
  set_attribute: ["Set attribute", "text"],
  rename: ["Rename to", "name"],
  delete: ["Delete", null],
  replace: ["Replace with", "markup"],
  before: ["Insert before", "markup"],
  after: ["Insert after", "markup"],
  prepend: ["Prepend", "markup"],
  append: ["Append", "markup"],
  wrap: ["Wrap in", 'name, or <group id="a"/>'],
  unwrap: ["Unwrap", null],
};
const BLANK: Edit = { xpath: "", action: "set" };
/** A single path whose last step is an attribute's name. */
const ATTRIBUTE_PATH = /^[^|]*\/@([^\s/@[\]()*|,]+)\s*$/;

interface Row {
  item: HTMLElement;
  editor: Editor;
  read: () => Edit;
}

export class Edits {
  readonly #list = byId("edits", HTMLOListElement);
  readonly #changes: Changes;
  readonly #vocabulary: Vocabulary;
  #rows: Row[] = [];

  constructor(changes: Changes, vocabulary: Vocabulary) {
    this.#changes = changes;
    this.#vocabulary = vocabulary;
    byId("add-edit", HTMLButtonElement).onclick = () => {
      this.#append(BLANK).editor.view.focus();
    };
    this.set([]);
  }

  /** An edit counts once it has an expression. */
  get value(): Edit[] {
    return this.#counted().map((row) => onElement(row.read()));
  }

  /** The editors of the edits that count, in the same order. */
  get editors(): Editor[] {
    return this.#counted().map((row) => row.editor);
  }

  set(edits: Edit[]): void {
    for (const { editor } of this.#rows) editor.view.destroy();
    this.#rows = [];
    this.#list.replaceChildren();
    for (const edit of edits.length ? edits : [BLANK]) this.#append(edit);
  }

  /** Points the last edit at these nodes. */
  target(xpath: string): void {
    this.#changes.replace("Changed an edit's nodes", () =>
      this.#rows.at(-1)?.editor.replace(xpath),
    );
  }

  checkpoint(): Restore {
    const edits = this.#rows.map((row) => row.read());
    return this.set.bind(this, edits);
  }

  #counted(): Row[] {
    return this.#rows.filter(({ editor }) => editor.text.trim());
  }

  #append(edit: Edit): Row {
    const { entered, replace } = this.#changes;
    const box = element("div", { className: "expression" });
    const support = xpathSupport(this.#vocabulary, "The nodes, such as //version");
    const editor = new Editor(box, "Nodes to edit", support);
    editor.reset(edit.xpath);
    editor.onChange = () => {
      entered();
    };
    const { fields, read } = actionFields(edit, entered);
    const remove = removeButton("Remove edit", () => {
      const others = this.#rows.filter((other) => other !== row).map((other) => other.read());
      replace("Removed an edit", this.set.bind(this, others));
      byId("add-edit", HTMLButtonElement).focus();
    });
    const item = element("li", {}, box, ...fields, remove);
    const row: Row = { item, editor, read: () => ({ xpath: editor.text, ...read() }) };
    this.#list.append(item);
    this.#rows.push(row);
    return row;
  }
}

/** "Set attribute" on an attribute's path sets that attribute, or the named one beside it. */
function onElement(edit: Edit): Edit {
  const attribute = edit.action === "set_attribute" && ATTRIBUTE_PATH.exec(edit.xpath)?.[1];
  if (!attribute) return edit;
  const name = edit.name?.trim() ? edit.name : attribute;
  return { ...edit, xpath: `${edit.xpath.trim()}/..`, name };
}

function actionFields(edit: Edit, entered: () => void) {
  const options = Object.entries(ACTIONS).map(([action, [label]]) => new Option(label, action));
  const action = element("select", { ariaLabel: "Action" }, ...options);
  action.value = edit.action;
  const name = textField("Attribute name", "name", edit.name);
  const value = element("textarea", { ariaLabel: "Value", rows: 1, spellcheck: false });
  value.value = edit.value_xpath ?? edit.value ?? "";
  const computed = element("input", { type: "checkbox", checked: "value_xpath" in edit });
  const title = "The value is an expression, evaluated at each node";
  const computedLabel = element("label", { title }, computed, "Computed");
  const optional = element("input", { type: "checkbox", checked: edit.optional ?? false });
  const optionalLabel = element(
    "label",
    { title: "To find no node is no error" },
    optional,
    "Optional",
  );

  const fit = () => {
    const kind = ACTIONS[action.value]?.[1];
    name.hidden = action.value !== "set_attribute";
    value.hidden = computedLabel.hidden = !kind;
    value.placeholder = computed.checked ? "XPath, such as upper-case(.)" : (kind ?? "");
  };
  const fields = [action, name, value, computedLabel, optionalLabel];
  for (const field of fields) {
    field.oninput = () => {
      fit();
      entered();
    };
  }
  fit();
  const read = () => ({
    action: action.value,
    ...(!name.hidden && { name: name.value }),
    ...(!value.hidden && { [computed.checked ? "value_xpath" : "value"]: value.value }),
    ...(optional.checked && { optional: true }),
  });
  return { fields, read };
}
