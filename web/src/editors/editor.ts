import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { foldGutter, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { element } from "../dom.ts";
import type { Mark, Span } from "../engine/protocol.ts";
import { chosen, results } from "./marks.ts";

const colours = HighlightStyle.define([
  { tag: [tags.tagName, tags.propertyName], color: "var(--syntax-name)" },
  { tag: [tags.attributeName, tags.function(tags.variableName)], color: "var(--syntax-attribute)" },
  { tag: [tags.attributeValue, tags.string], color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.keyword, tags.character], color: "var(--syntax-keyword)" },
  { tag: [tags.comment, tags.meta, tags.angleBracket, tags.operator], color: "var(--quiet)" },
  { tag: tags.inserted, class: "added" },
  { tag: tags.deleted, class: "removed" },
]);

const NO_BREAK_SPACES = /[\u00a0\u2007\u202f]/;

/** A no-break space looks like a space and is none to XML or XPath, so it is shown and named. */
const invisibleCharacters = highlightSpecialChars({
  addSpecialChars: NO_BREAK_SPACES,
  render(code, description, symbol) {
    const isSpace = NO_BREAK_SPACES.test(String.fromCodePoint(code));
    const number = code.toString(16).toUpperCase().padStart(4, "0");
    const title = `${isSpace ? "No-break space" : description} (U+${number})`;
    const properties = { className: "invisible", role: "img", title, ariaLabel: title };
    return element("span", properties, isSpace ? "⍽" : symbol);
  },
});

/** What an editor of many lines adds. */
export const multiline: Extension = [
  lintGutter(),
  lineNumbers(),
  foldGutter({ openText: "▾", closedText: "▸" }),
  search({ top: true }),
  keymap.of(searchKeymap),
];

export class Editor {
  readonly view: EditorView;
  readonly #extensions: Extension;
  /** How often the text has been edited. */
  edits = 0;
  onChange?: (update: ViewUpdate) => void;

  constructor(parent: HTMLElement, accessibleName: string, extensions: Extension) {
    this.#extensions = [
      extensions,
      history(),
      invisibleCharacters,
      chosen.extension,
      results.extension,
      syntaxHighlighting(colours),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": accessibleName, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        this.edits++;
        this.onChange?.(update);
      }),
    ];
    this.view = new EditorView({ parent, extensions: this.#extensions });
  }

  get doc(): Text {
    return this.view.state.doc;
  }

  get text(): string {
    return this.doc.toString();
  }

  /** The character that the user means: a selection's first, or the one that was clicked. */
  get pointedAt(): number {
    const { from, empty, assoc } = this.view.state.selection.main;
    return empty && assoc < 0 ? Math.max(from - 1, 0) : from;
  }

  /** An edit, so Ctrl-Z reverses it. */
  replace(insert: string | Text, cursor = 0): void {
    this.view.dispatch({
      changes: { from: 0, to: this.doc.length, insert },
      selection: { anchor: cursor },
      scrollIntoView: true,
    });
  }

  /** Another text altogether, with no history. It does not count as a change. */
  reset(doc: string | Text): void {
    this.view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  mark(marks: Mark[]): void {
    const problems = marks.filter((mark) => "message" in mark);
    const diagnostics = problems.map((problem) => ({ ...problem, severity: problem.kind }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), {
      effects: [results.set.of(marks.filter((mark) => !("message" in mark))), chosen.set.of([])],
    });
  }

  /** Takes no focus and selects nothing, so that the next key cannot delete what is shown. */
  reveal({ from, to }: Span): void {
    this.view.dispatch({
      selection: { anchor: from },
      effects: [
        chosen.set.of([{ from, to, kind: "chosen" }]),
        EditorView.scrollIntoView(from, { y: "center" }),
      ],
    });
    this.view.dom.scrollIntoView({ block: "nearest" });
  }
}
