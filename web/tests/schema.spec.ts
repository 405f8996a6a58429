import { expect, lines, test, underlined } from "./playground.ts";

test("a schema is browsed as a tree, and its sample is valid", async ({ app }) => {
  await app.example("Invoice with schema");
  await app.tab("Schema");
  await app.button("Inside line").click();
  await expect(app.results.locator(".branch").filter({ hasText: /^line/ })).toContainText("1..*");
  await app.button("amount").click();
  await expect(app.textbox("Path")).toHaveValue("/invoice/line/amount");
  await app.textbox("Path").clear();
  await app.textbox("Find").fill("amount");
  await expect(app.button("/invoice/line/amount")).toBeVisible();

  await app.button("Make a sample").click();
  await expect(app.output).toContainText("<line");
  await app.button("Use as document").click();
  await expect(app.summary).toHaveText("Valid against invoice.xsd");
});

test("a schema is inferred from the documents, and they satisfy it", async ({ app }) => {
  await app.tab("Outline");
  await app.button("Infer a schema").click();
  await expect(app.output).toContainText('name="entry"');
  expect((await app.download()).name).toBe("result.zip"); // one file for each namespace
  await app.button("Use as schema").click();
  await expect(app.summary).toHaveText("Valid against inferred.xsd");
});

test("RELAX NG validates in both syntaxes, with its includes", async ({ app }) => {
  const xml = "<r>\n<n>1</n>\n<n>x</n>\n</r>";
  await app.opened({
    "r.xml": xml,
    "r.rnc": 'include "n.rnc"\nstart = element r { n+ }',
    "n.rnc": "n = element n { xsd:int }",
  });
  await expect(app.summary).toHaveText("Invalid: 1 violation against r.rnc");
  await expect(underlined(lines(app.document).nth(2))).toBeVisible();
  await app.paste(app.schema, "start = element r {\n n + + }");
  await expect(underlined(lines(app.schema).nth(1))).toBeVisible();
  await app.opened({
    "r.xml": xml,
    "r.rng": '<element name="r" xmlns="http://relaxng.org/ns/structure/1.0"><text/></element>',
  });
  await app.choose("Main schema", "r.rng");
  await expect(app.summary).toContainText("Invalid: 2 violations against r.rng");
});
