import { expect, lines, test, underlined } from "./playground.ts";

const schema = (body: string) =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">${body}</xs:schema>`;

test("the outline is a tree that folds, and a click queries a path", async ({ app }) => {
  await app.button("Remove binding").last().click();
  await app.tab("Outline");
  await expect(app.summary).toHaveText("22 elements on 8 paths");
  const fold = app.button("Children").last();
  await fold.click();
  await expect(app.button("@term")).toBeHidden();
  await fold.click();
  await app.button("@term").click();
  await expect(app.xpath).toHaveText("/atom:feed/atom:entry/atom:category/@term");
  await expect(app.values).toHaveText(["tides", "works", "tides", "tides"]);
});

test("a well-formedness error is marked on its line", async ({ app }) => {
  await app.tab("Check");
  await app.paste(app.document, "<r>\n<a>😀</a>\n<a>😀 &nope; </a>\n</r>");
  await expect(underlined(lines(app.document).nth(2))).toHaveText("&nope;");
  await expect(app.page.locator("#document .cm-lint-marker-error")).toHaveCount(1);
  await expect(app.results).toContainText("line 3, column 6");
  await app.button("Go to the error").click();
  expect(await app.selection()).toBe("&nope;");
  await app.paste(app.document, "<a/>");
  await expect(app.summary).toHaveText("The document is well-formed (2 nodes).");
  await expect(underlined(app.document)).toHaveCount(0);
});

test("violations are marked on their lines, against several dropped schemas", async ({ app }) => {
  await app.drop({
    "sizes.xsd": schema(`<xs:simpleType name="Size"><xs:restriction base="xs:int">
      <xs:maxInclusive value="9"/></xs:restriction></xs:simpleType>`),
    "order.xml": '<order rush="maybe">\n<size>3</size>\n<size>12</size>\n</order>',
    "order.xsd": schema(`<xs:include schemaLocation="parts/sizes.xsd"/>
      <xs:element name="order"><xs:complexType>
      <xs:sequence><xs:element name="size" type="Size" maxOccurs="9"/></xs:sequence>
      <xs:attribute name="rush" type="xs:boolean"/></xs:complexType></xs:element>`),
  });
  await expect(app.summary).toHaveText("Invalid: 2 violations");
  await expect(app.page.getByRole("combobox", { name: "Main schema" })).toHaveValue("order.xsd");
  await expect(underlined(lines(app.document).nth(0))).toHaveText('rush="maybe"');
  await expect(underlined(lines(app.document).nth(1))).toHaveCount(0);
  await app.results.getByRole("button", { name: "/order/size[2]" }).click();
  expect(await app.selection()).toBe("<size>12</size>");

  await app.button("sizes.xsd").click();
  await app.paste(
    app.textbox("XSD schema"),
    schema('<xs:simpleType name="Size"><xs:restriction base="xs:int"/></xs:simpleType>'),
  );
  await expect(app.summary).toHaveText("Invalid: 1 violation");
  await app.button("Remove sizes.xsd").click();
  await expect(app.summary).toHaveText("No result");
  await expect(app.results).toContainText("sizes.xsd");
});

test("a schema can be picked as a file, and its own error is not put on the document", async ({
  app,
}) => {
  await app.tab("Validate");
  await app.paste(app.document, "<n>1</n>");
  await app.open({ "n.txt": schema('<xs:element name="n" type="xs:int"/>') }, "Add schemas");
  await expect(app.summary).toHaveText("The document is valid against the schema.");
  await app.paste(app.textbox("XSD schema"), "<a></b>");
  await expect(app.results).toContainText("not well-formed");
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
  expect(await app.copy("Copy MCP call")).toContain('"id": 12345678901234567890123,');

  await app.textbox("Pointer").clear();
  await app.choose("Direction", "JSON to XML");
  await app.textbox("Root name").fill("n");
  await app.paste(app.json, "9007199254740993");
  await expect(app.output).toHaveText("<n>9007199254740993</n>");
  await app.paste(app.json, '{"😀": oops}');
  await expect(underlined(app.json)).toHaveText("oops");
});

test("the current call is copied as an MCP request", async ({ app }) => {
  const xml = '<r xmlns:p="urn:p"><p:a/></r>';
  await app.query(xml, "//p:a");
  expect(JSON.parse(await app.copy("Copy MCP call"))).toEqual({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: {
      name: "xml_query",
      arguments: {
        xml,
        xpath: "//p:a",
        namespaces: { p: "urn:p" },
        xpath_version: "auto",
        output: "text",
      },
    },
  });
});

for (const [example, shown] of [
  ["Atom feed", "Spring tide floods the lower quay"],
  ["SOAP response", "Lyon"],
  ["Build file", "chart-renderer 4.0.1"],
  ["Invoice with schema", "Invalid: 3 violations"],
  ["XML inside JSON", '"#text": "taken"'],
] as const) {
  test(`the example "${example}" gives its result`, async ({ app }) => {
    await app.choose("Examples", example);
    await expect(app.results).toContainText(shown);
  });
}
