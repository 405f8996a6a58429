/** Some files, one of them open in an editor. There is always one, though it may be empty. */

import { xmlLanguage } from "@codemirror/lang-xml";
import type { Extension } from "@codemirror/state";
import { placeholder, type ViewUpdate } from "@codemirror/view";
import { byId, counted, listed } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { Format, Group, SourceFile } from "../engine/protocol.ts";
import {
  type IncomingFile,
  isChanged,
  linesFor,
  type TextFile,
  toTextFile,
  unusedName,
  withText,
} from "../text-file.ts";
import type { Changes } from "./changes.ts";
import { Disk } from "./disk.ts";
import { askName, nameForPastedSchema } from "./file-names.ts";
import type { Restore } from "./history.ts";
import { followRename } from "./options.ts";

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
    invitation: "Paste an XSD, RELAX NG, Schematron rules or a DTD, or drop their files",
  },
  stylesheets: {
    label: "Stylesheet",
    defaultName: "stylesheet.xsl",
    invitation: "Paste an XSLT stylesheet, or drop it with its modules",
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
  readonly disk = new Disk();
  readonly #group: Group;
  readonly #changes: Changes;
  readonly #blank: TextFile;
  readonly #menu: HTMLSelectElement;
  readonly #formatMenu: HTMLSelectElement | null;
  #files: readonly TextFile[] = [];
  #open: TextFile;

  constructor(group: Group, changes: Changes, extension: Extension = []) {
    const { label, defaultName, invitation } = WORDING[group];
    this.#group = group;
    this.#changes = changes;
    this.#menu = byId(`${group}-menu`, HTMLSelectElement);
    this.#formatMenu = document.querySelector(`#${group}-format`);
    this.#open = this.#blank = toTextFile({ name: defaultName, text: "" });
    this.editor = new Editor(byId(`${group}-editor`, HTMLElement), label, [
      multiline,
      xmlLanguage,
      placeholder(invitation),
      extension,
    ]);
    this.editor.onChange = (update) => {
      this.#update(withText(this.#open, update.state.doc));
      if (overwrites(update)) this.#overwritten();
      changes.entered(update.state.doc.length);
    };
    this.#menu.onchange = () => {
      this.open(this.#menu.value);
    };
    this.#connectControls();
    this.set([]);
  }

  get files(): readonly TextFile[] {
    return this.#files;
  }

  get openFile(): TextFile {
    return this.#open;
  }

  get isBlank(): boolean {
    return this.#files.every(({ doc }) => !doc.length);
  }

  /** The open file, unless others have changes too: then all that have. */
  get filesToSave(): readonly TextFile[] {
    const changed = this.#files.filter(isChanged);
    return changed.some((file) => file !== this.#open) ? changed : [this.#open];
  }

  /** Leaves the settings alone. What the user does goes through `replaceAll`. */
  set(sources: IncomingFile[], open?: string): void {
    this.list(this.disk.opened(sources.map(toTextFile)), open);
  }

  replaceAll(sources: IncomingFile[], open?: string): void {
    this.set(sources, open);
    this.#changes.filesReplaced(this.#group);
  }

  /**
   * The first is opened. A document whose name is taken gets another. A schema or a stylesheet
   * replaces its namesake, since includes go by name.
   */
  add(sources: IncomingFile[]): void {
    const kept = this.isBlank ? [] : this.#withEditorState();
    const present = new Map(kept.map((file) => [file.name, file.doc]));
    const taken = new Set([...present.keys(), ...sources.map(({ name }) => name)]);
    const clashes: string[] = [];
    const added = sources.map(toTextFile).map((file) => {
      if (present.get(file.name)?.eq(file.doc) !== false) return file;
      const name = this.#group === "documents" ? unusedName(file.name, taken) : file.name;
      taken.add(name);
      clashes.push(name);
      return name === file.name ? file : { ...file, name, path: undefined };
    });
    this.list([...kept, ...this.disk.opened(added)], added[0]?.name);
    if (clashes.length) {
      const what = this.#group === "documents" ? "The name was taken, so it is" : "It replaces";
      this.#changes.tell(`${what} ${listed(clashes)}.`);
    }
    this.#membersChanged();
  }

  /** Gives files new texts. They keep their encodings and line ends. */
  rewrite(sources: SourceFile[]): void {
    const texts = new Map(sources.map(({ name, text }) => [name, text]));
    this.#files = this.#files.map((file) => {
      const text = texts.get(file.name);
      if (text === undefined || file === this.#open) return file;
      return { ...withText(file, linesFor(file, text)), state: undefined };
    });
    const text = texts.get(this.#open.name);
    if (text !== undefined) this.editor.replace(linesFor(this.#open, text));
    this.#labelSave();
  }

  markSaved(saved: readonly TextFile[]): void {
    const texts = new Map(saved.map(({ name, doc }) => [name, doc]));
    const index = this.#files.indexOf(this.#open);
    this.disk.saved(saved);
    this.#files = this.#files.map((file) => {
      const doc = texts.get(file.name);
      return doc && !doc.eq(file.saved) ? { ...file, saved: doc, isExample: false } : file;
    });
    this.#open = this.#files[index] ?? this.#open;
    this.#labelSave();
  }

  open(name: string): void {
    if (name === this.#open.name) return;
    this.#withEditorState();
    this.#show(name);
    this.onOpen?.();
  }

  checkpoint(): Restore {
    return this.list.bind(this, this.#withEditorState(), this.#open.name);
  }

  /** Of two files with one name, the later counts. */
  list(files: readonly TextFile[], open?: string): void {
    const distinct = [...new Map(files.map((file) => [file.name, file])).values()];
    this.#files = distinct.length ? distinct : [this.#blank];
    this.#fillMenu();
    this.#show(open);
  }

  #fillMenu(): void {
    const root = byId(this.#group, HTMLElement);
    this.#menu.replaceChildren(...this.#files.map(({ name }) => new Option(name, name)));
    this.#menu.value = this.#menu.title = this.#open.name;
    root.classList.toggle("several", this.#files.length > 1);
    for (const count of root.querySelectorAll(".file-count")) {
      count.textContent = this.#files.length.toLocaleString("en");
    }
  }

  #show(name?: string): void {
    const file = this.#files.find((each) => each.name === name) ?? this.#files[0] ?? this.#blank;
    this.#open = file;
    this.#menu.value = this.#menu.title = file.name;
    if (this.#formatMenu) this.#formatMenu.value = file.format ?? "";
    if (file.state?.doc === file.doc) {
      this.editor.view.setState(file.state);
      this.editor.view.dispatch({ effects: file.scroll });
    } else this.editor.reset(file.doc);
    this.#labelSave();
  }

  #labelSave(): void {
    const files = this.filesToSave;
    const what = files.length > 1 ? counted(files.length, "file") : "changes";
    const label = files.every((file) => file === this.#open) ? "Save" : `Save ${what}`;
    byId(`${this.#group}-save`, HTMLElement).textContent = label;
  }

  #update(change: Partial<TextFile>): void {
    const index = this.#files.indexOf(this.#open);
    this.#open = { ...this.#open, ...change };
    this.#files = this.#files.with(index, this.#open);
    if (change.doc) this.#labelSave();
  }

  #withEditorState(): readonly TextFile[] {
    const { view } = this.editor;
    this.#update({ state: view.state, scroll: view.scrollSnapshot() });
    return this.#files;
  }

  /** The text is another file's now. A stylesheet is mostly the next draft, so its settings stay. */
  #overwritten(): void {
    this.#update({ cameWith: undefined });
    const name = this.#group === "schemas" && nameForPastedSchema(this.#open);
    if (name) {
      this.#update({ name: this.#unusedName(name) });
      this.#fillMenu();
    }
    if (this.#group !== "stylesheets") this.#changes.filesReplaced(this.#group, "pasted");
  }

  /** The choices among schemas were made for all of them together. */
  #membersChanged(): void {
    if (this.#group === "schemas") this.#changes.filesReplaced("schemas");
  }

  #unusedName(name: string): string {
    return unusedName(name, new Set(this.#files.map((file) => file.name)));
  }

  /** Each pane has those of these controls that index.html gives it. */
  #connectControls(): void {
    const [group, { replace }] = [this.#group, this.#changes];
    const actions = {
      remove: () => {
        const others = this.#files.filter((file) => file !== this.#open);
        const remove = () => {
          this.list(others);
          if (others.length) this.#membersChanged();
          else this.#changes.filesReplaced(group);
        };
        replace(`Removed ${this.#open.name}`, remove, true);
      },
      clear: () => {
        replace(`Cleared the ${group}`, this.replaceAll.bind(this, []), true);
      },
      new: () => {
        const file = { ...this.#blank, name: this.#unusedName(this.#blank.name) };
        replace(`Added ${file.name}`, () => {
          this.list([...this.#withEditorState(), file], file.name);
        });
        this.editor.view.focus();
      },
      rename: () => {
        askName(group, this.#open.name, this.editor, this.#rename.bind(this));
      },
    };
    for (const [name, action] of Object.entries(actions)) {
      document.getElementById(`${group}-${name}`)?.addEventListener("click", action);
    }
    this.#formatMenu?.addEventListener("change", () => {
      this.#update({ format: (this.#formatMenu?.value || undefined) as Format | undefined });
      this.#changes.entered();
    });
  }

  #rename(name: string): void {
    const from = this.#open.name;
    this.#changes.replace(`Renamed ${from} to ${name}`, () => {
      const others = this.#files.filter((file) => file.name !== name);
      if (others.length < this.#files.length) this.#changes.tell(`It replaces the other ${name}.`);
      this.#files = others;
      this.#update({ name });
      this.#fillMenu();
      followRename(from, name);
    });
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
