/** Colours and completion for the expression. The names and functions come from the engine. */

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { bracketMatching, StreamLanguage, syntaxTree } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { keymap, placeholder } from "@codemirror/view";
import type { Names, ReplyOf } from "../engine/protocol.ts";

export type Vocabulary = () => Promise<[Names | null, ReplyOf<"keywords">]>;

const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{N}_.\-]|:(?!:))*`;
const NAME_BEING_TYPED = new RegExp(`(?:${NAME})?$`, "u");
const ONE_NAME = new RegExp(`^(?:${NAME})?$`, "u");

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

export function xpathSupport(vocabulary: Vocabulary): Extension {
  return [
    colouring,
    bracketMatching(),
    placeholder("An XPath expression, such as //title"),
    autocompletion({ override: [(context) => complete(context, vocabulary)], icons: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    // Results need no Enter, so it adds no line. Shift-Enter does.
    Prec.high(keymap.of([{ key: "Enter", run: () => true }])),
  ];
}

async function complete(context: CompletionContext, vocabulary: Vocabulary) {
  if (syntaxTree(context.state).resolveInner(context.pos, -1).name === "string") return null;
  const typed = context.matchBefore(NAME_BEING_TYPED)?.text ?? "";
  const from = context.pos - typed.length;
  const before = context.state.sliceDoc(0, from);
  if (!typed && !context.explicit && !/(?:[/@[]|::)$/.test(before)) return null;

  const [names, { functions, axes }] = await vocabulary();
  const offer = (options: Completion[]) => ({ from, options, validFor: ONE_NAME });
  const named = (labels: string[] = [], detail: string) =>
    labels.map((label) => ({ label, detail, boost: 20 }));
  if (/(?:@|attribute::)$/.test(before)) return offer(named(names?.attributes, "attribute"));
  const elements = named(names?.elements, "element");
  if (before.endsWith("::")) return offer(elements);
  return offer([
    ...elements,
    ...axes.map((axis) => ({ label: `${axis}::`, detail: "axis" })),
    ...Object.entries(functions).map(([label, detail]) =>
      snippetCompletion(detail.startsWith("()") ? `${label}()` : `${label}(\${})`, {
        label,
        detail,
      }),
    ),
  ]);
}
