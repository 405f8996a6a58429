import { deflateSync } from "node:zlib";
import { expect, type Playground, schema, test } from "./playground.ts";

const XML = "<mine><!-- note --><a>1</a></mine>";
const XSD = schema('<xs:element name="mine"/>');
const LINK = `#v1.${deflateSync('{"tool": "xml_check", "xml": "<theirs/>"}').toString("base64url")}`;

async function enterWork(app: Playground): Promise<void> {
  await app.query(XML, "//a");
  await app.choose("Show", "XML");
  await app.tab("Validate");
  await app.paste(app.schema, XSD);
  await expect(app.summary).toContainText("Valid");
}

async function expectWork(app: Playground): Promise<void> {
  await app.tab("Validate");
  await expect(app.document).toHaveText(XML);
  await expect(app.schema).toHaveText(XSD);
  await expect(app.summary).toHaveText("Valid against schema.xsd");
  await app.tab("Query");
  await expect(app.values).toHaveText(["<a>1</a>"]);
}

test("Undo restores everything after each kind of replacement", async ({ app }) => {
  const replacements: Record<string, () => Promise<void>> = {
    "Opened the example": () => app.example("Build file"),
    "Opened a link": () => app.follow(LINK),
    "Opened 2 files": () => app.drop({ "a.xml": "<a/>", "a.xsd": schema("") }),
    "Removed schema.xsd": () => app.button("Remove this schema").click(),
    "Cleared the schemas": () => app.button("Clear all").click(),
    "Made the output the input": async () => {
      await app.tab("Format");
      await app.button("Use as document").click();
    },
  };
  await enterWork(app);
  for (const [label, replace] of Object.entries(replacements)) {
    await app.tab("Validate");
    await replace();
    await expect(app.notice).toContainText(label);
    await app.undo();
    await expectWork(app);
  }
});

test("what was typed after a replacement survives Undo", async ({ app }) => {
  await app.example("Build file");
  await enterWork(app);
  await app.undo();
  await expect(app.document).toContainText("Harbour notices");
  await app.button("Redo").click();
  await expectWork(app);

  await app.undo();
  await app.example("SOAP response");
  await app.notice.getByRole("button", { name: "Undo" }).click();
  await app.undo();
  await expectWork(app);
});

test("an arrow key on the menu of examples replaces nothing", async ({ app }) => {
  await app.query(XML, "//a");
  await app.menu("Examples").press("ArrowDown");
  await app.page.keyboard.press("Escape");
  await expect(app.document).toHaveText(XML);
});

test("leaving asks first, but only once there is work to lose", async ({ unopened: app, site }) => {
  const questions: string[] = [];
  app.page.on("dialog", (dialog) => {
    questions.push(dialog.type());
    void dialog.dismiss();
  });
  await app.visitWithoutEngine(site.url);
  await app.tab("Outline");
  await app.page.reload();
  expect(questions).toEqual([]);
  await expect(app.document).toContainText("Harbour notices");
  await app.document.fill(XML);
  await app.page.evaluate(() => setTimeout(() => location.reload()));
  await expect.poll(() => questions).toEqual(["beforeunload"]);
  await expect(app.document).toHaveText(XML);
});

test("a double click replaces once", async ({ app }) => {
  await app.paste(app.document, XML);
  await app.tab("Convert");
  await app.settled();
  const { x, y } = (await app.button("Convert back").boundingBox())!;
  const { mouse } = app.page;
  await mouse.click(x + 20, y + 10);
  await expect(app.button("Use as document")).toBeVisible(); // now under the pointer
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
  await expect(app.json).toBeVisible();
  await app.tab("Check");
  await expect(app.document).toHaveText(XML);
});

test("keys pressed again on a result leave the document alone", async ({ app }) => {
  const pressRepeatedly = async () => {
    for (const key of ["Space", "Space", "Enter", "Enter"]) await app.page.keyboard.press(key);
  };
  await app.query(XML, "//a");
  await app.entries.click();
  await pressRepeatedly();
  await expect(app.document).toHaveText(XML);
  await app.paste(app.document, "<a>&nope;</a>");
  await app.button("Go to the error").focus();
  await pressRepeatedly();
  expect(await app.document.innerText()).toBe("<a>&nope;</a>");
});
