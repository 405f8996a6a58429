import { randomBytes } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import version1 from "./fixtures/links-v1.json" with { type: "json" };
import version2 from "./fixtures/links-v2.json" with { type: "json" };
import version3 from "./fixtures/links-v3.json" with { type: "json" };
import { expect, schema, test } from "./playground.ts";

const fragmentOf = (json: string, version = 1) =>
  `#v${version}.${deflateSync(json).toString("base64url")}`;

function stateIn(link: string): unknown {
  return JSON.parse(String(inflateSync(Buffer.from(link.split("#v3.")[1] ?? "", "base64url"))));
}

test("a link is made only on request, and opens the same view", async ({ app, unopened }) => {
  await app.query('<r xmlns="urn:d" xmlns:p="urn:p"><a>é😀</a></r>', "//mine:a");
  await app.button("Remove binding").first().click();
  await app.textbox("Prefix").last().fill("mine");
  await app.choose("Show", "Path");
  await expect(app.values).toHaveText(["/mine:r/mine:a"]);
  expect(app.page.url()).not.toContain("#");
  const link = await app.copy("Share");
  expect(app.page.url()).toBe(link);

  await unopened.page.goto(link);
  await expect(unopened.values).toHaveText(["/mine:r/mine:a"]);
  await expect(unopened.document).toContainText("é😀");
  await expect(unopened.textbox("Prefix")).toHaveCount(2);
  await unopened.xpath.press("1");
  await expect(unopened.page).not.toHaveURL(/#/);
});

test("a link holds nothing that is out of sight", async ({ app }) => {
  await app.choose("Examples", "Invoice with schema");
  await app.tab("Check");
  await app.paste(app.document, "<a/>");
  expect(stateIn(await app.copy("Share"))).toEqual({
    tab: "check",
    documents: [{ name: "document.xml", text: "<a/>" }],
    options: {},
  });
});

// People keep links. Add to these files, and never change what is in them.
for (const [index, stored] of [version1, version2, version3].entries()) {
  test(`stored links of version ${index + 1} still open`, async ({ app }) => {
    for (const { fragment, shows } of stored) {
      await app.follow(fragment);
      await expect(app.results).toContainText(shows);
    }
  });
}

test("a link of version 1 brings every one of its inputs", async ({ app }) => {
  const inputs = { xml: "<r xmlns='urn:a'>1</r>", xpath: "/q:r", namespaces: { q: "urn:a" } };
  const schemas = ["xs:date", "xs:int"].map((type, index) => ({
    name: `${index}.xsd`,
    text: schema(`<xs:element name="r" type="${type}"/>`, 'targetNamespace="urn:a"'),
  }));
  const options = { output: "path", xpath_version: "3.1", indent: "7" };
  const state = { tool: "xml_query", ...inputs, json: "[8]", schemas, options };
  await app.follow(fragmentOf(JSON.stringify(state)));
  await expect(app.values).toHaveText(["/q:r"]);
  await expect(app.summary).toContainText("XPath 3.1");
  await app.tab("Validate");
  await expect(app.menu("Main schema")).toHaveValue("0.xsd");
  await expect(app.menu("Open schema").locator("option")).toHaveText(["0.xsd", "1.xsd"]);
  await app.tab("Format");
  await expect(app.page.getByRole("spinbutton", { name: "Indent" })).toHaveValue("7");
  await app.tab("Convert");
  await app.choose("Direction", "JSON to XML");
  await expect(app.json).toHaveText("[8]");
});

for (const example of [
  "Test reports as a table",
  "Invoice with rules",
  "Logbook with a DTD",
  "Edit a version",
  "Compare two builds",
]) {
  test(`the inputs of "${example}" travel in a link`, async ({ app }) => {
    await app.example(example);
    const shown = await app.results.textContent();
    const link = await app.copy("Share");
    await app.example("Atom feed");
    await app.paste(app.xpath, link);
    await expect(app.results).toHaveText(shown!);
  });
}

test("a link holds the files that its document reads, and no others", async ({ app }) => {
  await app.drop({
    "book.xml": `<!DOCTYPE b SYSTEM "b.dtd"><b xmlns:xi="http://www.w3.org/2001/XInclude">&e;<xi:include href="one.xml"/></b>`,
    "one.xml": "<one>1</one>",
    "private.xml": "<private/>",
    "b.dtd": '<!ENTITY e "Chapter ">',
    "private.dtd": "<!ELEMENT private EMPTY>",
  });
  await app.page.getByRole("checkbox", { name: "All 3 files" }).uncheck();
  await app.tab("Query");
  await app.paste(app.xpath, "/*");
  await expect(app.values).toHaveText(["Chapter 1"]);
  const link = await app.copy("Share");
  expect(JSON.stringify(stateIn(link))).not.toContain("private");
  await app.example("Atom feed");
  await app.paste(app.document, link);
  await expect(app.values).toHaveText(["Chapter 1"]);
});

test("a link that cannot be opened says why, and changes nothing", async ({ app }) => {
  const oversized = JSON.stringify({ tool: "xml_check", xml: " ".repeat(33 * 1024 * 1024) });
  for (const [fragment, message] of [
    [fragmentOf('{"tool": "xml_check", "xml": "<a/>"}').slice(0, -5), "damaged"],
    ["#v4.abc", "newer release"],
    [fragmentOf('{"tool": "xml_check", "xml": 7}'), "damaged"],
    [fragmentOf('{"tab": "edit", "edits": [{"xpath": "/", "action": "?"}]}', 2), "damaged"],
    [fragmentOf(oversized), "limit of 32 MiB"],
  ] as const) {
    await app.follow(fragment);
    await expect(app.notice).toContainText(message);
    await expect(app.document).toContainText("Harbour notices");
  }
});

test("a document too large for a link is refused", async ({ app }) => {
  await app.query(`<r>${randomBytes(900_000).toString("base64")}</r>`, "count(/r)");
  await app.button("Share").click();
  await expect(app.notice).toContainText("too large for a link");
  expect(app.page.url()).not.toContain("#");
});

test("a link holds the files that doc() and collection() read", async ({ app }) => {
  await app.opened({
    "a.xml": "<a/>",
    "b.xml": "<n>2</n>",
    "c1.xml": "<n>3</n>",
    "z.xml": "<private/>",
  });
  await app.page.getByRole("checkbox", { name: "All 4 files" }).uncheck();
  await app.paste(app.xpath, "doc('b' || '.xml')/n + sum(collection('c*.xml')/n) + count(/*)");
  await app.reopenLink();
  await expect(app.values).toHaveText(["6"]);
  await expect(app.menu("Open document").locator("option")).toHaveText([
    "a.xml",
    "b.xml",
    "c1.xml",
  ]);
});

test("a link that is made while the engine starts waits for the included files", async ({
  unopened: app,
  site,
}) => {
  const include = '<b xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="one.xml"/></b>';
  const documents = [
    { name: "book.xml", text: include },
    { name: "one.xml", text: "<one/>" },
  ];
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await app.page.route("**/wasm-*", (route) => released.then(() => route.continue()));
  const state = { tab: "outline", documents, alone: "book.xml" };
  await app.page.goto(site.url + fragmentOf(JSON.stringify(state), 2));
  await expect(app.document).toContainText("one.xml");
  await app.button("Share").click();
  await expect(app.notice).toContainText("Making the link");
  release();
  await expect(app.notice).toContainText("Link copied");
  expect(stateIn(app.page.url())).toMatchObject(state);
});

test("a link that mail has wrapped and quoted still opens", async ({ app }) => {
  await app.example("Build file");
  const link = await app.copy("Share");
  for (const wrapped of [
    `<${link.replace(/.{72}/g, "$&\r\n")}>`,
    link.replace(/.{1,60}/g, "> $&\n"),
  ]) {
    await app.example("Atom feed");
    await app.paste(app.document, wrapped);
    await expect(app.results).toContainText("chart-renderer 4.0.1");
  }
});
