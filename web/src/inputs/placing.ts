/** Where files go when they are opened, and which of the earlier ones make way. */

import { listed } from "../dom.ts";
import type { OpenedFile, Tab } from "../engine/protocol.ts";
import { baseName, extensionOf, isUsers, type TextFile } from "../text-file.ts";
import { readOptions, writeOptions } from "./options.ts";
import type { Workspace } from "./workspace.ts";

const TABS_WITH_MODULES: Tab[] = ["validate", "schema", "xslt"];
/** A folder with more stylesheets than this, and little else, is a library such as docbook-xsl. */
const FEWEST_IN_A_LIBRARY = 10;

export type Destination = (files: OpenedFile[], workspace: Workspace) => void;

export const byKind: Destination = (files, workspace) => {
  const [first] = files;
  if (first && files.length === 1 && extensionOf(first.name) === ".json") {
    if (!readOptions().pointer) writeOptions({ direction: "json_to_xml" });
    workspace.json.replace(first.text);
    workspace.choose("convert");
  } else if (areMeantAsDocuments(files, workspace)) {
    asDocuments(files, workspace);
    // The documents that it is for may come next, and take its place.
    if (first?.role === "schemas" && files.length === 1) toSchemas(files, workspace);
    if (first?.role === "stylesheets" && files.length === 1) openStylesheets(files, workspace);
  } else byRole(withLibraries(files), workspace);
};

export const toDocuments: Destination = (files, { documents }) => {
  documents.add(files);
};

export const toSchemas: Destination = (files, { schemas }) => {
  schemas.list(schemas.files.filter((file) => !file.isExample || isUsers(file)));
  schemas.add(files);
};

export const toStylesheets: Destination = (files, { stylesheets }) => {
  stylesheets.add(files);
};

export const toOther: Destination = (files, { other }) => {
  other.replaceAll(files, mainPart(files));
};

/** A schema or a stylesheet is XML too, to query, edit or compare. */
function areMeantAsDocuments(files: OpenedFile[], { tab, documents }: Workspace): boolean {
  if (TABS_WITH_MODULES.includes(tab) || !files.every(({ root }) => root)) return false;
  if (tab === "query" && documents.files.some(isUsers)) return false;
  return files.length === 1 || (files.length === 2 && tab === "compare");
}

function byRole(files: OpenedFile[], workspace: Workspace): void {
  const { documents, schemas, stylesheets } = Object.groupBy(files, ({ role }) => role);
  const cameWith = documents?.[0]?.root;
  if (documents) asDocuments(documents, workspace);
  if (schemas) {
    if (cameWith !== undefined) closeEarlierSchemas(schemas, cameWith, workspace);
    toSchemas(
      schemas.map((file) => ({ ...file, cameWith })),
      workspace,
    );
  }
  if (stylesheets) openStylesheets(stylesheets, workspace);

  // A folder or an archive may hold schemas and stylesheets by the way.
  const areMeant = (modules?: OpenedFile[]) =>
    modules && (!documents || files.some((file) => file.isLoose) || documents.length === 1);
  const isNamed = stylesheets && documents?.some(({ text }) => text.includes("<?xml-stylesheet"));
  if (areMeant(schemas) && !isNamed && !(stylesheets && workspace.tab === "xslt")) {
    if (workspace.subject !== "schemas" || documents) workspace.choose("validate");
  } else if (areMeant(stylesheets)) workspace.choose("xslt");

  const [first] = files;
  if (first?.root && !documents && files.length === 1) {
    const open = asDocuments.bind(null, files, workspace);
    const run = workspace.replace.bind(null, `Opened ${first.name} as the document`, open, true);
    workspace.offer({ label: "Open as the document", run });
  }
}

function asDocuments(files: OpenedFile[], workspace: Workspace): void {
  if (workspace.subject === "json") writeOptions({ direction: "xml_to_json", pointer: "" });
  if (workspace.subject === "schemas") workspace.choose("validate");
  const isPair = workspace.tab === "compare" && files.length === 2;
  if (isPair) toOther(files.slice(1), workspace);
  workspace.documents.replaceAll(isPair ? files.slice(0, 1) : files, mainPart(files));
}

/** What an office file's reader sees, which is seldom its first member. */
function mainPart(files: OpenedFile[]): string | undefined {
  const main = /!\/(?:word\/document|xl\/workbook|ppt\/slides\/slide1|content)\.xml$|!\/.*\.opf$/;
  return files.find(({ name }) => main.test(name))?.name;
}

/**
 * Documents have come with their schemas. Those that came with the earlier documents go, unless
 * the documents are of the same kind and nothing takes their place. The user's own always stay.
 */
function closeEarlierSchemas(incoming: OpenedFile[], root: string, workspace: Workspace): void {
  const { schemas } = workspace;
  const names = new Set(incoming.map(({ name }) => name));
  const extensions = new Set([...names].map(extensionOf));
  const goes = ({ name, cameWith }: TextFile) =>
    cameWith !== undefined && (![root, ""].includes(cameWith) || extensions.has(extensionOf(name)));
  const closed = schemas.files.filter(
    (file) => goes(file) && isUsers(file) && !names.has(file.name),
  );
  schemas.list(schemas.files.filter((file) => !goes(file)));
  if (!closed.length) return;
  const keep = () => {
    schemas.list([...schemas.files, ...closed.map((file) => ({ ...file, cameWith: undefined }))]);
  };
  // Rules are named first: without them a wrong document is the likeliest to pass.
  const isRules = (name: string) => Number(/\.(?:sch|xslt?)$/i.test(name));
  const what = listed(
    closed.map(({ name }) => baseName(name)).sort((a, b) => isRules(b) - isRules(a)),
  );
  workspace.tell(`Closed ${what}, which came with the earlier documents.`, keep);
}

/** Modules that the open stylesheets refer to join them. Any other stylesheet replaces them. */
function openStylesheets(files: OpenedFile[], workspace: Workspace): void {
  const { stylesheets } = workspace;
  const earlier = stylesheets.files.filter(isUsers);
  const texts = earlier.map(({ name, doc }) => `${name} ${doc.toString()}`);
  if (files.every(({ name }) => texts.some((text) => text.includes(baseName(name))))) {
    stylesheets.add(files);
    return;
  }
  const named = (pattern: RegExp) => files.find(({ name }) => pattern.test(name))?.name;
  stylesheets.replaceAll(files, named(/(?:^|\/)html\/docbook\.xsl$/) ?? named(/\.xslt?$/i));
  if (earlier.length)
    workspace.tell(`Closed ${listed(earlier.map(({ name }) => baseName(name)))}.`);
}

/** All that is in a folder of stylesheets serves them: translations, lookup tables, entities. */
function withLibraries(files: OpenedFile[]): OpenedFile[] {
  const hasLooseDocument = files.some(({ isLoose, role }) => isLoose && role === "documents");
  const nested = files.filter(({ isLoose }) => !isLoose);
  const count = nested.filter(({ role }) => role === "stylesheets").length;
  const isLibrary = hasLooseDocument
    ? count > 0
    : count >= FEWEST_IN_A_LIBRARY && 2 * count > nested.length;
  return files.map((file) =>
    isLibrary && !file.isLoose ? { ...file, role: "stylesheets" } : file,
  );
}
