import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, lines, type Playground, test } from "./playground.ts";
import { OFFLINE_PAGE, serve } from "./site.ts";

const TABS = ["Query", "Outline", "Check", "Validate", "Format", "Convert"];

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
  const workerRefusal = await page.workers()[0]?.evaluate(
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

test("the single file runs all six tools offline, with no request", async ({ unopened: app }) => {
  const address = pathToFileURL(OFFLINE_PAGE).href;
  const requests: string[] = [];
  app.page.context().on("request", (request) => requests.push(request.url()));
  await app.page.context().setOffline(true);
  await app.page.goto(address);
  await app.query("<r><a>1</a><a>x</a></r>", "count(//a)");
  await expect(app.values).toHaveText(["2"]);
  await app.tab("Outline");
  await expect(app.summary).toHaveText("3 elements on 2 paths");
  await app.tab("Check");
  await expect(app.summary).toHaveText("The document is well-formed (6 nodes).");
  await app.tab("Format");
  await expect(lines(app.output).nth(1)).toHaveText("  <a>1</a>");
  await app.tab("Convert");
  await expect(app.output).toContainText('"a": [');
  await app.choose("Examples", "Invoice with schema");
  await expect(app.summary).toHaveText("Invalid: 3 violations");
  expect(requests).toEqual([address]);
  await expectOtherOriginsForbidden(app);
});

test("the single file is at most 15 MB", () => {
  expect(statSync(OFFLINE_PAGE).size).toBeLessThanOrEqual(15_000_000);
});

test("the site asks only for its own files, stores nothing, and forbids other origins", async ({
  unopened: app,
  site,
}) => {
  const requests: string[] = [];
  app.page.context().on("request", (request) => requests.push(request.url()));
  await app.page.goto(site.url);
  await app.query("<secret/>", "name(/*)");
  await expect(app.values).toHaveText(["secret"]);
  const files = requests.map((url) => url.replace(site.url, "").replace(/-\w+\.\w+$/, "")).sort();
  expect(files.join(" ")).toBe(
    " assets/packages assets/page assets/stdlib assets/wasm assets/worker",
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
  await app.page.goto(site.url);
  await expect(body).toHaveCSS("background-color", light);
  await app.page.emulateMedia({ colorScheme: "dark" });
  await expect(body).toHaveCSS("background-color", dark);
  await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", "true");
  await app.button("Dark theme").click();
  await expect(body).toHaveCSS("background-color", light);
});

test("every view fits a phone's width", async ({ app }) => {
  const desktop = app.page.viewportSize()!;
  await app.page.setViewportSize({ width: 360, height: 740 });
  await app.choose("Examples", "Invoice with schema");
  for (const tab of TABS) {
    await app.tab(tab);
    await app.settled();
    expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expect(app.summary).toBeInViewport();
    await expect(app.button("Copy MCP call")).toBeInViewport({ ratio: 1 });
    await expect(app.document).toBeVisible();
  }
  await app.page.setViewportSize(desktop);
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
  await expect(app.page.getByRole("tab", { selected: true })).toHaveText("Convert");
  await keyboard.press("ArrowRight");
  await tabTo(app.xpath);
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("(//sea:height)[2]");
  await expect(app.values).toHaveText(["0.4"]);
  await tabTo(app.document);
  await tabTo(app.results.getByRole("button"));
  await keyboard.press("Enter");
  expect(await app.selection()).toBe("<sea:height>0.4</sea:height>");
});
