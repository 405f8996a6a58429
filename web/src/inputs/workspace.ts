/**
 * Everything that the user has entered.
 *
 * A result depends only on the files and the settings on show: what the page picks by itself, it
 * picks again each time. A setting belongs to the files that it was made for, and goes with them.
 */

import { jsonLanguage } from "@codemirror/lang-json";
import { EditorView, placeholder } from "@codemirror/view";
import { byId } from "../dom.ts";
import type { Vocabulary } from "../editors/completion.ts";
import { Editor, multiline } from "../editors/editor.ts";
import { xpathSupport } from "../editors/xpath.ts";
import type { Contents } from "../engine/engine.ts";
import { type Fix, type Group, GROUPS, type Tab } from "../engine/protocol.ts";
import { type Action, confirmDone, inform } from "../notice.ts";
import type { State } from "../state.ts";
import { Bindings } from "./bindings.ts";
import type { Changes, Setting } from "./changes.ts";
import { Columns } from "./columns.ts";
import { offerDocuments } from "./compare-sides.ts";
import { Edits } from "./edits.ts";
import { FilePane } from "./file-pane.ts";
import { History, type Restore } from "./history.ts";
import { readOptions, resetOptions, settingsOf, writeOptions } from "./options.ts";
import { SideEffects } from "./side-effects.ts";
import { connectTabs } from "./tabs.ts";

const TABS_FOR_ONE_FILE: Tab[] = ["compare", "format", "convert", "xslt"];
const TABS_WITH_BINDINGS: Tab[] = ["query", "table", "edit", "compare"];

interface Listeners {
  /** `typedLength` is the length of the text being typed in, or 0 for any other change. */
  onChange: (typedLength: number) => void;
  /** A pane shows another file, and the call is the same. */
  onOpen: () => void;
  onCursor: () => void;
  vocabulary: Vocabulary;
}

export class Workspace implements Changes {
  readonly documents: FilePane;
  readonly schemas: FilePane;
  readonly stylesheets: FilePane;
  readonly other: FilePane;
  readonly json: Editor;
  readonly xpath: Editor;
  readonly bindings: Bindings;
  readonly columns: Columns;
  readonly edits: Edits;
  readonly allFiles = byId("all-files", HTMLInputElement);
  /** True once the page has held anything of the user's, which Undo may still hold. */
  hasWork = false;
  readonly #listeners: Listeners;
  readonly #history = new History(this.#checkpoint.bind(this));
  readonly #markTab = connectTabs(this.choose.bind(this));
  #tab: Tab = "query";
  #contents?: Contents;
  #effects = new SideEffects();

  constructor(listeners: Listeners) {
    this.#listeners = listeners;
    const { onOpen, onCursor, vocabulary } = listeners;
    const cursorListener = EditorView.updateListener.of(({ selectionSet, docChanged }) => {
      if (selectionSet && !docChanged) onCursor();
    });
    this.documents = new FilePane("documents", this, cursorListener);
    this.schemas = new FilePane("schemas", this);
    this.stylesheets = new FilePane("stylesheets", this);
    this.other = new FilePane("other", this);
    this.json = new Editor(byId("json", HTMLElement), "JSON value", [
      multiline,
      jsonLanguage,
      placeholder("Paste JSON, or drop a file here"),
    ]);
    const support = xpathSupport(vocabulary, "XPath or XQuery, such as //title");
    this.xpath = new Editor(byId("xpath", HTMLElement), "XPath", support);
    this.bindings = new Bindings(this);
    this.columns = new Columns(this);
    this.edits = new Edits(this, vocabulary);

    for (const editor of [this.json, this.xpath]) {
      editor.onChange = () => {
        this.entered(editor.doc.length);
      };
    }
    const refresh = () => {
      this.choose(this.#tab);
    };
    this.documents.onOpen = () => {
      (this.#takesAllFiles ? onOpen : refresh)();
    };
    this.schemas.onOpen = this.stylesheets.onOpen = onOpen;
    this.other.onOpen = refresh;
    byId("workspace", HTMLElement).oninput = ({ target }) => {
      if (!(target instanceof Element && target.matches("[name], #all-files"))) return;
      this.hasWork ||= target.matches("textarea, input:not([type=checkbox])");
      refresh();
    };
    for (const control of document.querySelectorAll<HTMLElement>("[data-view]")) {
      control.onclick = () => {
        writeOptions({ view: control.dataset.view ?? "" });
        this.choose("schema");
      };
    }
    addEventListener("beforeunload", (event) => {
      if (this.hasWork) event.preventDefault();
    });
  }

  get tab(): Tab {
    return this.#tab;
  }

  /** What the tab works on. A pointer leads into a JSON value, even on the way from XML. */
  get subject(): "documents" | "schemas" | "json" {
    const { direction, pointer, view } = readOptions();
    if (this.#tab === "schema" && view !== "inferred") return "schemas";
    const takesJson = this.#tab === "convert" && (direction === "json_to_xml" || pointer !== "");
    return takesJson ? "json" : "documents";
  }

  get hasBindings(): boolean {
    return TABS_WITH_BINDINGS.includes(this.#tab);
  }

  /** The same object until something changes. */
  get contents(): Contents {
    const scope = this.#takesAllFiles ? this.documents.files : [this.documents.openFile];
    return (this.#contents ??= {
      documents: this.documents.files,
      schemas: this.schemas.files,
      stylesheets: this.stylesheets.files,
      other: [this.other.openFile],
      scope: scope.map(({ name }) => name),
    });
  }

  /** Grows with each edit of a text that an opened file could replace. */
  get textRevision(): number {
    return GROUPS.reduce((total, group) => total + this[group].editor.edits, this.json.edits);
  }

  get #takesAllFiles(): boolean {
    return this.allFiles.checked && !TABS_FOR_ONE_FILE.includes(this.#tab);
  }

  readonly entered = (length = 0): void => {
    this.hasWork = true;
    this.#changed(length);
  };

  readonly replace = (label: string, change: () => void, announce = false): void => {
    const hadWork = this.hasWork;
    this.#history.record(label);
    const effects = (this.#effects = new SideEffects());
    change();
    this.choose(this.#tab);
    const undo = { label: "Undo", run: this.#history.undo };
    if (!this.#report(effects, [`${label}.`], undo) && announce && hadWork) {
      confirmDone(`${label}.`, undo);
    }
  };

  readonly tell = (sentence: string, keep?: Restore): void => {
    this.#effects.tell(sentence, keep);
  };

  /** During `replace`: something else that the user may have meant. */
  offer(action: Action): void {
    this.#effects.offers.push(action);
  }

  readonly filesReplaced = (group: Group, how?: "pasted"): void => {
    // A paste is undone in its editor, so it is no step of the page's history.
    const effects = how ? new SideEffects() : this.#effects;
    for (const setting of this.#settingsOf(group)) effects.reset(setting, how);
    if (group === "documents" && !how) this.allFiles.checked = true;
    if (how) this.#report(effects, []);
  };

  /** Shows the parts of the page that this tab needs, and no others. */
  choose(tab: Tab): void {
    this.#tab = tab;
    this.#markTab(tab);
    const { direction, view } = readOptions();
    const wanted = [
      ...[tab, this.subject, direction, view],
      !TABS_FOR_ONE_FILE.includes(tab) && "many-files",
      this.hasBindings && "bindings",
    ];
    for (const part of document.querySelectorAll<HTMLElement>("[data-for], [data-except]")) {
      const { for: purposes = tab, except } = part.dataset;
      part.hidden = except === tab || !purposes.split(" ").some((each) => wanted.includes(each));
    }
    for (const control of document.querySelectorAll<HTMLElement>(".segments [data-view]")) {
      control.ariaPressed = String(control.dataset.view === view);
    }
    if (tab === "compare") offerDocuments(this);
    this.#changed(0);
  }

  /** Runs an expression in Query, or in Table if that is on show. */
  query(xpath: string, prepare?: () => void): void {
    this.replace("Changed the expression", () => {
      prepare?.();
      this.xpath.replace(xpath);
      if (this.#tab !== "table") this.#tab = "query";
    });
    this.xpath.reveal({ from: this.xpath.doc.length, to: this.xpath.doc.length });
    this.xpath.view.focus();
  }

  applyFix({ xpath, columns, namespaces = {}, options = {} }: Fix): void {
    this.replace("Took a suggestion", () => {
      if (xpath !== undefined) this.xpath.replace(xpath);
      if (columns) this.columns.set(columns, this.columns.sort);
      this.bindings.bind(namespaces);
      writeOptions(options);
    });
  }

  load(state: State): void {
    resetOptions();
    writeOptions(state.options ?? {});
    const { main, stylesheet } = readOptions();
    this.documents.set(state.documents ?? [], state.alone);
    this.schemas.set(state.schemas ?? [], String(main));
    this.stylesheets.set(state.stylesheets ?? [], String(stylesheet));
    this.other.set(state.other ?? []);
    this.json.reset(state.json ?? "");
    this.xpath.reset(state.xpath ?? "");
    this.bindings.set(state.namespaces);
    this.columns.set(state.columns ?? [], state.sort);
    this.edits.set(state.edits ?? []);
    this.allFiles.checked = state.alone === undefined;
    this.choose(state.tab);
  }

  #settingsOf(group: Group): Setting[] {
    return [...settingsOf(group), ...(group === "documents" ? [this.bindings, this.columns] : [])];
  }

  /** False if there is nothing to say. */
  #report({ sentences, keep, offers }: SideEffects, lead: string[], ...more: Action[]): boolean {
    if (!sentences.length && !offers.length) return false;
    const run = () => {
      if (keep) this.replace("Kept what was there", keep);
    };
    const actions = [...(keep ? [{ label: "Keep them", run }] : []), ...offers, ...more];
    if (sentences.length) inform([...lead, ...sentences].join(" "), ...actions);
    else confirmDone(lead.join(" "), ...actions);
    return true;
  }

  #changed(typedLength: number): void {
    this.#contents = undefined;
    this.#listeners.onChange(typedLength);
  }

  #checkpoint(): Restore {
    const parts = [...GROUPS.map((group) => this[group]), this.bindings, this.columns, this.edits];
    const restores = [
      ...parts.map((part) => part.checkpoint()),
      ...[this.json, this.xpath].map(({ view }) => view.setState.bind(view, view.state)),
    ];
    const [tab, options, allFiles] = [this.#tab, readOptions(), this.allFiles.checked];
    return () => {
      for (const restore of restores) restore();
      this.allFiles.checked = allFiles;
      writeOptions(options);
      this.choose(tab);
    };
  }
}
