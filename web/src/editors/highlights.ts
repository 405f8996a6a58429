import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Span } from "../engine/protocol.ts";

const setSpans = StateEffect.define<Span[]>();
const match = Decoration.mark({ class: "match" });

/** The matches in the source. They follow edits until new ones arrive. */
export const highlights = StateField.define({
  create: () => Decoration.none,
  update(shown, { effects, changes }) {
    const spans = effects.find((effect) => effect.is(setSpans))?.value;
    if (!spans) return shown.map(changes);
    const ranges = spans.flatMap(({ from, to }) => (from < to ? match.range(from, to) : []));
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function highlight(view: EditorView, spans: Span[]): void {
  view.dispatch({ effects: setSpans.of(spans) });
}
