import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { chosen, expect, type Files, lines, test, underlined } from "./playground.ts";
import { askServer } from "./server.ts";
import { ROOT } from "./site.ts";

const pom = (version: string) =>
  `<project xmlns="urn:pom">\r\n  <version>${version}</version>\r\n</project>\r\n`;

const PROJECT = {
  "pom.xml": pom("1"),
  "core/pom.xml": pom("2"),
  "README.md": "# Not XML",
  ".mvn/hidden.xml": pom("0"),
  "pom.xml.bak": pom("0"),
  "lib.jar": "",
};

function folderOf(files: Files): string {
  const folder = test.info().outputPath("project");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function zipfile(...command: string[]): void {
  execFileSync(join(ROOT, ".venv/bin/python"), ["-m", "zipfile", ...command]);
}

test("one query runs over several files, and a result opens its own", async ({ app }) => {
  await app.paste(app.xpath, "//version");
  await app.drop({ "b.xml.gz": gzipSync(pom("2")), "a.xml": pom("1"), "c.xml": "<a></b>" });
  await expect(app.values).toHaveText(["1", "2"]);
  await expect(app.results.locator(".hint").first()).toContainText("c.xml");
  await app.entries.filter({ hasText: "b.xml" }).click();
  await expect(app.menu("Open document")).toHaveValue("b.xml");
  await expect(chosen(app.document)).toHaveText("<version>2</version>");
  await app.paste(app.xpath, "sum(//version)");
  await expect(app.values).toHaveText(["3"]);

  const together = app.page.getByRole("checkbox", { name: "All 3 files" });
  await together.uncheck();
  await expect(app.values).toHaveText(["2"]);
  await together.check();
  await app.tab("Check");
  await expect(app.summary).toHaveText("1 of 3 files is not well-formed");
  await app.entries.last().click();
  await expect(underlined(app.document).last()).toContainText("b");
});

test("a folder's XML files are opened, and the copied call runs on that folder", async ({
  app,
}) => {
  const folder = folderOf(PROJECT);
  await app.paste(app.xpath, "//version");
  const chooser = app.page.waitForEvent("filechooser");
  await app.button("Open folder").click();
  await (await chooser).setFiles(folder);
  await expect(app.values).toHaveText(["2", "1"]);
  await expect(app.menu("Open document").locator("option")).toHaveText(["core/pom.xml", "pom.xml"]);
  const [reply] = askServer([await app.copy("Copy MCP call")], "--documents", folder);
  expect(reply).toMatchObject({ values: ["2", "1"], sources: ["core/pom.xml", "pom.xml"] });
  await app.tab("Outline");
  await expect(app.summary).toHaveText("4 elements on 2 paths in 2 files");
});

test("a folder can be dropped in a browser that has no file handles", async ({ app }) => {
  await app.paste(app.xpath, "//version");
  await app.page.evaluate("delete DataTransferItem.prototype.getAsFileSystemHandle");
  await app.dropFromDisk(folderOf(PROJECT));
  await expect(app.notice).toContainText("Passed over .mvn/ and lib.jar.");
  await expect(app.values).toHaveText(["2", "1"]);
});

test("an archive opens as its XML members, and a damaged one is refused", async ({ app }) => {
  const archive = test.info().outputPath("report.docx");
  const members = { "[Content_Types].xml": "<Types/>", "word/document.xml": "<d><p>Hi</p></d>" };
  const folder = folderOf({ ...members, "a.png": "\x89PNG" });
  zipfile(
    "-c",
    archive,
    ...["[Content_Types].xml", "word", "a.png"].map((name) => join(folder, name)),
  );
  await app.paste(app.xpath, "//p");
  await app.drop({ "cut.docx": readFileSync(archive).subarray(0, 200) });
  await expect(app.notice).toContainText("cut.docx");
  await app.drop({ "report.docx": readFileSync(archive) });
  await expect(app.values).toHaveText(["Hi"]);
  await expect(app.menu("Open document")).toHaveValue("report.docx!/word/document.xml");
});

test("an edit over all files gives a patch that git applies, and the same files", async ({
  app,
}) => {
  const files = {
    "a.xml": `\ufeff${pom("1").replace("\r\n", "")}`,
    "b.xml": pom("1"),
    "c.xml": pom("7"),
  };
  const folder = folderOf(files);
  await app.tab("Edit");
  await app.drop(files);
  await app.paste(app.textbox("Nodes to edit"), "//version[. = 1]");
  await app.textbox("Value").fill("2");
  await expect(app.summary).toHaveText("2 changes in 2 files, not yet applied");
  await app.settled();
  const patch = await app.download();
  execFileSync("git", ["init", "--quiet"], { cwd: folder });
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, input: patch.bytes });

  await app.button("Apply").dblclick();
  await expect(app.notice).toContainText("Edited 2 files");
  await expect(app.document).toContainText("<version>2</version>");
  const [archive, saved] = ["saved.zip", "saved"].map((name) => test.info().outputPath(name));
  writeFileSync(archive!, (await app.download("Save 2 files")).bytes);
  zipfile("-e", archive!, saved!);
  expect(readdirSync(saved!)).toEqual(["a.xml", "b.xml"]);
  await expect(app.button("Save")).toBeVisible();
  writeFileSync(archive!, (await app.download("Save all")).bytes);
  zipfile("-e", archive!, saved!);
  for (const [name, text] of Object.entries(files)) {
    for (const place of [folder, saved!]) {
      expect(readFileSync(join(place, name), "utf8")).toBe(text.replace(">1<", ">2<"));
    }
  }
});

test("a copied call names the files as they are on disk, and none that changed", async ({
  app,
}) => {
  const files = { "a.xml.gz": gzipSync(pom("1")), "b.xml": pom("2") };
  const folder = folderOf(files);
  await app.paste(app.xpath, "//version");
  await app.opened(files);
  const copied = [await app.copy("Copy MCP call")];
  await app.page.getByRole("checkbox", { name: "All 2 files" }).uncheck();
  await app.paste(app.xpath, "//version + doc('b.xml')//version");
  await expect(app.values).toHaveText(["3"]);
  copied.push(await app.copy("Copy MCP call"));
  expect(askServer(copied, "--documents", folder)).toMatchObject([
    { values: ["1", "2"] },
    { values: ["3"] },
  ]);

  await app.choose("Open document", "b.xml");
  await app.paste(app.document, pom("5"));
  await app.button("Copy MCP call").click();
  await expect(app.notice).toContainText("b.xml was changed on this page");
  writeFileSync(join(folder, "b.xml"), (await app.download("Save")).bytes);
  const [reply] = askServer([await app.copy("Copy MCP call")], "--documents", folder);
  expect(reply).toMatchObject({ values: ["10"] });
  await app.document.press("ControlOrMeta+z"); // back to the text that is no longer on disk
  await app.button("Copy MCP call").click();
  await expect(app.notice).toContainText("b.xml was changed on this page");
});

test("each file has its own scroll position, and a new one starts at its top", async ({ app }) => {
  const long = (name: string) => `<${name}>\n${"<a/>\n".repeat(400)}<end/></${name}>`;
  await app.opened({ "a.xml": long("first"), "b.xml": long("second") });
  await app.document.press("ControlOrMeta+End");
  await expect(app.document.getByText("end")).toBeInViewport();
  await app.choose("Open document", "b.xml");
  await expect(lines(app.document).filter({ hasText: "<second>" })).toBeInViewport();
  await app.choose("Open document", "a.xml");
  await expect(app.document.getByText("end")).toBeInViewport();
  await app.opened({ "c.xml": long("third") });
  await expect(lines(app.document).filter({ hasText: "<third>" })).toBeInViewport();
});
