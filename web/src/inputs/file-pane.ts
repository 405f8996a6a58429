/** Some files, one of them open in an editor. There is always one, though it may be empty. */

import { xmlLanguage } from "@codemirror/lang-xml";
import type { Extension } from "@codemirror/state";
import { placeholder, type ViewUpdate } from "@codemirror/view";
import { byId } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { Group, SourceFile } from "../engine/protocol.ts";
import { linesFor, type TextFile, toSourceFile, toTextFile } from "../text-file.ts";
import type { Changes } from "./changes.ts";
import type { Restore } from "./history.ts";

/** `defaultName` is that of a text that was typed or pasted. */
const WORDING = {
  documents: {
    label: "XML document",
    defaultName: "document.xml",
    invitation: "Paste XML or a shared link, or drop files, a folder or an archive",
  },
  schemas: {
    label: "Schema",
    defaultName: "schema.xsd",
    invitation: "Paste an XSD, Schematron rules or a DTD, or drop their files",
  },
  other: {
    label: "Other document",
    defaultName: "other.xml",
    invitation: "Paste the XML to compare with, or drop its file here",
  },
};

export class FilePane {
  readonly editor: Editor;
  /** The user has turned to another file. */
  onOpen?: () => void;
  /** The user has pasted over most of the text, or cleared it. */
  onOverwrite?: () => void;
  onRename?: (from: string, to: string) => void;
  readonly #changes: Changes;
  readonly #blank: TextFile;
  readonly #root: HTMLElement;
  readonly #menu: HTMLSelectElement;
  #files: readonly TextFile[] = [];
  #open: TextFile;

  constructor(group: Group, changes: Changes, extension: Extension = []) {
    const { label, defaultName, invitation } = WORDING[group];
    this.#changes = changes;
    this.#root = byId(group, HTMLElement);
    this.#menu = byId(`${group}-menu`, HTMLSelectElement);
    this.#open = this.#blank = toTextFile({ name: defaultName, text: "" });
    this.editor = new Editor(byId(`${group}-editor`, HTMLElement), label, [
      multiline,
      xmlLanguage,
      placeholder(invitation),
      extension,
    ]);
    this.editor.onChange = (update) => {
      this.#update({ doc: update.state.doc });
      if (overwrites(update)) this.onOverwrite?.();
      changes.entered(update.state.doc.length);
    };
    this.#menu.onchange = () => {
      this.open(this.#menu.value);
    };
    this.#connectButtons(group);
    this.set([]);
  }

  get files(): readonly TextFile[] {
    return this.#files;
  }

  get openFile(): TextFile {
    return this.#open;
  }

  get sources(): SourceFile[] {
    return this.#files.map(toSourceFile);
  }

  get isBlank(): boolean {
    return this.#files.every(({ doc }) => !doc.length);
  }

  set(sources: SourceFile[], open?: string): void {
    this.#list(sources.map(toTextFile), open);
  }

  /** A file takes the place of one of the same name. The first is opened. */
  add(sources: SourceFile[]): void {
    const kept = this.isBlank ? [] : this.#withEditorState();
    this.#list([...kept, ...sources.map(toTextFile)], sources[0]?.name);
  }

  /** Gives files new texts. They keep their encodings and line ends. */
  rewrite(sources: SourceFile[]): void {
    const texts = new Map(sources.map(({ name, text }) => [name, text]));
    this.#files = this.#files.map((file) => {
      const text = texts.get(file.name);
      if (text === undefined || file === this.#open) return file;
      return { ...file, doc: linesFor(file, text), state: undefined };
    });
    const text = texts.get(this.#open.name);
    if (text !== undefined) this.editor.replace(linesFor(this.#open, text));
  }

  open(name: string): void {
    if (name === this.#open.name) return;
    this.#withEditorState();
    this.#show(name);
    this.onOpen?.();
  }

  checkpoint(): Restore {
    return this.#list.bind(this, this.#withEditorState(), this.#open.name);
  }

  #list(files: readonly TextFile[], open?: string): void {
    const distinct = [...new Map(files.map((file) => [file.name, file])).values()];
    this.#files = distinct.length ? distinct : [this.#blank];
    this.#menu.replaceChildren(...this.#files.map(({ name }) => new Option(name, name)));
    this.#root.classList.toggle("several", this.#files.length > 1);
    for (const count of this.#root.querySelectorAll(".file-count")) {
      count.textContent = this.#files.length.toLocaleString("en");
    }
    this.#show(open);
  }

  #show(name?: string): void {
    const file = this.#files.find((each) => each.name === name) ?? this.#files[0] ?? this.#blank;
    this.#open = file;
    this.#menu.value = this.#menu.title = file.name;
    if (file.state?.doc === file.doc) this.editor.view.setState(file.state);
    else this.editor.reset(file.doc);
  }

  #update(change: Partial<TextFile>): void {
    const index = this.#files.indexOf(this.#open);
    this.#open = { ...this.#open, ...change };
    this.#files = this.#files.with(index, this.#open);
  }

  #withEditorState(): readonly TextFile[] {
    this.#update({ state: this.editor.view.state });
    return this.#files;
  }

  /** Each pane has those of these buttons that index.html gives it. */
  #connectButtons(group: Group): void {
    const { replace } = this.#changes;
    const actions = {
      remove: () => {
        const others = this.#files.filter((file) => file !== this.#open);
        replace(`Removed ${this.#open.name}`, this.#list.bind(this, others), true);
      },
      clear: () => {
        replace(`Cleared the ${group}`, this.#list.bind(this, []), true);
      },
      new: () => {
        const file = { ...this.#blank, name: this.#unusedName() };
        replace(`Added ${file.name}`, () => {
          this.#list([...this.#withEditorState(), file], file.name);
        });
        this.editor.view.focus();
      },
      rename: this.#askName.bind(this, group),
    };
    for (const [name, action] of Object.entries(actions)) {
      document.getElementById(`${group}-${name}`)?.addEventListener("click", action);
    }
  }

  #unusedName(): string {
    for (let number = 2; ; number++) {
      const name = this.#blank.name.replace(".", `-${number}.`);
      if (!this.#files.some((file) => file.name === name)) return name;
    }
  }

  #askName(group: Group): void {
    const field = byId(`${group}-name`, HTMLInputElement);
    const from = this.#open.name;
    Object.assign(field, { hidden: false, value: from });
    this.#menu.hidden = true;
    field.select();
    field.onkeydown = (event) => {
      if (event.key === "Escape") field.value = from;
      else if (event.key !== "Enter") return;
      event.preventDefault();
      this.editor.view.focus();
    };
    field.onblur = () => {
      const name = field.value.trim();
      field.hidden = true;
      this.#menu.hidden = false;
      if (!name || name === from) return;
      const label = `Renamed ${from} to ${name}`;
      const displaces = this.#files.some((file) => file.name === name);
      const rename = () => {
        this.#files = this.#files.filter((file) => file.name !== name);
        this.#update({ name });
        this.#list(this.#files, name);
        this.onRename?.(from, name);
      };
      this.#changes.replace(label, rename, displaces);
    };
  }
}

function overwrites({ changes, startState, transactions }: ViewUpdate): boolean {
  let removed = 0;
  changes.iterChangedRanges((from, to) => (removed += to - from));
  const byUser = transactions.some(
    (each) => each.isUserEvent("input") || each.isUserEvent("delete"),
  );
  return byUser && 2 * removed >= startState.doc.length;
}
