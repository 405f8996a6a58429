/** A setting goes with the files that it was for, and nothing goes without a word. */

import { expect, rules, schema, test } from "./playground.ts";

const INVOICE = "<invoice><total>7</total></invoice>";
const XSD = schema('<xs:element name="invoice"/>');
const RULES = rules(
  '<pattern><rule context="invoice"><assert test="total = 5">Wrong total.</assert></rule></pattern>',
);
const INVALID = "Invalid: 1 violation against invoice.xsd and total.sch";

for (const tab of ["Query", "Validate"]) {
  test(`rules that were opened first in ${tab} stay for the invoice and its XSD`, async ({
    app,
  }) => {
    await app.tab(tab);
    await app.opened({ "total.sch": RULES });
    await app.opened({ "invoice.xml": INVOICE, "invoice.xsd": XSD });
    await expect(app.summary).toHaveText(INVALID);
  });
}

test("schemas go only with the kind of document that they came with, and by name", async ({
  app,
}) => {
  await app.opened({ "a.xml": INVOICE, "total.sch": RULES });
  await app.opened({ "b.xml": INVOICE, "invoice.xsd": XSD });
  await expect(app.summary).toHaveText(INVALID);
  await app.opened({ "pom.xml": "<project/>", "pom.xsd": schema('<xs:element name="project"/>') });
  await expect(app.summary).toHaveText("Valid against pom.xsd");
  await expect(app.notice).toContainText("Closed total.sch and invoice.xsd");
  await app.button("Keep them").click();
  await expect(app.menu("Open schema").locator("option")).toHaveCount(3);
});

test("the choices in Validate go with the files that they were made for", async ({ app }) => {
  const files = { "invoice.xml": INVOICE, "invoice.xsd": XSD, "total.sch": RULES };
  const choices = { "Main schema": "None", DTD: "Yes", Version: "1.1" };
  for (const replace of [
    () => app.button("Clear all").click(),
    () => app.opened({ "next.xml": INVOICE }),
    () => app.opened({ "more.xsd": schema("") }),
    () => app.paste(app.document, INVOICE),
    () => app.paste(app.schema, XSD),
  ]) {
    await app.opened(files);
    for (const [menu, label] of Object.entries(choices)) await app.choose(menu, label);
    await replace();
    await expect(app.notice).toContainText("Reset “Main schema”, “Version” and “DTD”");
    for (const menu of Object.keys(choices)) await expect(app.menu(menu)).toHaveValue("auto");
  }
  await app.button("Keep them").click();
  await expect(app.menu("DTD")).toHaveValue("yes");
});

test("a verdict on one of several files says so, and new files are all checked", async ({
  app,
}) => {
  const files = { "a.xml": INVOICE, "b.xml": "<other/>", "invoice.xsd": XSD };
  await app.opened(files);
  await app.page.getByRole("checkbox", { name: "All 2 files" }).uncheck();
  await expect(app.summary).toHaveText("Valid against invoice.xsd: only a.xml was checked");
  await app.opened(files);
  await expect(app.summary).toHaveText("Invalid: 1 violation in 1 of 2 files against invoice.xsd");
});

test("a second DTD is chosen, or named as unused", async ({ app }) => {
  const dtds = { "loose.dtd": "<!ELEMENT r ANY>", "strict.dtd": "<!ELEMENT r EMPTY>" };
  await app.opened({ "r.xml": "<r>x</r>", ...dtds });
  await expect(app.summary).toHaveText("Choose the DTD. It could be loose.dtd or strict.dtd.");
  await app.paste(app.document, '<!DOCTYPE r SYSTEM "loose.dtd"><r>x</r>');
  await expect(app.summary).toHaveText("Valid against its DTD · Not used: strict.dtd");
  await expect(app.summary).toHaveClass("unsure");
  await app.choose("DTD", "strict.dtd");
  await expect(app.summary).toContainText("Invalid: 1 violation against the DTD strict.dtd");
});

test("a file with no verdict is never green, and costs the others no finding", async ({ app }) => {
  const total = (text: string) => `<invoice><total>${text}</total></invoice>`;
  const decimal = RULES.replace("total = 5", "xs:decimal(total) = 5");
  await app.opened({ "good.xml": total("5"), "cut.xml": "<invoice>", "total.sch": decimal });
  await expect(app.summary).toHaveText("No verdict on 1 of 2 files against total.sch");
  await expect(app.summary).toHaveClass("bad");
  await app.opened({ "comma.xml": total("250,33"), "wrong.xml": total("7") });
  await expect(app.summary).toHaveText(
    "Invalid: 1 violation in 1 of 2 files against total.sch · no verdict on 1 file",
  );
  await expect(app.entries).toHaveText([/No verdict.*comma.xml.*250,33/s, /Wrong total/]);
  await app.opened({ "foreign.xml": '<invoice xmlns="urn:other"/>' });
  await expect(app.summary).toContainText("No verdict");
  await expect(app.summary).toHaveClass("bad");
});

test("a pasted schema is named for what it is", async ({ app }) => {
  await app.tab("Validate");
  await app.paste(app.document, INVOICE);
  for (const [text, name] of [
    [`<?xml version="1.0"?><!-- totals -->${RULES}`, "rules.sch"],
    ["<!ELEMENT invoice EMPTY>", "the DTD schema.dtd"],
    ["# totals\nelement invoice { empty }", "schema.rnc"],
  ] as const) {
    await app.paste(app.schema, text);
    await expect(app.summary).toHaveText(new RegExp(`^Invalid: .* against ${name}$`));
  }
});

test("columns go with their document, and a sort stays with its column", async ({ app }) => {
  await app.example("Test reports as a table");
  const sorted = await app.rows();
  await app.textbox("Column name").last().fill("time");
  await expect(app.results.locator("[aria-sort]")).toHaveText("time");
  expect(await app.rows()).toEqual(sorted);
  await app.opened({ "other.xml": '<r><testcase name="only"/></r>' });
  await expect(app.notice).toContainText("Reset the table's columns");
  await expect(app.textbox("Column name")).toHaveCount(0);
  await app.button("Keep them").click();
  await expect.poll(() => app.rows()).toEqual([["only", ""]]);
  await app.paste(app.document, "<r/>");
  await expect(app.textbox("Column name")).toHaveCount(0);
});

test("a binding that was edited goes with a paste, and one that was added yields", async ({
  app,
}) => {
  await app.query('<r xmlns:p="urn:old"><p:a>1</p:a></r>', "//p:a | //q:a");
  await app.textbox("Namespace URI").fill("urn:edited");
  await app.button("Add binding").click();
  await app.page.keyboard.type("q\turn:mine");
  await app.paste(app.document, '<r xmlns:p="urn:p" xmlns:q="urn:q"><p:a>2</p:a><q:a>3</q:a></r>');
  await expect(app.values).toHaveText(["2", "3"]);
});

test("an added file never takes the place of its namesake unnoticed", async ({ app }) => {
  await app.paste(app.xpath, "//v");
  await app.opened({ "pom.xml": "<v>1</v>" });
  await app.open({ "pom.xml": "<v>2</v>" }, "Add files");
  await expect(app.notice).toContainText("it is pom-2.xml");
  await expect(app.values).toHaveText(["2", "1"]);
  await app.opened({ "a.xsd": XSD });
  await app.opened({ "a.xsd": schema("") });
  await expect(app.notice).toContainText("It replaces a.xsd");
});

test("a converted value becomes a document of its own", async ({ app }) => {
  await app.opened({ "pom.xml": "<project/>" });
  await app.opened({ "value.json": '{"a": "1"}' });
  await app.button("Use as document").click();
  await expect(app.document).toHaveText("<a>1</a>");
  await expect(app.menu("Open document").locator("option")).toHaveText(["pom.xml", "result.xml"]);
  await app.choose("Open document", "pom.xml");
  await expect(app.document).toHaveText("<project/>");
});

test("leaving asks first after typing in an option", async ({ unopened: app, site }) => {
  const isGuarded = () =>
    app.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  app.page.on("dialog", (dialog) => void dialog.accept());
  for (const [tab, field] of [
    ["Compare", "Keys"],
    ["Convert", "Always arrays"],
  ] as const) {
    await app.visitWithoutEngine(site.url);
    await app.tab(tab);
    expect(await isGuarded()).toBe(false);
    await app.textbox(field).fill("id");
    expect(await isGuarded()).toBe(true);
  }
});
