import { byId } from "../dom.ts";
import type { Workspace } from "../inputs/workspace.ts";
import type { State } from "../state.ts";
import build from "./build.xml?raw";
import envelope from "./envelope.json?raw";
import feed from "./feed.xml?raw";
import invoice from "./invoice.xml?raw";
import invoiceSchema from "./invoice.xsd?raw";
import moneySchema from "./money.xsd?raw";
import soap from "./soap.xml?raw";

const EXAMPLES: Record<string, State> = {
  "Atom feed": {
    tool: "xml_query",
    xml: feed,
    xpath: "//entry[category/@term = 'tides']/title",
  },
  "SOAP response": {
    tool: "xml_query",
    xml: soap,
    xpath: "/soap:Envelope/soap:Body//track:Scan[last()]/track:Place",
  },
  "Build file": {
    tool: "xml_query",
    xml: build,
    xpath: "//dependency[not(scope = 'test')] ! concat(artifactId, ' ', version)",
  },
  "Invoice with schema": {
    tool: "xml_validate",
    xml: invoice,
    xpath: "sum(//line/amount)",
    schemas: [
      { name: "invoice.xsd", text: invoiceSchema },
      { name: "money.xsd", text: moneySchema },
    ],
  },
  "XML inside JSON": {
    tool: "xml_transform",
    json: envelope,
    options: { pointer: "/body" },
  },
};

/** Fills the menu. Returns what loads the first example. */
export function connectExamples(workspace: Workspace): () => void {
  const menu = byId("examples", HTMLSelectElement);
  const load = (name: string) => {
    const example = EXAMPLES[name];
    if (example) workspace.load(example, `Example: ${name}`);
  };
  menu.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
  menu.onchange = () => {
    load(menu.value);
    menu.value = "";
  };
  return load.bind(null, "Atom feed");
}
