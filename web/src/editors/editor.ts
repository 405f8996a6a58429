import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { foldGutter, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Problem, Span } from "../engine/protocol.ts";

const colours = HighlightStyle.define([
  { tag: [tags.tagName, tags.propertyName], color: "var(--syntax-name)" },
  { tag: [tags.attributeName, tags.function(tags.variableName)], color: "var(--syntax-attribute)" },
  { tag: [tags.attributeValue, tags.string], color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.keyword, tags.character], color: "var(--syntax-keyword)" },
  { tag: [tags.comment, tags.meta, tags.angleBracket, tags.operator], color: "var(--quiet)" },
]);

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
  onChange?: () => void;

  constructor(parent: HTMLElement, accessibleName: string, extensions: Extension) {
    this.#extensions = [
      extensions,
      history(),
      highlightSpecialChars(),
      syntaxHighlighting(colours),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": accessibleName, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (docChanged) this.onChange?.();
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

  /** An edit, so it can be undone. */
  replace(text: string, cursor = 0): void {
    this.view.dispatch({
      changes: { from: 0, to: this.doc.length, insert: text },
      selection: { anchor: cursor },
      scrollIntoView: true,
    });
  }

  /** Another text altogether, with no history. It does not count as a change. */
  reset(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  underline(problems: Problem[]): void {
    const diagnostics = problems.map((problem) => ({ ...problem, severity: "error" as const }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  reveal({ from, to }: Span): void {
    this.view.dispatch({
      selection: { anchor: to, head: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    this.view.focus();
    this.view.dom.scrollIntoView({ block: "nearest" });
  }
}
