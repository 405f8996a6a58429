import { expect, type Playground, test } from "./playground.ts";

const SHED = '<shed xmlns="urn:garden" xmlns:p="urn:price"><tool p:eur="4">rake</tool></shed>';

function bindings(app: Playground): Promise<string[]> {
  return app.page
    .getByRole("group", { name: "Namespaces" })
    .getByRole("listitem")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.querySelectorAll("input")].map(({ value }) => value).join("=")),
    );
}

test("bindings are filled in from the document, the default one included", async ({ app }) => {
  await app.query(SHED, "//tool | //garden:tool/@p:eur");
  await expect(app.values).toHaveText(["rake", "4"]);
  expect(await bindings(app)).toEqual(["=urn:garden", "p=urn:price", "garden=urn:garden"]);
  await app.query("<shed><tool>hoe</tool></shed>", "//tool");
  await expect(app.values).toHaveText(["hoe"]);
  expect(await bindings(app)).toEqual([]);
});

test("bindings can be changed, removed and added, and stay so", async ({ app }) => {
  await app.query(SHED, "//tool/@cost:eur");
  await expect(app.results).toContainText("not bound");
  await app.textbox("Prefix").nth(1).fill("cost");
  await expect(app.values).toHaveText(["4"]);
  await app.button("Remove binding").first().click();
  await expect(app.summary).toContainText("No nodes matched");
  await app.button("Add binding").click();
  await app.page.keyboard.type("g");
  await app.page.keyboard.press("Tab");
  await app.page.keyboard.type("urn:garden");
  await app.paste(app.xpath, "//g:tool/@cost:eur");
  await app.document.getByText('"4"').dblclick();
  await app.page.keyboard.type("5");
  await expect(app.values).toHaveText(["5"]);
  expect(await bindings(app)).toEqual(["cost=urn:price", "garden=urn:garden", "g=urn:garden"]);
});

test("a default namespace does not hide the elements that have none", async ({ app }) => {
  await app.query('<r><a>plain</a><a xmlns="urn:inner">inner</a></r>', "/r/a | /r/inner:a");
  await expect(app.values).toHaveText(["plain", "inner"]);
});

test("a removal does not outlive its document", async ({ app }) => {
  const pom = (version: number) =>
    `<project xmlns="urn:pom"><version>${version}</version></project>`;
  await app.paste(app.xpath, "//version");
  for (const version of [1, 2]) {
    await app.button("Remove binding").first().click();
    await expect(app.summary).toContainText("No nodes matched");
    await app.paste(app.document, pom(version));
    await expect(app.values).toHaveText([String(version)]);
  }
});
