import { chosen, expect, test } from "./playground.ts";

const SHELF = `<shelf room="hall">
<book id="b1"><title>Dune, part 1</title><price>100</price></book>
<book id="b2"><title>=Germinal</title><price>9.5</price></book>
<book id="b3"><title>Emma</title></book>
</shelf>`;

test("a click on a node adds its column, which sorts and downloads as CSV", async ({ app }) => {
  await app.tab("Table");
  await app.query(SHELF, "//book");
  const headings = app.results.locator("thead button");
  const names = [];
  for (const [text, name] of [
    ["Emma", "title"],
    ["9.5", "price"],
    ['"hall"', "room"],
  ] as const) {
    await app.page.mouse.click(...(await app.pointAt(text)));
    names.push(name);
    await expect(headings).toHaveText(names);
  }
  await expect(app.textbox("Column XPath").last()).toHaveValue("../@room");

  const titles = async () => (await app.rows()).map(([title]) => title);
  await app.button("price").click();
  await expect.poll(titles).toEqual(["=Germinal", "Dune, part 1", "Emma"]);
  await app.results.getByTitle("Show in the document").first().click();
  await expect(chosen(app.document)).toContainText("b2");
  await app.button("price").click();
  await expect.poll(titles).toEqual(["Dune, part 1", "=Germinal", "Emma"]);
  const { name, bytes } = await app.download();
  expect(name).toBe("result.csv");
  expect(String(bytes).trim().split(/\r?\n/)).toEqual([
    "title,price,room",
    '"Dune, part 1",100,hall',
    "'=Germinal,9.5,hall",
    "Emma,,hall",
  ]);
});

test("all of a row's fields are added at once, and a sort covers every page", async ({ app }) => {
  const rows = Array.from({ length: 120 }, (_, index) => `<row n="${index}"><v>x</v></row>`);
  await app.tab("Table");
  await app.query(`<r>${rows.join("\n")}</r>`, "//row");
  await app.button("Add all fields").click();
  await app.button("n").click();
  await app.settled();
  await app.button("n").click();
  await expect.poll(async () => (await app.rows())[0]).toEqual(["119", "x"]);
  await expect(app.results).toContainText("1–100 of 120");
});

test("maps make a table by themselves", async ({ app }) => {
  await app.tab("Table");
  await app.query(
    SHELF,
    "for $b in //book[price] return map { 'id': $b/@id, 'twice': 2 * $b/price }",
  );
  expect(await app.rows()).toEqual([
    ["b1", "200"],
    ["b2", "19"],
  ]);
});

test("the fields are those of every row in every file", async ({ app }) => {
  await app.tab("Table");
  await app.paste(app.xpath, "//row");
  await app.opened({
    "a.xml": `<r>${"<row><a>1</a></row>".repeat(150)}<row><late>2</late></row></r>`,
    "b.xml": '<r><row other="3"/></r>',
  });
  await app.button("Add all fields").click();
  await expect(app.results.locator("thead button")).toHaveText(["document", "a", "late", "other"]);
});

test("amounts with separators are sorted by value, or the page says why not", async ({ app }) => {
  await app.tab("Table");
  await app.query("<r><v>20</v><v>1,234.5</v><v>3000</v></r>", "//v");
  await app.button("value").click();
  await expect(app.results.locator(".hint").first()).toContainText("1,234.5");
  expect(await app.rows()).toEqual([["20"], ["1,234.5"], ["3000"]]);
});
