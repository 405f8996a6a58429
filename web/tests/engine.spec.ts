import { expect, RUNAWAY, test } from "./playground.ts";

const MANY = `<r>${"<a/>".repeat(300)}</r>`;

test("the editors work while the engine loads, with progress shown", async ({
  unopened: app,
  site,
}) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await app.page.route("**/wasm-*", (route) => released.then(() => route.continue()));
  await app.page.goto(site.url);
  const progress = app.page.getByRole("progressbar", { name: "Loading the engine" });
  await expect(progress).toHaveAttribute("value", /^0\.\d+/);
  await app.document.fill("<r><a>early</a></r>");
  await app.xpath.fill("//a");
  await expect(app.summary).toContainText("when the engine has loaded");
  release();
  await expect(app.values).toHaveText(["early"]);
  await expect(app.page.getByRole("progressbar")).toBeHidden();
  expect(app.page.workers()).toHaveLength(1);
});

test("an engine that cannot be loaded is reported", async ({ unopened: app, site }) => {
  await app.page.route("**/stdlib-*", (route) => route.fulfill({ status: 404, body: "no" }));
  await app.page.goto(site.url);
  await expect(app.summary).toContainText(/did not load.*404/);
  await expect(app.page.getByText("The engine could not start")).toBeVisible();
});

test("a runaway expression can be stopped, and the text stays", async ({ app }) => {
  await app.query(MANY, "1");
  await app.paste(app.xpath, RUNAWAY);
  await app.button("Stop").click();
  await expect(app.summary).toHaveText("Stopped.");
  await expect(app.xpath).toHaveText(RUNAWAY);
  await app.paste(app.xpath, "count(//a)");
  await expect(app.values).toHaveText(["300"]);
});

test("a runaway expression stops by itself, and gives way to a new one", async ({ app }) => {
  await app.query(MANY, RUNAWAY);
  await expect(app.summary).toHaveText("Stopped after 10 seconds.");
  await expect(app.xpath).toHaveText(RUNAWAY);
  await app.paste(app.xpath, "count(/r)");
  await expect(app.values).toHaveText(["1"]);

  await app.paste(app.xpath, RUNAWAY);
  const restarted = app.page.waitForEvent("worker");
  await app.button("Stop").click();
  await app.button("Run with no time limit").click();
  await restarted;
  await expect(app.button("Stop")).toBeVisible();
  await app.paste(app.xpath, "count(//a)");
  await expect(app.values).toHaveText(["300"]);
});
