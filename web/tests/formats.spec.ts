/** Inputs that are not XML, or not quite. */

import { chosen, expect, lines, test, underlined } from "./playground.ts";
import { askServer } from "./server.ts";

test("HTML and CSV open like any file, and travel in links and calls", async ({ app }) => {
  const html = Buffer.from("<meta charset=latin1><ul>\n<li>tea\n<li id=c>café</ul>", "latin1");
  const copied = [];
  for (const [files, xpath, source] of [
    [{ "menu.html": html }, "//li[2]", "<li id=c>"],
    [{ "menu.csv": "Drink name,Price\ntea,2\ncafé,3\n" }, "//row[Price > 2]/Drink_name", "café,3"],
  ] as const) {
    await app.paste(app.xpath, xpath);
    await app.opened(files);
    await expect(app.values).toHaveText(["café"]);
    await app.entries.click();
    await expect(chosen(app.document)).toHaveText(source);
    expect((await app.download("Save")).bytes).toEqual(Buffer.from(Object.values(files)[0]));
    copied.push(await app.copy("Copy MCP call"));
    await app.reopenLink();
    await expect(app.values).toHaveText(["café"]);
  }
  expect(askServer(copied)).toMatchObject([{ values: ["café"] }, { values: ["café"] }]);
});

test("a pasted text is read as the format that is chosen", async ({ app }) => {
  await app.query("a,b\n1,2\n3,4", "sum(//b)");
  await app.choose("Read as", "CSV");
  await expect(app.values).toHaveText(["6"]);
});

test("a damaged file offers its repairs as a patch", async ({ app }) => {
  await app.paste(app.xpath, "//a");
  await app.opened({ "feed.xml": "<r>\n<a>R & D</a>\n<a>&eacute;</a>\n</r>\n" });
  await app.button("Look for repairs").click();
  await expect(app.summary).toHaveText("The document is not well-formed: 2 faults");
  await expect(underlined(lines(app.document).nth(2))).toBeVisible();
  expect(String((await app.download()).bytes)).toContain("+<a>R &amp; D</a>");
  await app.button("Apply").click();
  await expect(app.summary).toContainText("The document is well-formed");
  await app.tab("Query");
  await expect(app.values).toHaveText(["R & D", "é"]);
});

for (const [fault, bytes, repaired] of [
  [
    "a wrong label",
    Buffer.from('<?xml version="1.0" encoding="UTF-16"?><r>café</r>'),
    '<?xml version="1.0" encoding="UTF-8"?><r>café</r>',
  ],
  ["no label", Buffer.from("<r>café</r>", "latin1"), "<r>café</r>"],
] as const) {
  test(`a file with ${fault} opens, and gives no result until it is repaired`, async ({ app }) => {
    await app.tab("Check");
    await app.opened({ "bad.xml": bytes });
    await expect(app.document).toContainText("café");
    await expect(app.summary).toHaveText("Error in the document");
    expect((await app.download("Save")).bytes).toEqual(bytes);
    await app.reopenLink();
    await expect(app.summary).toHaveText("Error in the document");
    await app.button("Apply").click();
    await expect(app.summary).toContainText("is well-formed");
    expect((await app.download("Save")).bytes).toEqual(Buffer.from(repaired));
  });
}
