/** Backgrounds in the source: the results, and the one that was chosen last. */

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Span } from "../engine/protocol.ts";

/** Each span takes its `kind` as a class. The spans follow edits until new ones are set. */
function layer() {
  const set = StateEffect.define<(Span & { kind: string })[]>();
  const extension = StateField.define({
    create: () => Decoration.none,
    update(shown, { effects, changes }) {
      const spans = effects.find((effect) => effect.is(set))?.value;
      if (!spans) return shown.map(changes);
      const ranges = spans.flatMap(({ from, to, kind }) =>
        from < to ? Decoration.mark({ class: kind }).range(from, to) : [],
      );
      return Decoration.set(ranges, true);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { set, extension };
}

export const results = layer();
export const chosen = layer();
