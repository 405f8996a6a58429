/** Inputs that are not XML, or not quite. */

import { execFileSync } from "node:child_process";
import { chosen, expect, lines, rules, test, underlined } from "./playground.ts";
import { askServer } from "./server.ts";
import { ROOT } from "./site.ts";

/** What a Python script writes to `file`. */
function madeBy(script: string): Buffer {
  const whole = `import io, sys\nfile = io.BytesIO()\n${script}\nsys.stdout.buffer.write(file.getvalue())`;
  return execFileSync(".venv/bin/python", ["-c", whole], { cwd: ROOT });
}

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

test("a PDF invoice that is dropped with its rules has its findings on their lines", async ({
  app,
}) => {
  const pdf = madeBy(`from pypdf import PdfWriter
pdf = PdfWriter()
pdf.add_blank_page(99, 99)
pdf.add_attachment("factur-x.xml", b"<invoice>\\n<total>7</total>\\n</invoice>")
pdf.write(file)`);
  const total =
    '<pattern><rule context="total"><assert test=". = 5">Wrong.</assert></rule></pattern>';
  const before = app.requests.length;
  await app.opened({ "invoice.pdf": pdf, "total.sch": rules(total) });
  await expect(app.summary).toHaveText("Invalid: 1 violation against total.sch");
  await expect(app.menu("Open document")).toHaveValue("invoice.pdf!/factur-x.xml");
  await expect(underlined(lines(app.document).nth(1))).toHaveText("<total>7</total>");
  expect(app.requests.slice(before)).toEqual([]);
});

test("a workbook opens as its sheets, or on request as its XML parts", async ({ app }) => {
  const book = madeBy(`import datetime, openpyxl
book = openpyxl.Workbook()
for sheet, day in (book.active, 1), (book.create_sheet("More"), 2):
    sheet.append(["Name", "Due date"])
    sheet.append(["Ada", datetime.date(2025, 3, day)])
book.save(file)`);
  await app.paste(app.xpath, "//row/Due_date");
  await app.opened({ "book.xlsx": book });
  await expect(app.values).toHaveText(["2025-03-02", "2025-03-01"]);
  await app.button("Open its XML parts").click();
  await expect(app.menu("Open document")).toHaveValue("book.xlsx!/xl/workbook.xml");
  await app.undo();
  await app.reopenLink();
  await expect(app.values).toHaveText(["2025-03-02", "2025-03-01"]);
});
