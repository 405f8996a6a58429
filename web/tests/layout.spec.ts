import { createRequire } from "node:module";
import { readFileSync } from "node:fs";
import type Axe from "axe-core";
import { expect, type Playground, schema, TABS, test } from "./playground.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** Tabs that need more than a document have an example of their own. */
const EXAMPLES: Record<string, string> = {
  Table: "Test reports as a table",
  Validate: "Invoice with rules",
  Schema: "Invoice with schema",
  XSLT: "Feed as a web page",
  Edit: "Edit a version",
  Compare: "Compare two builds",
};

async function visit(app: Playground, tab: string): Promise<void> {
  await app.example(EXAMPLES[tab] ?? "Atom feed");
  await app.tab(tab);
  await app.settled();
}

async function seriousFaults({ page }: Playground): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  return page.evaluate(async () => {
    const { axe } = window as unknown as { axe: typeof Axe };
    const { violations } = await axe.run({
      resultTypes: ["violations"],
      preload: false,
      iframes: false,
    });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  });
}

for (const tab of TABS) {
  test(`${tab} passes axe in both themes, and fits a phone`, async ({ app }) => {
    await visit(app, tab);
    expect(await seriousFaults(app)).toEqual([]);
    await app.page.emulateMedia({ colorScheme: "dark" });
    await app.page.setViewportSize({ width: 320, height: 740 });
    const faults = await seriousFaults(app);
    await app.page.emulateMedia({ colorScheme: "light" });
    expect(faults).toEqual([]);
    expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    await expect(app.summary).toBeInViewport();
    await expect(app.button("Copy MCP call")).toBeInViewport({ ratio: 1 });
    await expect(app.page.getByText("Nothing is uploaded or stored")).toBeInViewport();
  });
}

test("in a low window the results and Add binding have room beside the cheat sheet", async ({
  app,
}) => {
  const declarations = [1, 2, 3, 4, 5].map(
    (n) => `xmlns:p${n}="urn:${"oasis:names:".repeat(5)}${n}"`,
  );
  await app.query(`<r ${declarations.join(" ")}>${"<a>x</a>".repeat(9)}</r>`, "//a");
  for (const [width, height] of [
    [1280, 580],
    [844, 390],
  ] as const) {
    await app.page.setViewportSize({ width, height });
    await expect(app.button("Add binding")).toBeInViewport({ ratio: 1 });
    await app.page.getByText("Cheat sheet").scrollIntoViewIfNeeded();
    await expect(app.page.locator(".cheat").first()).toBeVisible();
    await expect(app.values.nth(2)).toBeInViewport({ ratio: 1 });
  }
});

test("the menu of schemas counts and offers all of fifteen files", async ({ app }) => {
  const names = Array.from({ length: 15 }, (_, index) => `UBL-CommonComponents-${index + 10}.xsd`);
  await app.page.setViewportSize({ width: 1280, height: 580 });
  await app.drop(Object.fromEntries(names.map((name) => [name, schema("")])));
  await expect(app.page.getByRole("heading", { name: "Schemas (15)" })).toBeInViewport();
  await expect(app.menu("Open schema").locator("option")).toHaveText(names);
  await expect(app.button("Clear all")).toBeInViewport({ ratio: 1 });
});
