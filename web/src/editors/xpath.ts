/** The editor of an expression: its colours and keys. */

import { acceptCompletion, autocompletion, closeCompletion } from "@codemirror/autocomplete";
import { insertNewlineAndIndent } from "@codemirror/commands";
import { bracketMatching, StreamLanguage } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap, placeholder } from "@codemirror/view";
import { complete, isOfferMeant, NAME, type Vocabulary } from "./completion.ts";

const TOKENS: [RegExp, string][] = [
  [/^(?:"[^"]*"?|'[^']*'?)/, "string"],
  [/^\d+(?:\.\d*)?/, "number"],
  [new RegExp(`^@(?:${NAME}|\\*)?`, "u"), "attributeName"],
  [new RegExp(`^${NAME}(?=\\()`, "u"), "variableName.function"],
  [new RegExp(`^(?:\\$${NAME}|${NAME}::)`, "u"), "keyword"],
  [new RegExp(`^${NAME}`, "u"), "tagName"],
];

const colouring = StreamLanguage.define({
  token(stream) {
    const token = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!token) stream.next();
    return token?.[1] ?? "operator";
  },
});

export function xpathSupport(vocabulary: Vocabulary, example: string): Extension {
  return [
    colouring,
    bracketMatching(),
    placeholder(example),
    Prec.highest(keymap.of([{ key: "Enter", run: onEnter }])),
    autocompletion({ override: [(context) => complete(context, vocabulary)], icons: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
  ];
}

/** Results need no Enter, so it adds a line only where there are several. Shift-Enter always does. */
function onEnter(view: EditorView): boolean {
  if (isOfferMeant(view.state) && acceptCompletion(view)) return true;
  closeCompletion(view);
  return view.state.doc.lines === 1 || insertNewlineAndIndent(view);
}
