/** Prints ratios from one run, each beside its target. A miss is reported, and fails nothing. */

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Browser, Locator, Page } from "@playwright/test";
import { expect, type Playground, RUNAWAY, test } from "../tests/playground.ts";
import { OFFLINE_PAGE, ROOT, serve } from "../tests/site.ts";

const ROUNDS = 5;
const FIRST_EXPRESSION = "//record[@lang='fr']/title";
const CHANGED_EXPRESSIONS = [
  "//record[@lang='de']/title",
  "count(//record)",
  "//record[price>90]/@id",
  "sum(//stock)",
  "//record[contains(title, 'copper') and stock > 10]/@id",
  "//town[. = 'Oslo']/../@id",
  "//*",
];

test("size", () => {
  const megabytes = statSync(OFFLINE_PAGE).size / 1e6;
  console.log(`single file: ${megabytes.toFixed(1)} MB (target: at most 16)`);
});

test("first answer against the boot of bare Pyodide", async ({ browser, site }) => {
  const bare = await serve("wasm-build/node_modules/pyodide");
  const times = { bare: [] as number[], site: [] as number[], offline: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    times.bare.push(await inFreshPage(browser, bare.url, bootPyodide));
    times.site.push(await inFreshPage(browser, site.url, firstAnswer));
    times.offline.push(await inFreshPage(browser, pathToFileURL(OFFLINE_PAGE).href, firstAnswer));
  }
  bare.close();
  report("first answer of the site / bare boot", median(times.site), median(times.bare), 2);
  report("first answer of the file / bare boot", median(times.offline), median(times.bare), 2);
});

test("a document of 5 MB", async ({ app }) => {
  const generate = ["-m", "benchmarks.documents", "records", "5MB"];
  const xml = String(execFileSync(".venv/bin/python", generate, { cwd: ROOT, maxBuffer: 1e7 }));
  await app.query("<a/>", FIRST_EXPRESSION);
  const first = await timeToResults(app, app.document, xml);
  for (const xpath of CHANGED_EXPRESSIONS) {
    report(`${xpath} / first query`, await timeToResults(app, app.xpath, xpath), first, 0.25);
  }

  await app.paste(app.xpath, "1");
  await app.settled();
  const idle = [await keystrokeTime(app.xpath), await keystrokeTime(app.document)] as const;
  await app.settled();
  await app.paste(app.xpath, RUNAWAY);
  await expect(app.button("Stop")).toBeVisible();
  report(
    "keystroke in the expression, engine busy / idle",
    await keystrokeTime(app.xpath),
    idle[0],
  );
  report(
    "keystroke in the document, engine busy / idle",
    await keystrokeTime(app.document),
    idle[1],
  );
});

/** Milliseconds from the start of navigation, with nothing cached. */
async function inFreshPage(browser: Browser, url: string, until: (page: Page) => Promise<number>) {
  const page = await browser.newPage();
  await page.goto(url);
  return until(page).finally(() => page.close());
}

function bootPyodide(page: Page): Promise<number> {
  return page.evaluate(
    `import("./pyodide.mjs").then((module) => module.loadPyodide()).then(() => performance.now())`,
  );
}

async function firstAnswer(page: Page): Promise<number> {
  const shown = await page.waitForFunction(
    () => document.querySelector(".value") && performance.now(),
    null,
    { polling: 10 },
  );
  return Number(await shown.jsonValue());
}

/** From a paste until its results are on the page, the pause for more typing included. */
async function timeToResults(app: Playground, editor: Locator, text: string): Promise<number> {
  await app.page.waitForTimeout(1000); // lets the previous step's guides finish
  const timer = await app.results.evaluateHandle((results) => ({
    elapsed: new Promise<number>((resolve) => {
      let began = 0;
      addEventListener("paste", () => (began = performance.now()), { capture: true, once: true });
      new MutationObserver(() => {
        if (began && results.ariaBusy === "false") resolve(performance.now() - began);
      }).observe(results, { attributes: true });
    }),
  }));
  await app.paste(editor, text);
  const elapsed = await timer.evaluate((started) => started.elapsed);
  await expect(app.values.first()).toBeVisible();
  return elapsed;
}

/** The median time from a key until the frame after it. */
async function keystrokeTime(editor: Locator): Promise<number> {
  const times = [];
  for (let press = 0; press < 2 * ROUNDS; press++) {
    const began = performance.now();
    await editor.press(press % 2 ? "Backspace" : "Space");
    await editor.evaluate(() => new Promise(requestAnimationFrame));
    times.push(performance.now() - began);
  }
  return median(times);
}

function report(name: string, ms: number, againstMs: number, target?: number): void {
  const ratio = ms / againstMs;
  const verdict = target ? ` (target: at most ${target}${ratio > target ? ", MISSED" : ""})` : "";
  console.log(
    `${name}: ${ms.toFixed(0)} / ${againstMs.toFixed(0)} ms = ${ratio.toFixed(2)}${verdict}`,
  );
}

function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? NaN;
}
