import { randomBytes } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import stored from "./fixtures/links-v1.json" with { type: "json" };
import { expect, type Playground, test } from "./playground.ts";

const fragmentOf = (json: string) => `#v1.${deflateSync(json).toString("base64url")}`;

function stateIn(link: string): unknown {
  return JSON.parse(String(inflateSync(Buffer.from(link.split("#v1.")[1] ?? "", "base64url"))));
}

async function follow(app: Playground, fragment: string): Promise<void> {
  await app.page.evaluate((hash) => (location.hash = hash), fragment);
}

test("a link is made only on request, and opens the same view", async ({ app, unopened }) => {
  await app.query('<r xmlns="urn:d" xmlns:p="urn:p"><a>é😀</a></r>', "//mine:a");
  await app.button("Remove binding").first().click();
  await app.textbox("Prefix").last().fill("mine");
  await app.choose("Show", "Path");
  await expect(app.values).toHaveText(["/mine:r/mine:a"]);
  expect(app.page.url()).not.toContain("#");
  const link = await app.copy("Share");
  expect(app.page.url()).toBe(link);

  await unopened.page.goto(link);
  await expect(unopened.values).toHaveText(["/mine:r/mine:a"]);
  await expect(unopened.document).toContainText("é😀");
  await expect(unopened.textbox("Prefix")).toHaveCount(2);
  await unopened.xpath.press("1");
  await expect(unopened.page).not.toHaveURL(/#/);
});

test("a link holds nothing that is out of sight", async ({ app }) => {
  await app.choose("Examples", "Invoice with schema");
  await app.tab("Check");
  await app.paste(app.document, "<a/>");
  expect(stateIn(await app.copy("Share"))).toEqual({ tool: "xml_check", xml: "<a/>", options: {} });
});

// People keep links. Add to this file, and never change what is in it.
test("stored links of version 1 still open", async ({ app }) => {
  for (const { fragment, shows } of stored) {
    await follow(app, fragment);
    await expect(app.results).toContainText(shows);
  }
});

test("a link that cannot be opened says why, and changes nothing", async ({ app }) => {
  const oversized = JSON.stringify({ tool: "xml_check", xml: " ".repeat(33 * 1024 * 1024) });
  for (const [fragment, message] of [
    [fragmentOf('{"tool": "xml_check", "xml": "<a/>"}').slice(0, -5), "damaged"],
    ["#v2.abc", "newer release"],
    [fragmentOf('{"tool": "xml_check", "xml": 7}'), "damaged"],
    [fragmentOf(oversized), "limit of 32 MiB"],
  ] as const) {
    await follow(app, fragment);
    await expect(app.notice).toContainText(message);
    await expect(app.document).toContainText("Harbour notices");
  }
});

test("a document too large for a link is refused", async ({ app }) => {
  await app.query(`<r>${randomBytes(900_000).toString("base64")}</r>`, "count(/r)");
  await app.button("Share").click();
  await expect(app.notice).toContainText("too large for a link");
  expect(app.page.url()).not.toContain("#");
});
