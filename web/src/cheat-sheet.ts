import { button, byId, element } from "./dom.ts";
import type { Sample } from "./engine/protocol.ts";

/** Stands in until a document has given its own names. */
const ANY: Sample = { record: "*", field: "*", attribute: "*" };

function cheats({ record, field, attribute }: Sample): Record<string, [string, string][]> {
  return {
    Paths: [
      [`//${record}`, "At any depth"],
      ["/*/*", "The root's children"],
      [`//${record}/${field}`, "A child"],
      [`//${record}/@${attribute}`, "An attribute"],
      [`//${field}/text()`, "Text nodes"],
      ["//comment()", "Comments"],
    ],
    Filters: [
      [`(//${record})[1]`, "The first of all"],
      [`//${record}[last()]`, "The last in each parent"],
      [`//${record}[@${attribute}]`, "With an attribute"],
      [`//${field}[contains(., 'a')]`, "By its text"],
      ["//*[not(*)]", "With no child elements"],
      [
        `//*[local-name() = '${field.replace(/.*:/, "").replace("*", "name")}']`,
        "In any namespace",
      ],
    ],
    Axes: [
      [`//${field}/..`, "The parent"],
      [`(//${field})[1]/ancestor::*`, "All the way up"],
      [`//${field}/following-sibling::*[1]`, "The next sibling"],
      ["/*/namespace::*", "Namespaces in scope"],
    ],
    Functions: [
      [`count(//${record})`, "How many"],
      ["sum(//*[not(*)][number() = number()])", "Add up the numbers"],
      [`normalize-space((//${field})[1])`, "Trim white space"],
      ["name(/*)", "The root's name"],
    ],
    "XPath 3.1": [
      ["distinct-values(//*/name())", "Without repeats"],
      [`string-join(//${field}, ', ')`, "Join"],
      [`//${field}[matches(., '^[A-Z]')]`, "A regular expression"],
      [`sort(//${field} ! string())`, "Sort"],
      [`for $each in //${record} return count($each/*)`, "A loop"],
      [`map { 'count': count(//${record}) }`, "Build JSON"],
      [
        `for $e in //* group by $name := name($e) return map { 'name': $name, 'count': count($e) }`,
        "Group",
      ],
    ],
    XQuery: [
      [`<all>{ //${record} }</all>`, "Build a document"],
      [`for $each at $n in //${record} return <row n="{ $n }">{ $each/${field} }</row>`, "Reshape"],
    ],
  };
}

/** Expressions written with the document's own names, so that each runs as it stands. */
export class CheatSheet {
  readonly #query: (xpath: string) => void;
  #shown = "";

  constructor(query: (xpath: string) => void) {
    this.#query = query;
    byId("cheat-sheet", HTMLDetailsElement).open = matchMedia("(height >= 700px)").matches;
    this.show();
  }

  show(sample = ANY): void {
    if (JSON.stringify(sample) === this.#shown) return;
    this.#shown = JSON.stringify(sample);
    const parts = Object.entries(cheats(sample)).flatMap(([title, entries]) => [
      element("h3", {}, title),
      ...entries.map(([xpath, meaning]) =>
        button(
          "cheat",
          this.#query.bind(null, xpath),
          element("code", {}, xpath),
          element("span", { className: "quiet" }, meaning),
        ),
      ),
    ]);
    byId("cheats", HTMLElement).replaceChildren(...parts);
  }
}
