/** Completion in an expression. The names and functions come from the engine. */

import {
  type Completion,
  type CompletionContext,
  selectedCompletion,
  selectedCompletionIndex,
  snippetCompletion,
} from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import type { Names, ReplyOf } from "../engine/protocol.ts";

export type Vocabulary = () => Promise<[Names | null, ReplyOf<"keywords">]>;

export const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{N}_.\-]|:(?![:=]))*`;
const NAME_BEING_TYPED = new RegExp(`(?:${NAME})?$`, "u");
const ONE_NAME = new RegExp(`^(?:${NAME})?$`, "u");
const VARIABLE = new RegExp(`(?<=\\$)${NAME}`, "gu");
const TOKEN = new RegExp(String.raw`"[^"]*"?|'[^']*'?|\(:.*?(?::\)|$)|\*:|${NAME}|\S`, "gsu");
const OPERAND_END = /^(?:["'].*|[\d.)\]}])$/s;
/** Keywords that are followed by another keyword or by a type. */
const NO_OPERAND_AFTER = new Set(
  "instance of cast castable treat as order group stable ascending descending empty greatest least allowing".split(
    " ",
  ),
);

export async function complete(context: CompletionContext, vocabulary: Vocabulary) {
  const { state, pos, explicit } = context;
  const typed = context.matchBefore(NAME_BEING_TYPED)?.text ?? "";
  const from = pos - typed.length;
  const before = state.sliceDoc(0, from);
  const after = state.sliceDoc(pos);
  const offer = (options: Completion[]) => ({ from, options, validFor: ONE_NAME });
  const named = (labels: Iterable<string> = [], detail: string) =>
    [...new Set(labels)].map((label) => ({ label, detail, boost: 20 }));

  // Enter accepts an offer, so none is made where it could spoil what is already right.
  if (!expectsOperand(before) || /^[\p{L}\p{N}_.:(*@-]/u.test(after) || /\?\s*$/.test(before)) {
    return null;
  }
  if (!typed && !explicit && !/(?:.\/|[@[]|::|\*:)$/.test(before)) return null;
  if (before.endsWith("$")) return offer(named(before.match(VARIABLE) ?? [], "variable"));

  const [names, { functions, axes }] = await vocabulary();
  const ofAttribute = /(?:@|attribute::)(?:\*:)?$/.test(before);
  const spelled = (ofAttribute ? names?.attributes : names?.elements) ?? [];
  const nodes = named(
    before.endsWith("*:") ? spelled.map((name) => name.replace(/.*:/, "")) : spelled,
    ofAttribute ? "attribute" : "element",
  );
  if (ofAttribute || /[:*]:$/.test(before)) return offer(nodes);
  return offer([
    ...nodes,
    ...axes.map((axis) => ({ label: `${axis}::`, detail: "axis" })),
    ...Object.entries(functions).map(([label, detail]) =>
      snippetCompletion(detail.startsWith("()") ? `${label}()` : `${label}(\${})`, {
        label,
        detail,
      }),
    ),
  ]);
}

/**
 * Whether Enter takes the offer: the user has moved to it, or it goes on from what was typed. A name
 * that the document lacks is a fair question, so after a slash it never turns into a function.
 */
export function isOfferMeant(state: EditorState): boolean {
  const offer = selectedCompletion(state);
  if (!offer || selectedCompletionIndex(state)) return Boolean(offer);
  const before = state.sliceDoc(0, state.selection.main.head);
  const typed = NAME_BEING_TYPED.exec(before)?.[0] ?? "";
  const isStep = before.at(-typed.length - 1) === "/";
  const goesOn = [offer.label, offer.label.replace(/.*:(?!:|$)/, "")].some((name) =>
    name.startsWith(typed),
  );
  return goesOn && (!isStep || offer.detail === "element");
}

/** False inside a string or a comment, and where a name would be a keyword such as `return`. */
function expectsOperand(before: string): boolean {
  let expects = true;
  for (const token of before.match(TOKEN) ?? []) {
    if (token.startsWith("(:")) expects &&= token.endsWith(":)");
    else if (token === "*") expects = !expects;
    else if (ONE_NAME.test(token)) expects = !expects && !NO_OPERAND_AFTER.has(token);
    else expects = !OPERAND_END.test(token);
  }
  return expects;
}
