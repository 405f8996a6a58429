import { chosen, expect, lines, rules, schema, test, underlined } from "./playground.ts";

const ORDER = {
  "sizes.xsd": schema(`<xs:simpleType name="Size"><xs:restriction base="xs:int">
    <xs:maxInclusive value="9"/></xs:restriction></xs:simpleType>`),
  "order.xml": '<order rush="maybe">\n<size>3</size>\n<size>12</size>\n</order>',
  "order.xsd": schema(`<xs:include schemaLocation="parts/sizes.xsd"/>
    <xs:element name="order"><xs:complexType>
    <xs:sequence><xs:element name="size" type="Size" maxOccurs="9"/></xs:sequence>
    <xs:attribute name="rush" type="xs:boolean"/></xs:complexType></xs:element>`),
};

test("violations are marked on their lines, against several dropped schemas", async ({ app }) => {
  await app.drop(ORDER);
  await expect(app.summary).toHaveText("Invalid: 2 violations against order.xsd");
  await expect(underlined(lines(app.document).nth(0))).toHaveText('rush="maybe"');
  await expect(underlined(lines(app.document).nth(1))).toHaveCount(0);
  await app.results.getByRole("button", { name: "/order/size[2]" }).click();
  await expect(chosen(app.document)).toHaveText("<size>12</size>");

  await app.choose("Open schema", "sizes.xsd");
  await app.paste(
    app.schema,
    schema('<xs:simpleType name="Size"><xs:restriction base="xs:int"/></xs:simpleType>'),
  );
  await expect(app.summary).toContainText("Invalid: 1 violation");
  await app.button("Remove this schema").click();
  await expect(app.results).toContainText("sizes.xsd");
  await expect(app.summary).not.toContainText(/valid/i);
});

test("the verdict is the main schema's, which the page never guesses", async ({ app }) => {
  const element = schema('<xs:element name="n"/>');
  await app.drop({ "n.xml": "<n/>", "n.xsd": element });
  await expect(app.summary).toHaveText("Valid against n.xsd");
  const maven = schema('<xs:element name="project"/>', 'targetNamespace="urn:pom"');
  await app.open({ "maven.xsd": maven }, "Add schemas");
  await expect(app.menu("Open schema")).toHaveValue("maven.xsd");
  await app.choose("Main schema", "maven.xsd");
  await expect(app.summary).toHaveText("Invalid: 1 violation against maven.xsd");
  await app.schema.clear();
  await expect(app.notice).toContainText("Reset “Main schema”");
  await expect(app.summary).toHaveText("Valid against n.xsd");
  await app.paste(app.schema, element);
  await expect(app.summary).toHaveText("Choose the main schema. It could be maven.xsd or n.xsd.");
  await app.button("Clear all").click();
  await expect(app.summary).toContainText("Paste an XSD");
});

test("a second schema is pasted and named, and a schema's errors are marked in it", async ({
  app,
}) => {
  await app.tab("Validate");
  await app.paste(app.document, ORDER["order.xml"]);
  await app.paste(app.schema, ORDER["order.xsd"]);
  await expect(app.results).toContainText("sizes.xsd");
  await app.button("New schema").click();
  await app.paste(app.schema, ORDER["sizes.xsd"]);
  await app.button("Rename").click();
  await app.page.keyboard.type("sizes.xsd\n");
  await expect(app.summary).toHaveText("Invalid: 2 violations against schema.xsd");

  for (const [wrong, marked] of [
    [ORDER["sizes.xsd"].replace("</xs:restriction>", "</oops>"), "oops"],
    [ORDER["sizes.xsd"].replace('"9"', '"nine"'), "xs:"],
  ] as const) {
    await app.paste(app.schema, wrong);
    await app.choose("Open schema", "schema.xsd");
    await app.settled();
    await app.button("Go to the error").click();
    await expect(app.menu("Open schema")).toHaveValue("sizes.xsd");
    await expect(underlined(app.schema)).toContainText(marked);
    await expect(underlined(app.document)).toHaveCount(0);
  }
});

test("each finding of the rules is on its line, with its id and severity", async ({ app }) => {
  await app.drop({
    ...ORDER,
    "shop.sch": rules(`<phase id="quick"><active pattern="size"/></phase>
      <pattern id="size"><rule context="size">
        <report id="S-1" flag="warning" test=". = 3">Size <value-of select="."/> is rare.</report>
      </rule></pattern>
      <pattern id="order"><rule context="order">
        <assert id="O-1" flag="fatal" test="@number">No number.</assert>
      </rule></pattern>`),
  });
  await expect(app.summary).toHaveText(
    "Invalid: 3 violations against order.xsd and shop.sch · 1 warning",
  );
  await expect(app.entries.filter({ hasText: "S-1" })).toHaveText(
    /^warning.*Size 3 is rare.line 2$/,
  );
  await expect(app.entries.filter({ hasText: "O-1" })).toHaveText(/^error.*No number.line 1$/);
  await expect(underlined(lines(app.document).nth(1), "warning")).toHaveText("<size>3</size>");

  await app.choose("Main schema", "None");
  await app.choose("Phase", "quick");
  await expect(app.summary).toHaveText(
    "Valid against shop.sch (phase quick) · 1 warning · Not used: order.xsd",
  );

  await app.choose("Open schema", "shop.sch");
  await app.paste(
    app.schema,
    rules('<pattern><rule context="a">\n<assert test="1 +"/></rule></pattern>'),
  );
  await expect(underlined(lines(app.schema).nth(2))).toBeVisible();
});

test("a document is validated against its own DOCTYPE, or a pasted DTD", async ({ app }) => {
  await app.tab("Validate");
  await app.paste(
    app.document,
    "<!DOCTYPE r [<!ELEMENT r (a)><!ELEMENT a EMPTY>]>\n<r><a>x</a></r>",
  );
  await expect(app.summary).toHaveText("Invalid: 1 violation against its DTD");
  await expect(underlined(lines(app.document).nth(1))).toBeVisible();
  await app.paste(app.document, '<!DOCTYPE r SYSTEM "elsewhere.dtd"><r/>');
  await expect(app.results).toContainText("elsewhere.dtd");
  await app.paste(app.schema, "<!ELEMENT r EMPTY>");
  await expect(app.summary).toContainText("Valid against the DTD");
});

test("a dropped DTD serves queries too", async ({ app }) => {
  await app.example("Logbook with a DTD");
  await app.tab("Query");
  await expect(app.values.first()).toHaveText("Left the north pier at first light.");
});
