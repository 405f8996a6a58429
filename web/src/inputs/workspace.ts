/** Everything that the user has entered, and the tool call that it amounts to. */

import { jsonLanguage } from "@codemirror/lang-json";
import { xmlLanguage } from "@codemirror/lang-xml";
import { EditorView, placeholder } from "@codemirror/view";
import { byId } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import { highlights } from "../editors/highlights.ts";
import { type Vocabulary, xpathSupport } from "../editors/xpath.ts";
import type { Call, Tool } from "../engine/protocol.ts";
import type { State } from "../state.ts";
import { Bindings } from "./bindings.ts";
import { optionArguments, readOptions, resetOptions, writeOptions } from "./options.ts";
import { Schemas } from "./schemas.ts";
import { listenToTabs, markTab } from "./tabs.ts";

interface Listeners {
  /** `typedLength` is the length of the text being typed in, or 0 for any other change. */
  onChange: (typedLength: number) => void;
  onCursor: () => void;
  vocabulary: Vocabulary;
}

export class Workspace {
  readonly document: Editor;
  readonly json: Editor;
  readonly xpath: Editor;
  readonly bindings: Bindings;
  readonly schemas: Schemas;
  readonly #onChange: Listeners["onChange"];
  readonly #fileName = byId("file-name", HTMLElement);
  #tool: Tool = "xml_query";

  constructor({ onChange, onCursor, vocabulary }: Listeners) {
    this.#onChange = onChange;
    const changed = () => {
      this.choose(this.#tool);
    };
    this.document = new Editor(byId("document", HTMLElement), "XML document", [
      multiline,
      xmlLanguage,
      highlights,
      placeholder("Paste XML, or drop a file here"),
      EditorView.updateListener.of(({ selectionSet, docChanged }) => {
        if (docChanged) this.#fileName.textContent = "";
        else if (selectionSet) onCursor();
      }),
    ]);
    this.json = new Editor(byId("json", HTMLElement), "JSON value", [
      multiline,
      jsonLanguage,
      placeholder("Paste JSON, or drop a file here"),
    ]);
    this.xpath = new Editor(byId("xpath", HTMLElement), "XPath", xpathSupport(vocabulary));
    for (const editor of [this.document, this.json, this.xpath]) {
      editor.onChange = () => {
        onChange(editor.doc.length);
      };
    }
    this.bindings = new Bindings(changed);
    this.schemas = new Schemas(changed);
    byId("options", HTMLElement).oninput = ({ target }) => {
      if (target instanceof HTMLElement && target.closest("label")) changed();
    };
    listenToTabs(this.choose.bind(this));
  }

  get tool(): Tool {
    return this.#tool;
  }

  /** A pointer leads into a JSON value, even on the way from XML. */
  get takesJson(): boolean {
    const { direction, pointer } = readOptions("xml_transform");
    return this.#tool === "xml_transform" && (direction === "json_to_xml" || pointer !== "");
  }

  /** Shows the parts of the page that this tool needs, and no others. */
  choose(tool: Tool): void {
    this.#tool = tool;
    markTab(tool);
    const { direction } = readOptions("xml_transform");
    const wanted = [tool, direction, this.takesJson ? "json" : "document"];
    for (const part of document.querySelectorAll<HTMLElement>("[data-for]")) {
      part.hidden = !wanted.includes(part.dataset.for);
    }
    this.#onChange(0);
  }

  query(xpath: string): void {
    this.xpath.replace(xpath);
    this.choose("xml_query");
    this.xpath.reveal({ from: this.xpath.doc.length, to: this.xpath.doc.length });
  }

  openDocument(name: string, text: string): void {
    this.bindings.reset();
    this.document.replace(text);
    this.#fileName.textContent = name;
  }

  /** Makes an output the input. A conversion turns round. */
  reuse(text: string): void {
    if (this.#tool === "xml_transform") {
      const toJson = readOptions("xml_transform").direction === "xml_to_json";
      // The output names its own root.
      writeOptions({ direction: toJson ? "json_to_xml" : "xml_to_json", root_name: "" });
    }
    (this.takesJson ? this.json : this.document).replace(text);
    this.choose(this.#tool);
  }

  /** The call, or else what the user must enter first. */
  call(): Call | string {
    const tool = this.#tool;
    const call = (own = {}): Call => ({ tool, arguments: { ...own, ...optionArguments() } });
    if (this.takesJson) {
      return this.json.doc.length ? call({ value: this.json.text }) : "Enter a JSON value.";
    }
    if (!this.document.doc.length) return "Paste a document, open a file or pick an example.";
    if (tool === "xml_query") {
      const xpath = this.xpath.text;
      if (!xpath.trim()) return "Type an expression, or pick one from the cheat sheet.";
      return call({ xpath, namespaces: this.bindings.value });
    }
    if (tool === "xml_validate") {
      const [main, ...others] = this.schemas.files;
      if (!main) return "Paste a schema, or drop its .xsd files on the page.";
      const schemas = Object.fromEntries(others.map(({ name, text }) => [name, text]));
      return call({ xsd: main.text, schemas });
    }
    return call();
  }

  /** Only what is on show, so that a link gives away nothing that its maker cannot see. */
  save(): State {
    const tool = this.#tool;
    const state: State = { tool, options: readOptions(tool) };
    if (this.takesJson) state.json = this.json.text;
    else state.xml = this.document.text;
    if (tool === "xml_validate") state.schemas = this.schemas.files;
    if (tool === "xml_query") {
      state.xpath = this.xpath.text;
      if (this.bindings.isSettled) state.namespaces = this.bindings.value;
    }
    return state;
  }

  load(state: State, name = ""): void {
    this.openDocument(name, state.xml ?? "");
    this.json.replace(state.json ?? "");
    this.xpath.replace(state.xpath ?? "");
    this.bindings.reset(state.namespaces);
    this.schemas.set(state.schemas ?? []);
    resetOptions();
    writeOptions(state.options ?? {});
    this.choose(state.tool);
  }
}
