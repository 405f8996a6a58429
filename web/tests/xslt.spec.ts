import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { expect, lines, type Playground, test, underlined } from "./playground.ts";
import { askServer } from "./server.ts";
import { serve } from "./site.ts";

const DOCBOOK_XSL = "/usr/share/xml/docbook/stylesheet/docbook-xsl";

const stylesheet = (body: string) =>
  `<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">\n${body}\n</xsl:stylesheet>`;
const writing = (content: string) =>
  stylesheet(`<xsl:template match="/">${content}</xsl:template>`);
const frameOf = ({ page }: Playground) => page.frameLocator("iframe[title='Rendered result']");

test("the result follows the source, the stylesheet and the parameters", async ({ app }) => {
  await app.example("Feed as a web page");
  const items = frameOf(app).getByRole("listitem");
  await expect(items).toHaveCount(4);
  await app.textbox("Parameters").fill("category=works");
  await expect(items).toHaveCount(1);
  await app.button("Source").click();
  await app.paste(app.document, "<r>a</r>");
  await app.paste(app.stylesheet, writing("<html><p><xsl:value-of select='r'/></p></html>"));
  await expect(app.output).toContainText("<p>a</p>");
  await app.button("Rendered").click();
  await expect(frameOf(app).locator("p")).toHaveText("a");
  await app.opened({ "new.xsl": writing("<new/>") });
  await expect(app.notice).toContainText("Reset “Parameters”");
});

test("a document opens with the stylesheet that it names, whose errors are marked", async ({
  app,
}) => {
  const module = (select: string) =>
    stylesheet(
      `<xsl:template match="r">\n<p><xsl:value-of select="${select}"/></p></xsl:template>`,
    );
  await app.opened({
    "r.xml": '<?xml-stylesheet type="text/xsl" href="style/main.xsl"?><r>x</r>',
    "another.xsl": writing("<private/>"),
    "main.xsl": stylesheet('<xsl:import href="lib/part.xsl"/>'),
    "part.xsl": module("upper-case(.)"),
  });
  await expect(app.output).toContainText("<p>X</p>");
  const [reply] = askServer([await app.copy("Copy MCP call")]);
  expect(reply).toMatchObject({ output: expect.stringContaining("<p>X</p>") });
  await app.reopenLink();
  await expect(app.output).toContainText("<p>X</p>");
  await expect(app.menu("Open stylesheet").locator("option")).toHaveText(["main.xsl", "part.xsl"]);

  for (const wrong of ["1 +", "xs:int(.)", "1 idiv (string-length(.) - 1)", "<"]) {
    await app.choose("Open stylesheet", "part.xsl");
    await app.paste(app.stylesheet, module(wrong));
    await app.choose("Open stylesheet", "main.xsl");
    await app.settled();
    await app.button("Go to the error").click();
    await expect(underlined(lines(app.stylesheet).nth(2))).toBeVisible();
  }
});

test("messages and result documents are shown, and downloaded as they are", async ({ app }) => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="70" height="9"/>';
  await app.tab("XSLT");
  await app.paste(
    app.stylesheet,
    writing(`<xsl:message>Half way</xsl:message><index/>
      <xsl:result-document href="chart.svg">${svg}</xsl:result-document>`),
  );
  await expect(app.page.getByRole("log")).toHaveText("Half way");
  await app.choose("Result document", "chart.svg");
  await expect(frameOf(app).locator("img")).toHaveJSProperty("naturalWidth", 70);
  expect((await app.download()).name).toBe("result.zip");

  const latin =
    '<xsl:output method="text" encoding="ISO-8859-1"/><xsl:template match="/">é</xsl:template>';
  await app.paste(app.stylesheet, stylesheet(latin));
  await expect(app.output).toHaveText("é");
  expect(await app.download()).toEqual({ name: "result.txt", bytes: Buffer.from([0xe9]) });
});

test("the rendered view runs no script, makes no request and leads nowhere", async ({
  app,
  site,
}) => {
  const other = await serve("dist/web");
  const html = `<html><head><meta http-equiv="refresh" content="0; url=${other.url}"/>
    <base href="${other.url}"/><link rel="preconnect" href="${other.url}"/>
    <link rel="stylesheet" href="${other.url}"/><script src="${site.url}"/></head>
    <body onload="document.body.append('ran')"><script>parent.document.title = 'ran'</script>
    <img src="${other.url}" srcset="${other.url} 2x"/><iframe src="${other.url}"/>
    <a href="${other.url}">away</a> <a href="${other.url}" target="_top">top</a>
    <form action="${other.url}"><span>form</span></form> <a href="#end">down</a>
    <p style="margin-top: 3000px" id="end">end</p></body></html>`;
  const [frame, before] = [frameOf(app), app.requests.length];
  await app.tab("XSLT");
  await app.paste(app.stylesheet, writing(html));
  for (const link of ["away", "top", "down"]) await frame.getByText(link).click();
  await expect(frame.getByText("end")).toBeInViewport();
  await expect(frame.locator("body")).not.toContainText("ran");
  await expect(app.page.locator("iframe")).toHaveAttribute("sandbox", "");
  expect(String((await app.download()).bytes)).toContain("<script>parent.document.title");
  expect(app.requests.slice(before)).toEqual([]);

  // Styles are left as they are, so it is the page's policy that stops these.
  const style = `<style>@import url("${other.url}"); p {{ background: url("${other.url}") }}</style>`;
  await app.paste(
    app.stylesheet,
    writing(`<html>${style.replace(/\{\{|\}\}/g, (pair) => pair[0]!)}<p>styled</p></html>`),
  );
  await expect(frame.getByText("styled")).toBeVisible();
  await expect
    .poll(async () => (await app.page.consoleMessages()).map((each) => each.text()).join())
    .toMatch(/style-src[^]*img-src/);
  await app.example("Atom feed");
  await app.page.clearConsoleMessages();
  expect(other.connections()).toBe(0);
  expect(app.page.url()).toBe(site.url);
  other.close();
});

test("a DocBook article that is dropped with docbook-xsl is rendered, with no request", async ({
  app,
}) => {
  test.skip(!existsSync(DOCBOOK_XSL), "docbook-xsl is not installed");
  const article = test.info().outputPath("article.xml");
  await writeFile(
    article,
    `<!DOCTYPE article PUBLIC "-//OASIS//DTD DocBook XML V4.5//EN" "http://www.oasis-open.org/docbook/xml/4.5/docbookx.dtd">
    <article><title>Tides</title><section><title>Spring</title><para>High water.</para></section></article>`,
  );
  const before = app.requests.length;
  await app.dropFromDisk(article, DOCBOOK_XSL);
  await expect(app.summary).toContainText("by docbook-xsl/html/docbook.xsl", { timeout: 100_000 });
  await expect(frameOf(app).getByRole("heading")).toHaveText(["Tides", "Spring"]);
  await expect(frameOf(app).getByText("Table of Contents")).toBeVisible();
  expect(app.requests.slice(before)).toEqual([]);
});
