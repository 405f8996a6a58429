import { askServer } from "./server.ts";
import { chosen, expect, lines, test, underlined } from "./playground.ts";

test("the outline is a tree that keeps its folds, and a click queries a path", async ({ app }) => {
  await app.button("Remove binding").last().click();
  await app.tab("Outline");
  await expect(app.summary).toHaveText("22 elements on 8 paths");
  const fold = app.button("Children").last();
  await fold.click();
  await expect(app.button("@term")).toBeHidden();
  await app.tab("Check");
  await app.document.press("ControlOrMeta+End");
  await app.document.press("Enter");
  await app.tab("Outline");
  await expect(fold).toHaveAttribute("aria-expanded", "false");
  await fold.click();
  await app.button("@term").click();
  await expect(app.xpath).toHaveText("/atom:feed/atom:entry/atom:category/@term");
  await expect(app.values).toHaveText(["tides", "works", "tides", "tides"]);
});

test("a well-formedness error is marked on its line", async ({ app }) => {
  await app.tab("Check");
  await app.paste(app.document, "<r>\n<a>😀</a>\n<a>😀 &nope; </a>\n</r>");
  await expect(underlined(lines(app.document).nth(2))).toHaveText("&nope;");
  await expect(app.page.locator("#documents .cm-lint-marker-error")).toHaveCount(1);
  await expect(app.results).toContainText("line 3, column 6");
  await app.button("Go to the error").click();
  await expect(chosen(app.document)).toHaveText("&nope;");
  await app.paste(app.document, "<a/>");
  await expect(app.summary).toHaveText("The document is well-formed (2 nodes).");
  await expect(underlined(app.document)).toHaveCount(0);
});

test("a document is formatted, and can take its formatted form", async ({ app }) => {
  await app.tab("Format");
  await app.paste(app.document, "<r><a></a><b>x</b></r>");
  await expect(lines(app.output)).toContainText(["<r>", "<a/>", "<b>x</b>", "</r>"]);
  await app.page.getByRole("spinbutton", { name: "Indent" }).fill("0");
  await app.choose("Empty elements", "<a />");
  await expect(lines(app.output)).toHaveText(["<r><a /><b>x</b></r>"]);
  await app.button("Use as document").click();
  await expect(app.document).toHaveText("<r><a /><b>x</b></r>");
});

test("XML goes to JSON and back", async ({ app }) => {
  const xml = '<r k="1"><to>A</to></r>';
  await app.tab("Convert");
  await app.paste(app.document, xml);
  await app.textbox("Always arrays").fill("to, cc");
  await app.settled();
  expect(JSON.parse(await app.copy("Copy"))).toEqual({ r: { "@k": "1", to: ["A"] } });
  await app.button("Convert back").click();
  await expect(app.json).toContainText('"@k": "1"');
  await expect(app.output).toHaveText(xml);
});

test("a pointer converts one slot, and no integer is rounded", async ({ app }) => {
  await app.tab("Convert");
  await app.textbox("Pointer").fill("/body");
  await app.paste(app.json, '{"id": 12345678901234567890123, "2": 0, "body": "<a>x</a>"}');
  const converted = '{"id":12345678901234567890123,"2":0,"body":{"a":"x"}}';
  await app.settled();
  const { name, bytes } = await app.download();
  expect([name, String(bytes).replace(/\s/g, "")]).toEqual(["result.json", converted]);
  expect(await app.copy("Copy MCP call")).toContain('"id":12345678901234567890123,');

  await app.textbox("Pointer").clear();
  await app.choose("Direction", "JSON to XML");
  await app.textbox("Root name").fill("n");
  await app.paste(app.json, "9007199254740993");
  await expect(app.output).toHaveText("<n>9007199254740993</n>");
  await app.paste(app.json, '{"😀": oops}');
  await expect(underlined(app.json)).toHaveText("oops");
});

test("copied calls run on the real server, each for the page on show", async ({ app }) => {
  const numbers = Array.from({ length: 150 }, (_, index) => `<p:n>${index}</p:n>`);
  await app.query(`<r xmlns:p="urn:p">\n${numbers.join("\n")}</r>`, "//p:n");
  await app.button("Next").click();
  await expect(app.values.first()).toHaveText("100");
  const copied = [await app.copy("Copy MCP call")];
  for (const example of [
    "Invoice with rules",
    "Logbook with a DTD",
    "Edit a version",
    "Compare two builds",
    "XML inside JSON",
  ]) {
    await app.example(example);
    copied.push(await app.copy("Copy MCP call"));
  }
  const replies = askServer(copied);
  expect(replies).toMatchObject([
    { count: 150, values: numbers.slice(100).map((_, index) => String(100 + index)) },
    { valid: false, violation_count: 4 },
    { valid: false, violation_count: 2 },
    { changes: 1 },
    { change_count: 3 },
    { value: expect.any(Object) as unknown },
  ]);
});

test("Format keeps a file's line ends and mark, and never guesses an indent", async ({ app }) => {
  await app.tab("Format");
  await app.opened({ "a.xml": "\ufeff<r>\r\n<a/>\r\n</r>" });
  expect(String((await app.download()).bytes)).toBe("\ufeff<r>\r\n  <a/>\r\n</r>");
  await app.page.getByRole("spinbutton", { name: "Indent" }).clear();
  await expect(app.summary).toHaveText("Enter an indent from 0 to 255.");
});

test("Convert says what the JSON leaves out", async ({ app }) => {
  await app.tab("Convert");
  await app.paste(app.document, '<?xml version="1.0"?><!DOCTYPE r><r/>');
  await expect(app.results).toContainText(/leaves out [^.]*the DOCTYPE/);
  await expect(app.results).toContainText("leaves out the XML declaration");
});
