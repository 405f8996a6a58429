import { chosen, expect, lines, test, underlined } from "./playground.ts";

const LIST = "<list>\n  <!-- keep -->\n  <item n='1'>a</item>\n  <item n='2'>b</item>\n</list>\n";

test("edits show their patch, and change the document only when applied", async ({ app }) => {
  await app.tab("Edit");
  await app.paste(app.document, LIST);
  await app.paste(app.textbox("Nodes to edit"), "//item[1]");
  await app.choose("Action", "Set attribute");
  await app.textbox("Attribute name").fill("n");
  await app.page.getByRole("checkbox", { name: "Computed" }).check();
  await app.textbox("Value").fill("@n + 10");
  await app.button("Add edit").click();
  await app.page.mouse.click(...(await app.pointAt("item n='2'")));
  await app.button("/list/item[2]").click();
  await app.menu("Action").last().selectOption("Delete");
  await app.settled();
  const patch = app.textbox("Patch");
  await expect(patch.locator(".added")).toHaveText(["+  <item n='11'>a</item>"]);
  await expect(patch.locator(".removed")).toHaveCount(2);
  await expect(lines(app.document)).toHaveText(LIST.split("\n"));

  await app.copy("Copy");
  const [notice, apply] = [await app.notice.boundingBox(), await app.button("Apply").boundingBox()];
  expect(notice!.x + notice!.width).toBeLessThan(apply!.x);
  await app.button("Apply").click();
  await expect(lines(app.document)).toHaveText([
    "<list>",
    "<!-- keep -->",
    "<item n='11'>a</item>",
    "</list>",
    "",
  ]);
  await app.undo();
  await expect(lines(app.document)).toHaveText(LIST.split("\n"));
  await expect(app.summary).toHaveText("2 changes, not yet applied");
});

test("an edit that cannot be made says why, and offers nothing to apply", async ({ app }) => {
  const nodes = app.textbox("Nodes to edit");
  await app.tab("Edit");
  await app.paste(nodes, "/*");
  await app.choose("Action", "Delete");
  await expect(app.results).toContainText("root");
  await app.paste(nodes, "//entry[nope()]");
  await expect(underlined(nodes)).toHaveText("nope");
  await expect(app.button("Apply")).toBeHidden();
});

test("two documents are compared side by side, by meaning", async ({ app }) => {
  await app.tab("Compare");
  await app.drop({
    "old.xml": "<r>\n<a id='1' at='9'>x</a>\n<a id='2'>y</a>\n</r>",
    "then.xml": '<r><a at="10" id="1">x</a><a id="2">y</a>\n<b/></r>',
  });
  await expect(app.summary).toHaveText("2 changes");
  const [left, right] = [await app.document.boundingBox(), await app.other.boundingBox()];
  expect(right!.y).toBe(left!.y);
  expect(right!.x).toBeGreaterThan(left!.x + left!.width);
  await expect(app.other.locator(".added")).toHaveText("<b/>");
  await app.entries.filter({ hasText: "changed" }).click();
  await expect(chosen(app.document)).toHaveText("at='9'");
  await expect(chosen(app.other)).toHaveText('at="10"');

  await app.textbox("Ignore").fill("//@at\n//b");
  await expect(app.summary).toContainText("The documents are equal");
  await app.open({ "broken.xml": "<r></x>" }, "Open other");
  await expect(underlined(app.other)).toContainText("x");
  await expect(underlined(app.document)).toHaveCount(0);
});

test("two of the open documents can be compared", async ({ app }) => {
  await app.drop({ "a.xml": "<r>1</r>", "b.xml": "<r>1</r>", "c.xml": "<r>2</r>" });
  await expect(app.menu("Open document")).toHaveValue("a.xml");
  await app.tab("Compare");
  await app.choose("Compare with another of the documents", "b.xml");
  await expect(app.summary).toContainText("equal");
  await app.choose("Open document", "c.xml");
  await expect(app.summary).toHaveText("1 change");
});

test("nodes are wrapped and unwrapped, and an optional edit may find none", async ({ app }) => {
  const added = app.textbox("Patch").locator(".added");
  await app.tab("Edit");
  await app.paste(app.document, "<p>a <b>bold</b> word</p>");
  await app.paste(app.textbox("Nodes to edit"), "//b");
  await app.choose("Action", "Wrap in");
  await app.textbox("Value").fill("i");
  await expect(added).toHaveText(["+<p>a <i><b>bold</b></i> word</p>"]);
  await app.choose("Action", "Unwrap");
  await expect(added).toHaveText(["+<p>a bold word</p>"]);
  await app.paste(app.textbox("Nodes to edit"), "//u");
  await expect(app.summary).toHaveClass("bad");
  await app.page.getByRole("checkbox", { name: "Optional" }).check();
  await app.reopenLink();
  await expect(app.summary).toHaveText("The edits change nothing");
});

test("Set attribute works on an attribute's path", async ({ app }) => {
  const added = app.textbox("Patch").locator(".added");
  await app.tab("Edit");
  await app.paste(app.document, LIST);
  await app.paste(app.textbox("Nodes to edit"), "/list/item[2]/@n");
  await app.choose("Action", "Set attribute");
  await app.textbox("Value").fill("9");
  await expect(added).toHaveText(["+  <item n='9'>b</item>"]);
  await app.textbox("Attribute name").fill("m");
  await expect(added).toHaveText(["+  <item n='2' m='9'>b</item>"]);
});

test("the sides of a comparison can be swapped", async ({ app }) => {
  await app.tab("Compare");
  await app.opened({ "v1.xml": "<r/>", "v2.xml": "<r><a/></r>" });
  await expect(app.entries).toContainText("added");
  await app.button("Swap").click();
  await expect(app.entries).toContainText("removed");
  await expect(app.menu("Open document")).toHaveValue("v2.xml");
  await expect(app.menu("Other file")).toHaveValue("v1.xml");
});
