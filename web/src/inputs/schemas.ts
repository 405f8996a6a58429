import { xmlLanguage } from "@codemirror/lang-xml";
import { placeholder } from "@codemirror/view";
import { byId, element, removeButton } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { SchemaFile } from "../state.ts";

const TYPED_NAME = "schema.xsd";

/** The schema files, one of them open in an editor. There is always one, though it may be empty. */
export class Schemas {
  readonly #list = byId("schema-files", HTMLUListElement);
  readonly #main = byId("main-schema", HTMLSelectElement);
  readonly #editor = new Editor(byId("schema", HTMLElement), "XSD schema", [
    multiline,
    xmlLanguage,
    placeholder("Paste a schema, or drop .xsd files here"),
  ]);
  readonly #onChange: () => void;
  #texts = new Map<string, string>();
  #open = TYPED_NAME;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#editor.onChange = () => {
      this.#texts.set(this.#open, this.#editor.text);
      onChange();
    };
  }

  /** The files that hold anything, the main one first. */
  get files(): SchemaFile[] {
    const isMain = ({ name }: SchemaFile) => Number(name === this.#main.value);
    return [...this.#texts]
      .map(([name, text]) => ({ name, text }))
      .filter(({ text }) => text.trim())
      .sort((one, other) => isMain(other) - isMain(one));
  }

  set(files: SchemaFile[], main = files[0]?.name ?? TYPED_NAME): void {
    this.#texts = new Map(files.map(({ name, text }) => [name, text]));
    if (!files.length) this.#texts.set(TYPED_NAME, "");
    const names = [...this.#texts.keys()];
    this.#main.replaceChildren(
      ...names.map((name) => new Option(name, name, false, name === main)),
    );
    this.#list.replaceChildren(...names.map((name) => this.#chip(name)));
    this.#show(main);
  }

  #show(name: string): void {
    this.#open = name;
    this.#editor.reset(this.#texts.get(name) ?? "");
    for (const chip of this.#list.querySelectorAll<HTMLButtonElement>("button[value]")) {
      chip.ariaPressed = String(chip.value === name);
    }
  }

  #chip(name: string): HTMLLIElement {
    const open = element("button", { value: name, onclick: this.#show.bind(this, name) }, name);
    const remove = removeButton(`Remove ${name}`, () => {
      this.set(this.files.filter((file) => file.name !== name));
      this.#onChange();
      byId("add-schemas", HTMLButtonElement).focus();
    });
    return element("li", { className: "chip" }, open, remove);
  }
}
