import { chosen, expect, lines, test, underlined } from "./playground.ts";

const SHELF = `<shelf>
  <book id="b1"><title>Dune</title><price>9</price></book>
  <book id="b2"><title>Germinal</title><price>12</price></book>
</shelf>`;

test("results follow the expression and the document as they are typed", async ({ app }) => {
  await app.query(SHELF, "//book");
  await app.page.keyboard.type("[price > 10]/title");
  await expect(app.values).toHaveText(["Germinal"]);
  await app.paste(app.document, SHELF.replace(">9<", ">90<"));
  await expect(app.values).toHaveText(["Dune", "Germinal"]);
  await expect(app.summary).toHaveText("2 matches · XPath 1.0");
});

test("the version and the form of the results can be chosen", async ({ app }) => {
  await app.query(SHELF, "max(//price)");
  await expect(app.values).toHaveText(["12"]);
  await expect(app.summary).toHaveText("1 value · XPath 3.1");
  await app.choose("Version", "1.0");
  await expect(underlined(app.xpath)).toHaveText("max");
  await app.paste(app.xpath, "//book[2]/price");
  await app.choose("Show", "XML");
  await expect(app.values).toHaveText(["<price>12</price>"]);
  await app.choose("Show", "Path");
  await expect(app.values).toHaveText(["/shelf/book[2]/price"]);
});

test("matches are highlighted, after emoji and CR LF line ends too", async ({ app }) => {
  await app.query('<r>\r\n<a>😀😀</a>\r\n<b k="𝒳">é</b>\r\n</r>', "//b/@k | //b/text() | //a");
  await expect(app.document.locator(".match")).toHaveText(["<a>😀😀</a>", 'k="𝒳"', "é"]);
  await app.paste(app.xpath, "count(//a)");
  await expect(app.document.locator(".match")).toHaveCount(0);
});

test("a click on a result goes to its source", async ({ app }) => {
  await app.query(`<r>\n${"<pad>😀</pad>\n".repeat(400)}<last>here</last></r>`, "//last");
  await app.results.getByRole("button", { name: "here last · line 402" }).click();
  await expect(chosen(app.document)).toHaveText("<last>here</last>");
  await expect(app.document.locator(".match")).toBeInViewport();
});

test("the path of the node at the cursor is shown, and runs on a click", async ({ app }) => {
  await app.query(SHELF.replace("Dune", "😀".repeat(20)), "/");
  await app.document.getByText('"b2"').click();
  await app.button("/shelf/book[2]/@id").click();
  await expect(app.xpath).toHaveText("/shelf/book[2]/@id");
  await expect(app.values).toHaveText(["b2"]);
});

test("the node at the cursor is the one that was clicked", async ({ app }) => {
  const path = app.page.getByTitle("Use this path");
  await app.query("<Weight>5<Unit>kg</Unit>net<b/></Weight>", "/");
  await app.page.mouse.click(...(await app.pointAt("5", 0.8)));
  await expect(path).toHaveText("/Weight/text()[1]");
  await app.page.mouse.dblclick(...(await app.pointAt("et<")));
  await expect(path).toHaveText("/Weight/text()[2]");
  await app.page.mouse.click(...(await app.pointAt("<Unit")));
  await expect(path).toHaveText("/Weight/Unit");
});

test("Enter leaves a finished expression as it is", async ({ app }) => {
  await app.query('<r xmlns:c="urn:c"><c:InvoiceLine a="1"/><andes/><total/></r>', "/");
  await app.page.keyboard.type("/");
  await expect(app.page.getByRole("listbox")).toBeVisible(); // the offers are loaded from here on
  for (const [start, end] of [
    ["//*:", "InvoiceLine"],
    ["for $l in //r return $", "l"],
    ["map {'a': 1}?", "a"],
    ["//r[1 ", "and"],
    ["1 instance of xs:", "int"],
    ["//r[. = '", "to"],
    ["", "/"],
    ["//r/", "scope"],
    ["//r/", "name"],
    ["//r[", "scope"],
  ] as const) {
    await app.xpath.fill(start);
    await app.page.keyboard.type(end);
    await app.settled();
    await app.page.waitForTimeout(250); // the list opens, and takes Enter, only after a moment
    await app.page.keyboard.press("Enter");
    await expect(app.xpath).toHaveText(start + end, { timeout: 1000 });
  }
});

test("completion offers the document's names and the engine's functions", async ({ app }) => {
  const { keyboard } = app.page;
  const offered = app.page.getByRole("listbox").locator(".cm-completionLabel");
  await app.query(SHELF, "/");
  await keyboard.type("/bo");
  await offered.getByText("book", { exact: true }).click();
  await keyboard.type("/@");
  await expect(offered).toHaveText(["id"]);
  await expect(async () => {
    await app.xpath.press("Enter"); // ignored for a moment after the list opens
    await expect(app.xpath).toHaveText("//book/@id", { timeout: 200 });
  }).toPass();
  await expect(app.values).toHaveText(["b1", "b2"]);

  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("distinct-v");
  await offered.getByText("distinct-values").click();
  await keyboard.type("//price");
  await expect(app.xpath).toHaveText("distinct-values(//price)");
});

test("an error is underlined where it is", async ({ app }) => {
  await app.query(SHELF, "//title[. = '😀' or nope(.)]");
  await expect(underlined(app.xpath)).toHaveText("nope");
  await expect(app.summary).toHaveText("Error in the expression");
  await app.query("<r>😀<a></b></r>", "//a");
  await expect(underlined(app.xpath)).toHaveCount(0);
  await expect(underlined(app.document)).toContainText("b");
  await expect(app.results).toContainText("not well-formed");
});

test("a name that nearly matches gets a button that corrects it", async ({ app }) => {
  await app.query(SHELF, "//titel");
  await expect(app.summary).toContainText("No nodes matched");
  await expect(app.results).not.toContainText("Send");
  await app.button("Did you mean //title?").click();
  await expect(app.values).toHaveText(["Dune", "Germinal"]);
});

test("a missing binding is added with a button", async ({ app }) => {
  await app.query('<r xmlns:p="urn:p"><p:a>1</p:a></r>', "//p:a");
  await app.button("Remove binding").click();
  await app.results.getByRole("button", { name: "p = urn:p" }).click();
  await expect(app.values).toHaveText(["1"]);
});

test("a no-break space is shown and named", async ({ app }) => {
  await app.query(SHELF, "//book[price\u00a0> 10]");
  await expect(app.xpath.getByRole("img", { name: "No-break space (U+00A0)" })).toBeVisible();
  await expect(app.results).toContainText("no-break space");
  await app.query('<r\u00a0a="1"/>', "/");
  await expect(app.results).toContainText("no-break space");
});

test("every entry of the cheat sheet runs on the document, by its own names", async ({ app }) => {
  await app.query(SHELF.replace("<shelf>", "<shelf><!-- c -->"), "/");
  await app.page.getByRole("button", { name: "//book/@id An attribute" }).click();
  await expect(app.values).toHaveText(["b1", "b2"]);
  for (const cheat of await app.page.locator(".cheat").all()) {
    await cheat.click();
    await expect(app.xpath).toHaveText(await cheat.locator("code").innerText());
    await app.settled();
    await expect(app.summary).toHaveText(/^\d+ (match|value)/);
  }
});

test("long lists are paged, and copied whole", async ({ app }) => {
  const numbers = Array.from({ length: 250 }, (_, index) => String(index + 1));
  await app.query(`<r>${numbers.map((number) => `<n>${number}</n>\n`).join("")}</r>`, "//n");
  await expect(app.values).toHaveText(numbers.slice(0, 100));
  await app.button("Next").press("Enter");
  await expect(app.values).toHaveText(numbers.slice(100, 200));
  await app.page.keyboard.press("Enter");
  await expect(app.results).toContainText("201–250 of 250");
  await expect(app.button("Next")).toBeDisabled();
  await app.button("Previous").click();
  await expect(app.values.first()).toHaveText("101");
  expect(await app.copy("Copy")).toBe(numbers.join("\n") + "\n");
});

test("an empty box is a prompt, not an error", async ({ app }) => {
  await app.xpath.clear();
  await expect(app.summary).toContainText("Type an expression");
  await app.document.clear();
  await expect(app.summary).toContainText("Paste a document");
  await expect(lines(app.document)).toHaveCount(1);
  await expect(app.button("Copy")).toBeDisabled();
});

test("a query of several lines builds a result that can become the document", async ({ app }) => {
  await app.opened({ "shelf.xml": SHELF });
  await app.paste(app.xpath, "declare variable $least := 10;\n<dear>{");
  await app.page.keyboard.press("Enter");
  await app.page.keyboard.insertText("//book[price > $least]/title }</dear>");
  await expect(lines(app.xpath)).toHaveCount(3);
  await expect(app.values).toHaveText(["<dear><title>Germinal</title></dear>"]);
  await app.button("Use as document").click();
  await expect(app.document).toHaveText("<dear><title>Germinal</title></dear>");
  await expect(app.values).toHaveText(["Germinal"]);
  await expect(app.menu("Open document").locator("option")).toHaveText(["shelf.xml", "result.xml"]);
});
