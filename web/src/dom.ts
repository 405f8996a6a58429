type Child = Node | string | false | null;

/** A new element. Strings become text nodes, so a document's text can never become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== null));
  return made;
}

export function button(className: string, onclick: () => void, ...children: Child[]) {
  return element("button", { className, onclick: () => onclick() }, ...children);
}

export function removeButton(name: string, remove: () => void) {
  return element(
    "button",
    { className: "remove", ariaLabel: name, title: name, onclick: remove },
    "×",
  );
}

/** An element of index.html. */
export function byId<Found extends HTMLElement>(id: string, kind: new () => Found): Found {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return found;
}

export function textField(ariaLabel: string, placeholder: string, value = ""): HTMLInputElement {
  const typing = { spellcheck: false, autocapitalize: "off" };
  return element("input", { ariaLabel, placeholder, value, ...typing });
}

const MOST_LISTED = 4;

/** Such as `a, b and c`. */
export function listed(names: string[]): string {
  const more = names.length > MOST_LISTED ? [`${names.length - MOST_LISTED + 1} more`] : [];
  const shown = more.length ? [...names.slice(0, MOST_LISTED - 1), ...more] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
