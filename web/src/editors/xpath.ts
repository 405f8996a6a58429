/** The editor of an expression: its colours and keys. */

import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { bracketMatching, StreamLanguage } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { keymap, placeholder } from "@codemirror/view";
import { complete, NAME, type Vocabulary } from "./completion.ts";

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
    autocompletion({ override: [(context) => complete(context, vocabulary)], icons: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    // Results need no Enter, so it adds no line. Shift-Enter does.
    Prec.high(keymap.of([{ key: "Enter", run: () => true }])),
  ];
}
