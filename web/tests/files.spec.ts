import { writeFileSync } from "node:fs";
import { expect, test, underlined } from "./playground.ts";

const declaring = (encoding: string, text: string) =>
  `<?xml version="1.0" encoding="${encoding}"?><r>${text}</r>`;

const LATIN = Buffer.from(declaring("ISO-8859-1", "café"), "latin1");
const UTF_16 = Buffer.from(`\ufeff${declaring("UTF-16", "é😀")}`, "utf16le");
const SHIFT_JIS = Buffer.from(declaring("Shift_JIS", "\x93\xfa\x96\x7b"), "latin1");

for (const [encoding, bytes, text] of [
  ["ISO-8859-1", LATIN, "café"],
  ["UTF-16", UTF_16, "é😀"],
  ["Shift_JIS", SHIFT_JIS, "日本"],
] as const) {
  test(`a file in ${encoding} is read, and downloaded as it declares`, async ({ app }) => {
    await app.paste(app.xpath, "/r");
    await app.drop({ "in.xml": bytes });
    await expect(app.values).toHaveText([text]);
    await app.tab("Format");
    await app.page.getByRole("spinbutton", { name: "Indent" }).fill("0");
    await app.settled();
    expect(await app.download()).toEqual({ name: "result.xml", bytes });
  });
}

test("a file is opened with the button, and its matches downloaded", async ({ app }) => {
  await app.paste(app.xpath, "//a");
  await app.open({ "two.xml": "\ufeff<r>\r\n<a>é</a>\r\n<a>2</a></r>" });
  await expect(app.values).toHaveText(["é", "2"]);
  await expect(app.menu("Open document")).toHaveValue("two.xml");
  expect(await app.download()).toEqual({ name: "result.txt", bytes: Buffer.from("é\n2\n") });
});

test("a JSON file opens in Convert", async ({ app }) => {
  await app.drop({ "value.json": '{"a": "é"}' });
  await expect(app.output).toHaveText("<a>é</a>");
});

test("text that the declared encoding lacks is not downloaded as something else", async ({
  app,
}) => {
  await app.tab("Format");
  await app.paste(app.document, declaring("ISO-8859-1", "<!-- 日 -->"));
  await app.settled();
  await app.button("Download").click();
  await expect(app.notice).toContainText("ISO-8859-1");
});

test("a file that cannot be read is refused by name, and the document stays", async ({ app }) => {
  await app.drop({ "photo.xml": Buffer.from("\xff\xd8\xff\xe0", "latin1") });
  await expect(app.notice).toContainText(/photo\.xml was not opened.*an image/s);
  const huge = test.info().outputPath("huge.xml");
  writeFileSync(huge, Buffer.alloc(32 * 1024 * 1024 + 1, " "));
  await app.dropFromDisk(huge);
  await expect(app.notice).toContainText("huge.xml was not opened. It is over the limit of 32 MiB");
  await expect(app.document).toContainText("Harbour notices");
});

const BROKEN = declaring("UTF-16", "\r\n<a>é</b>\r\n");

for (const [kind, text, encode] of [
  [
    "UTF-16 with a mark",
    `\ufeff${BROKEN}`,
    (text: string) => Buffer.from(text, "utf16le").swap16(),
  ],
  ["UTF-8 with a mark", "\ufeff<r  >\r\n<a>é</b>\r\n</r>", (text: string) => Buffer.from(text)],
  ["mixed line ends", "<r>\r\n<a>é</b>\n\r</r>\r\n", (text: string) => Buffer.from(text)],
] as const) {
  test(`a mended document in ${kind} is saved with every other byte`, async ({ app }) => {
    await app.tab("Check");
    await app.drop({ "mine.xml": encode(text) });
    await expect(underlined(app.document)).toContainText("b");
    expect(await app.download("Save")).toEqual({ name: "mine.xml", bytes: encode(text) });
    await app.document.getByText("b", { exact: true }).dblclick();
    await app.page.keyboard.type("a");
    await expect(app.summary).toContainText("is well-formed");
    expect((await app.download("Save")).bytes).toEqual(encode(text.replace("</b>", "</a>")));
  });
}
