/** Results that come as a numbered list, a page at a time. */

import { button, element } from "../dom.ts";
import type { Change, Entry, Finding, Match, Page, Place } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";

const LONGEST_VALUE = 2000;

export function entryList<Item extends Entry & { otherPlace?: Place | null }>(
  { offset }: Page,
  items: Item[],
  content: (item: Item) => HTMLElement,
  { reveal }: Actions,
): HTMLElement[] {
  const entry = (item: Item) => {
    const places = [item.otherPlace, item.place].flatMap((place) => place ?? []);
    const parts = [content(item), element("span", { className: "where" }, item.where)];
    const revealAll = () => {
      for (const place of places) reveal(place);
    };
    return places.length
      ? button("entry", revealAll, ...parts)
      : element("div", { className: "entry" }, ...parts);
  };
  // The list scrolls, so the keyboard must reach it even when it has no button.
  const tabIndex = items.some(({ place }) => place) ? -1 : 0;
  const list = element("ol", { className: "entries", start: offset + 1, tabIndex });
  list.style.counterReset = `entry ${offset}`;
  list.append(...items.map((item) => element("li", {}, entry(item))));
  return items.length ? [list] : [];
}

export function matchEntry({ value }: Match): HTMLElement {
  return element("span", { className: "value" }, ...clipped(value));
}

export function findingEntry({ severity, id, path, message }: Finding): HTMLElement {
  const heading = [badge(severity), id && element("strong", {}, id), element("code", {}, path)];
  return described(heading, message);
}

export function changeEntry(change: Change): HTMLElement {
  const side = (tag: "del" | "ins", text: string | null) =>
    text !== null && element(tag, {}, ...clipped(text));
  const heading = [badge(change.kind), element("code", {}, change.path)];
  return described(heading, side("del", change.old), side("ins", change.new));
}

export function pager({ count, offset, nextOffset }: Page, actions: Actions): HTMLElement[] {
  if (!offset && nextOffset === null) return [];
  const turn = (id: string, label: string, onclick: (() => void) | null) =>
    element("button", { id, className: "small", onclick, disabled: !onclick }, label);
  const [first, last, all] = [offset + 1, nextOffset ?? count, count].map((number) =>
    number.toLocaleString("en"),
  );
  const next = nextOffset === null ? null : actions.turnPage.bind(null, nextOffset);
  return [
    element(
      "nav",
      { className: "bar foot", ariaLabel: "Pages" },
      turn("previous-page", "Previous", actions.turnBack ?? null),
      element("span", { className: "quiet" }, `${first}–${last} of ${all}`),
      turn("next-page", "Next", next),
    ),
  ];
}

export function clipped(value: string): (string | HTMLElement)[] {
  if (value.length <= LONGEST_VALUE) return [value];
  return [value.slice(0, LONGEST_VALUE), element("em", {}, " … Copy or download for the rest.")];
}

function badge(kind: string): HTMLElement {
  return element("span", { className: `badge ${kind}` }, kind);
}

type Part = HTMLElement | string | false | null;

function described(heading: Part[], ...description: Part[]): HTMLElement {
  const title = element("span", { className: "heading" }, ...heading);
  return element("span", { className: "described" }, title, ...description);
}
