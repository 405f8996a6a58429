import { byId } from "../dom.ts";
import type { Workspace } from "../inputs/workspace.ts";
import type { State } from "../state.ts";
import type { IncomingFile } from "../text-file.ts";

const TEXTS = import.meta.glob<string>("./*.{xml,xsd,sch,dtd,json,xsl}", {
  query: "?raw",
  import: "default",
  eager: true,
});

function files(...names: string[]): IncomingFile[] {
  return names.map((name) => ({ name, text: TEXTS[`./${name}`] ?? "", isExample: true }));
}

/** Under a plain name, since people paste their own text over it. */
function lone(example: string, name = "document.xml"): IncomingFile[] {
  return files(example).map((file) => ({ ...file, name }));
}

const FIRST: State = {
  tab: "query",
  documents: lone("feed.xml"),
  xpath: "//entry[category/@term = 'tides']/title",
};

const EXAMPLES: Record<string, State> = {
  "Atom feed": FIRST,
  "SOAP response": {
    tab: "query",
    documents: lone("soap.xml"),
    xpath: "/soap:Envelope/soap:Body//track:Scan[last()]/track:Place",
  },
  "Build file": {
    tab: "query",
    documents: lone("build.xml"),
    xpath: "//dependency[not(scope = 'test')] ! concat(artifactId, ' ', version)",
  },
  "Test reports as a table": {
    tab: "table",
    documents: files("charts-report.xml", "tides-report.xml"),
    xpath: "//testcase",
    columns: [
      { name: "test", xpath: "@name" },
      { name: "seconds", xpath: "@time" },
    ],
    sort: { column: "seconds", descending: true },
  },
  "Invoice with schema": {
    tab: "validate",
    documents: lone("invoice.xml"),
    xpath: "sum(//line/amount)",
    schemas: files("invoice.xsd", "money.xsd"),
  },
  "Invoice with rules": {
    tab: "validate",
    documents: lone("invoice-with-total.xml"),
    xpath: "sum(//line/amount)",
    schemas: files("invoice.sch", "invoice.xsd", "money.xsd"),
  },
  "Logbook with a DTD": {
    tab: "validate",
    documents: lone("logbook.xml"),
    xpath: "//watch",
    schemas: files("logbook.dtd"),
  },
  "Edit a version": {
    tab: "edit",
    documents: lone("build.xml"),
    xpath: "//version",
    edits: [
      { xpath: "//dependency[artifactId = 'harmonics']/version", action: "set", value: "1.9.0" },
    ],
  },
  "Compare two builds": {
    tab: "compare",
    documents: lone("build.xml"),
    other: lone("build-next.xml", "other.xml"),
    xpath: "//version",
  },
  "Feed as a web page": {
    tab: "xslt",
    documents: lone("feed.xml"),
    stylesheets: files("feed.xsl"),
    xpath: "//entry/title",
  },
  "XML inside JSON": {
    tab: "convert",
    json: TEXTS["./envelope.json"],
    options: { pointer: "/body" },
  },
};

/** Fills the menu. Returns what loads the first example. */
export function connectExamples(workspace: Workspace): () => void {
  const menu = byId("examples", HTMLSelectElement);
  menu.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
  menu.onchange = () => {
    const [name, example] = [menu.value, EXAMPLES[menu.value]];
    const label = `Opened the example “${name}”`;
    if (example) workspace.replace(label, workspace.load.bind(workspace, example), true);
    menu.value = "";
  };
  // On a closed menu these keys would pick an example unseen.
  menu.onkeydown = (event) => {
    const picks = /^(?:Arrow.*|Page.*|Home|End|\S)$/.test(event.key);
    if (!picks || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if ("showPicker" in menu) menu.showPicker();
  };
  return workspace.load.bind(workspace, FIRST);
}
