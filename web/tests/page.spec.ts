import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chosen, expect, lines, type Playground, TABS, test } from "./playground.ts";
import { OFFLINE_PAGE, ROOT, serve } from "./site.ts";

const EXAMPLES = {
  "Atom feed": "Spring tide floods the lower quay",
  "SOAP response": "Lyon",
  "Build file": "chart-renderer 4.0.1",
  "Test reports as a table": "predictsAYear",
  "Invoice with schema": "3 violations",
  "Invoice with rules": "the lines add up to 214.75",
  "Logbook with a DTD": "lumpy",
  "Edit a version": "+      <version>1.9.0</version>",
  "Compare two builds": "3 changes",
  "Feed as a web page": "by feed.xsl",
  "XML inside JSON": '"#text": "taken"',
};

/** The page and its worker each ask a second server of the test's own, which must hear nothing. */
async function expectOtherOriginsForbidden({ page }: Playground): Promise<void> {
  const other = await serve("dist/web");
  const refusals = await page.evaluate(async (url) => {
    const directives: string[] = [];
    await new Promise<void>((resolve) => {
      document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
        if (directives.push(effectiveDirective) === 2) resolve();
      });
      fetch(url).catch(() => undefined);
      new Image().src = url;
    });
    return directives.sort();
  }, other.url);
  expect(refusals).toEqual(["connect-src", "img-src"]);
  const workerRefusal = await page
    .workers()
    .at(-1)
    ?.evaluate(
      (url) =>
        new Promise((resolve) => {
          addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          const request = new XMLHttpRequest();
          request.open("GET", url);
          request.send();
        }),
      other.url,
    );
  expect(workerRefusal).toBe("connect-src");
  expect(other.requests).toEqual([]);
  other.close();
}

test("the single file runs every tool offline with no request, and its links travel", async ({
  unopened: app,
  app: colleague,
}) => {
  const address = pathToFileURL(OFFLINE_PAGE).href;
  await app.page.context().setOffline(true);
  await app.page.goto(address);
  await app.query("<r><a>1</a><a>x</a></r>", "count(//a)");
  await expect(app.values).toHaveText(["2"]);
  const link = await app.copy("Share");
  expect(link).toMatch(/^#v3\.[\w-]+$/);
  await colleague.paste(colleague.document, link);
  await expect(colleague.values).toHaveText(["2"]);

  await app.tab("Outline");
  await expect(app.summary).toHaveText("3 elements on 2 paths");
  await app.tab("Check");
  await expect(app.summary).toHaveText("The document is well-formed (6 nodes).");
  await app.tab("Format");
  await expect(lines(app.output).nth(1)).toHaveText("  <a>1</a>");
  await app.tab("Convert");
  await expect(app.output).toContainText('"a": [');
  for (const [example, shown] of Object.entries(EXAMPLES)) {
    await app.example(example);
    await expect(app.results).toContainText(shown);
  }
  await expect(app.menu("Examples").locator("option:not([hidden])")).toHaveText(
    Object.keys(EXAMPLES),
  );
  await app.tab("Check");
  await app.dropFromDisk(join(ROOT, "web/src/examples"));
  await expect(app.summary).toContainText(/^All \d+ files are well-formed/);
  expect(app.requests).toEqual([address]);
  await expectOtherOriginsForbidden(app);
});

test("the single file is at most 16 MB", () => {
  expect(statSync(OFFLINE_PAGE).size).toBeLessThanOrEqual(16_000_000);
});

test("the site asks only for its own files, stores nothing, and forbids other origins", async ({
  shared: app,
  site,
}) => {
  await app.example("Atom feed");
  await app.query("<secret/>", "name(/*)");
  await expect(app.values).toHaveText(["secret"]);
  const files = app.requests
    .map((url) => url.replace(site.url, "").replace(/-\w+\.\w+$/, ""))
    .sort();
  expect(files.join(" ")).toBe(
    " assets/libraries assets/packages assets/page assets/stdlib assets/wasm assets/worker",
  );
  expect(await app.page.context().storageState({ indexedDB: true })).toEqual({
    cookies: [],
    origins: [],
  });
  await expectOtherOriginsForbidden(app);
});

test("a document's text is never rendered as markup", async ({ app }) => {
  const markup = "<marquee>hi</marquee>";
  const escaped = markup.replaceAll("<", "&lt;");
  const rendered = app.page.locator("marquee");
  await app.tab("Compare");
  await app.paste(app.other, "<r/>");
  await app.tab("Edit");
  await app.paste(app.textbox("Nodes to edit"), "/r");
  await app.tab("Query");
  await app.paste(app.xpath, "/r");
  await app.drop({ "<marquee>.xml": `<r xmlns:p="${escaped}">${escaped}</r>` });
  await expect(app.values).toHaveText([markup]);
  for (const text of [null, `<r>${markup}</wrong>`]) {
    if (text) await app.paste(app.document, text);
    for (const tab of TABS) {
      await app.tab(tab);
      await app.settled();
      await expect(rendered).toHaveCount(0);
    }
  }
  await expect(app.results).toContainText(markup);
});

test("the page follows the system's theme until it is switched", async ({
  unopened: app,
  site,
}) => {
  const body = app.page.locator("body");
  const [light, dark] = ["rgb(241, 244, 245)", "rgb(14, 19, 22)"];
  await app.visitWithoutEngine(site.url);
  await expect(body).toHaveCSS("background-color", light);
  await app.page.emulateMedia({ colorScheme: "dark" });
  await expect(body).toHaveCSS("background-color", dark);
  await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", "true");
  await app.button("Dark theme").click();
  await expect(body).toHaveCSS("background-color", light);
});

test("the keyboard alone reaches the tools, the editors and the results", async ({ app }) => {
  const { keyboard } = app.page;
  const tabTo = async (target: typeof app.document) => {
    for (let presses = 0; presses < 30; presses++) {
      await keyboard.press("Tab");
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    throw new Error("Tab never gets there.");
  };
  await app.page.getByRole("tab", { name: "Query" }).press("ArrowLeft");
  await expect(app.page.getByRole("tab", { selected: true })).toHaveText("Outline");
  await keyboard.press("ArrowRight");
  await tabTo(app.xpath);
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("(//sea:height)[2]");
  await expect(app.values).toHaveText(["0.4"]);
  await tabTo(app.document);
  await tabTo(app.results.getByRole("button"));
  await keyboard.press("Enter");
  await expect(chosen(app.document)).toHaveText("<sea:height>0.4</sea:height>");
});
