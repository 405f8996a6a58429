/** Everything that the user has entered, and the call that it amounts to. */

import { jsonLanguage } from "@codemirror/lang-json";
import { EditorView, placeholder } from "@codemirror/view";
import { byId } from "../dom.ts";
import type { Vocabulary } from "../editors/completion.ts";
import { Editor, multiline } from "../editors/editor.ts";
import { xpathSupport } from "../editors/xpath.ts";
import type { Contents } from "../engine/engine.ts";
import type { Call, Fix, Tab } from "../engine/protocol.ts";
import { confirmDone } from "../notice.ts";
import type { State } from "../state.ts";
import { type TextFile, toSourceFile } from "../text-file.ts";
import { Bindings } from "./bindings.ts";
import type { Changes } from "./changes.ts";
import { Columns } from "./columns.ts";
import { Edits } from "./edits.ts";
import { FilePane } from "./file-pane.ts";
import { History, type Restore } from "./history.ts";
import { offerDocuments } from "./other-pick.ts";
import { optionArguments, readOptions, resetOptions, writeOptions } from "./options.ts";
import { SchemaChoice } from "./schema-choice.ts";
import { listenToTabs, markTab } from "./tabs.ts";

const TABS_FOR_MANY_FILES: Tab[] = ["query", "table", "outline", "check", "validate", "edit"];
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
  readonly other: FilePane;
  readonly json: Editor;
  readonly xpath: Editor;
  readonly bindings: Bindings;
  readonly schemaChoice: SchemaChoice;
  readonly columns: Columns;
  readonly edits: Edits;
  /** True once the page has held anything of the user's, which Undo may still hold. */
  hasWork = false;
  /** The names of the files that the documents refer to. A link needs them too. */
  referred: string[] = [];
  readonly #listeners: Listeners;
  readonly #history = new History(this.#checkpoint.bind(this));
  readonly #allFiles = byId("all-files", HTMLInputElement);
  #tab: Tab = "query";
  #contents?: Contents;

  constructor(listeners: Listeners) {
    this.#listeners = listeners;
    const { onOpen, onCursor, vocabulary } = listeners;
    const cursorListener = EditorView.updateListener.of(({ selectionSet, docChanged }) => {
      if (selectionSet && !docChanged) onCursor();
    });
    this.documents = new FilePane("documents", this, cursorListener);
    this.schemas = new FilePane("schemas", this);
    this.other = new FilePane("other", this);
    this.json = new Editor(byId("json", HTMLElement), "JSON value", [
      multiline,
      jsonLanguage,
      placeholder("Paste JSON, or drop a file here"),
    ]);
    const support = xpathSupport(vocabulary, "An XPath expression, such as //title");
    this.xpath = new Editor(byId("xpath", HTMLElement), "XPath", support);
    this.bindings = new Bindings(this);
    this.schemaChoice = new SchemaChoice(this);
    this.columns = new Columns(this);
    this.edits = new Edits(this, vocabulary);

    for (const editor of [this.json, this.xpath]) {
      editor.onChange = () => {
        this.entered(editor.doc.length);
      };
    }
    this.documents.onOverwrite = this.bindings.forgetDocument.bind(this.bindings);
    this.documents.onOpen = () => {
      if (this.#takesAllFiles) onOpen();
      else this.choose(this.#tab);
    };
    this.schemas.onOpen = onOpen;
    this.other.onOpen = () => {
      this.choose(this.#tab);
    };
    this.schemas.onRename = (from, to) => {
      if (this.schemaChoice.main === from) this.schemaChoice.main = to;
    };
    byId("workspace", HTMLElement).oninput = ({ target }) => {
      if (target instanceof Element && target.matches("[name], #all-files")) this.choose(this.#tab);
    };
    listenToTabs(this.choose.bind(this));
    addEventListener("beforeunload", (event) => {
      if (this.hasWork) event.preventDefault();
    });
  }

  get tab(): Tab {
    return this.#tab;
  }

  /** A pointer leads into a JSON value, even on the way from XML. */
  get takesJson(): boolean {
    const { direction, pointer } = readOptions("convert");
    return this.#tab === "convert" && (direction === "json_to_xml" || pointer !== "");
  }

  get contents(): Contents {
    return (this.#contents ??= {
      documents: this.documents.files,
      schemas: this.schemas.files,
      other: [this.other.openFile],
      scope: this.#scope.map(({ name }) => name),
    });
  }

  /** Grows with each edit of a text that an opened file could replace. */
  get textRevision(): number {
    const editors = [this.documents.editor, this.schemas.editor, this.other.editor, this.json];
    return editors.reduce((total, { edits }) => total + edits, 0);
  }

  get #takesAllFiles(): boolean {
    return this.#allFiles.checked && TABS_FOR_MANY_FILES.includes(this.#tab);
  }

  get #scope() {
    return this.#takesAllFiles ? this.documents.files : [this.documents.openFile];
  }

  readonly entered = (length = 0): void => {
    this.hasWork = true;
    this.#changed(length);
  };

  readonly replace = (label: string, change: () => void, announce = false): void => {
    const hadWork = this.hasWork;
    this.#history.record(label);
    change();
    this.choose(this.#tab);
    if (announce && hadWork) confirmDone(`${label}.`, { label: "Undo", run: this.#history.undo });
  };

  /** Shows the parts of the page that this tab needs, and no others. */
  choose(tab: Tab): void {
    this.#tab = tab;
    markTab(tab);
    const wanted = [
      tab,
      readOptions("convert").direction,
      this.takesJson ? "json" : "documents",
      TABS_FOR_MANY_FILES.includes(tab) ? "many-files" : "one-file",
      TABS_WITH_BINDINGS.includes(tab) && "bindings",
    ];
    for (const part of document.querySelectorAll<HTMLElement>("[data-for], [data-except]")) {
      const { for: purposes = tab, except } = part.dataset;
      part.hidden = except === tab || !purposes.split(" ").some((each) => wanted.includes(each));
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

  /** Makes an output the input. A conversion turns round. */
  reuse(text: string): void {
    const change = () => {
      if (this.#tab === "convert") {
        const toJson = readOptions("convert").direction === "xml_to_json";
        // The output names its own root.
        writeOptions({ direction: toJson ? "json_to_xml" : "xml_to_json", root_name: "" });
      }
      if (this.takesJson) this.json.replace(text);
      else this.documents.rewrite([{ name: this.documents.openFile.name, text }]);
    };
    this.replace("Made the output the input", change, true);
  }

  /** The call, or else what the user must enter first. */
  call(): Call | string {
    const tab = this.#tab;
    const call = (own = {}): Call => ({ tab, arguments: { ...own, ...optionArguments() } });
    if (this.takesJson) {
      return this.json.doc.length ? call({ value: this.json.text }) : "Enter a JSON value.";
    }
    if (this.documents.isBlank) return "Paste a document, open a file or pick an example.";
    const [xpath, namespaces] = [this.xpath.text, this.bindings.value];
    switch (tab) {
      case "query":
        if (!xpath.trim()) return "Type an expression, or pick one from the cheat sheet.";
        return call({ xpath, namespaces });
      case "table":
        if (!xpath.trim()) return "Type an expression for the rows, such as //entry.";
        return call({ xpath, namespaces, columns: this.columns.value, sort: this.columns.sort });
      case "validate":
        return call({ main: this.schemaChoice.main, phase: this.schemaChoice.phase });
      case "edit":
        if (!this.edits.value.length)
          return "Enter an edit. Its patch is shown before it is applied.";
        return call({ edits: this.edits.value, namespaces });
      case "compare":
        return this.other.isBlank ? "Paste or open the other document." : call({ namespaces });
      default:
        return call();
    }
  }

  /** Only what the tab works on, so that a link gives away nothing that its maker cannot see. */
  save(): State {
    const tab = this.#tab;
    const state: State = { tab, options: readOptions(tab) };
    if (this.takesJson) state.json = this.json.text;
    else Object.assign(state, this.#documentsToShare());
    if (TABS_WITH_BINDINGS.includes(tab) && this.bindings.isSettled) {
      state.namespaces = this.bindings.value;
    }
    if (tab === "query" || tab === "table") state.xpath = this.xpath.text;
    if (tab === "table") [state.columns, state.sort] = [this.columns.value, this.columns.sort];
    if (tab === "edit") state.edits = this.edits.value;
    if (tab === "compare") state.other = [toSourceFile(this.other.openFile)];
    if (tab === "validate") {
      state.schemas = this.schemas.sources;
      [state.main, state.phase] = [this.schemaChoice.main, this.schemaChoice.phase];
    }
    return state;
  }

  load(state: State): void {
    this.documents.set(state.documents ?? [], state.alone);
    this.schemas.set(state.schemas ?? [], state.main);
    this.other.set(state.other ?? []);
    this.json.reset(state.json ?? "");
    this.xpath.reset(state.xpath ?? "");
    this.bindings.reset(state.namespaces);
    this.schemaChoice.set(state.main, state.phase);
    this.columns.set(state.columns ?? [], state.sort);
    this.edits.set(state.edits ?? []);
    this.#allFiles.checked = state.alone === undefined;
    resetOptions();
    writeOptions(state.options ?? {});
    this.choose(state.tab);
  }

  #documentsToShare(): Partial<State> {
    const scope = new Set(this.#scope);
    // Format and Convert read no other file.
    const referred = new Set(
      this.#tab === "format" || this.#tab === "convert" ? [] : this.referred,
    );
    const isReferred = ({ name }: TextFile) => referred.has(name);
    const documents = this.documents.files.filter((file) => scope.has(file) || isReferred(file));
    const schemas = this.schemas.files.filter(isReferred);
    return {
      documents: documents.map(toSourceFile),
      alone: documents.length > scope.size ? this.documents.openFile.name : undefined,
      schemas: schemas.length ? schemas.map(toSourceFile) : undefined,
    };
  }

  #changed(typedLength: number): void {
    this.#contents = undefined;
    this.#listeners.onChange(typedLength);
  }

  #checkpoint(): Restore {
    const { documents, schemas, other, bindings, schemaChoice, columns, edits } = this;
    const parts = [documents, schemas, other, bindings, schemaChoice, columns, edits];
    const restores = [
      ...parts.map((part) => part.checkpoint()),
      ...[this.json, this.xpath].map(({ view }) => view.setState.bind(view, view.state)),
    ];
    const [tab, options, allFiles] = [this.#tab, readOptions(), this.#allFiles.checked];
    return () => {
      for (const restore of restores) restore();
      this.#allFiles.checked = allFiles;
      writeOptions(options);
      this.choose(tab);
    };
  }
}
