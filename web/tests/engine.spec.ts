import { gzipSync } from "node:zlib";
import { expect, RUNAWAY, test } from "./playground.ts";

const MANY = `<r>${"<a/>".repeat(300)}</r>`;

test("while the engine loads the editors work, and a file does not overwrite later typing", async ({
  unopened: app,
  site,
}) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await app.page.route("**/wasm-*", (route) => released.then(() => route.continue()));
  await app.page.clock.install();
  await app.page.goto(site.url);
  const progress = app.page.getByRole("progressbar", { name: "Loading the engine" });
  await expect(progress).toHaveAttribute("value", /^0\.\d+/);
  await app.open({ "slow.xml": "<r><a>from the file</a></r>" });
  await app.document.fill("<r><a>early</a></r>");
  await app.xpath.fill("//a");
  await expect(app.summary).toContainText("when the engine has loaded");
  release();
  await expect(app.notice).toContainText("You typed while the page was reading slow.xml");
  await expect(app.values).toHaveText(["early"]);
  await app.button("Open anyway").click();
  await expect(app.values).toHaveText(["from the file"]);
  await expect(app.page.getByRole("progressbar")).toBeHidden();
  expect(app.page.workers()).toHaveLength(1);

  await test.step("a runaway expression stops by itself", async () => {
    await app.query(MANY, "1");
    await app.paste(app.xpath, RUNAWAY);
    await expect(app.button("Stop")).toBeVisible();
    await expect(async () => {
      await app.page.clock.fastForward(11_000);
      await expect(app.summary).toHaveText("Stopped after 10 seconds.", { timeout: 500 });
    }).toPass();
    await expect(app.xpath).toHaveText(RUNAWAY);
  });
});

const DAMAGE: Record<string, (bytes: Buffer) => Buffer> = {
  "cut short": (bytes) => bytes.subarray(0, bytes.length >> 1),
  "with a wrong byte": (bytes) => bytes.fill(0, 5000, 5004),
  "of other content": () => gzipSync("<html>Sign in</html>"),
};

for (const [part, damage] of [
  ["wasm", "cut short"],
  ["wasm", "of other content"],
  ["stdlib", "with a wrong byte"],
  ["worker", "cut short"],
] as const) {
  test(`the engine's ${part} file ${damage} is reported`, async ({ unopened: app, site }) => {
    await app.page.route(`**/${part}-*`, async (route) => {
      await route.fulfill({ body: DAMAGE[damage]!(await (await route.fetch()).body()) });
    });
    await app.page.goto(site.url);
    await expect(app.summary).toContainText("files are damaged");
    await expect(app.page.getByText("The engine could not start")).toBeVisible();
  });
}

test("an engine that cannot be loaded is reported", async ({ unopened: app, site }) => {
  await app.page.route("**/stdlib-*", (route) => route.fulfill({ status: 404, body: "no" }));
  await app.page.goto(site.url);
  await expect(app.summary).toContainText(/did not load.*404/);
  await expect(app.page.getByText("The engine could not start")).toBeVisible();
});

test("a runaway expression can be stopped, run with no limit, and gives way to a new one", async ({
  app,
}) => {
  await app.query(MANY, "1");
  await app.paste(app.xpath, RUNAWAY);
  const restarted = app.page.waitForEvent("worker");
  await app.button("Stop").click();
  await expect(app.summary).toHaveText("Stopped.");
  await expect(app.xpath).toHaveText(RUNAWAY);
  await app.button("Run with no time limit").click();
  await expect(app.summary).toHaveText("Running with no time limit…");
  await restarted;
  await expect(app.button("Stop")).toBeVisible();
  await app.paste(app.xpath, "count(//a)");
  await expect(app.values).toHaveText(["300"]);
});

test("a slow Copy shows its progress", async ({ app }) => {
  await app.query(MANY, "count(//a)");
  // The worker's next message is held back until the test lets it through.
  const worker = app.page.workers().at(-1)!;
  await worker.evaluate(() => {
    const handle = self.onmessage!;
    self.onmessage = (event: MessageEvent<{ method: string }>) => {
      if (event.data.method !== "result_text") return void handle.call(self, event);
      self.onmessage = handle;
      self.addEventListener("release", () => void handle.call(self, event), { once: true });
    };
  });
  await app.button("Copy").click();
  await expect(app.notice.getByRole("progressbar", { name: "Copying" })).toBeVisible();
  await worker.evaluate(() => self.dispatchEvent(new Event("release")));
  await expect(app.notice).toContainText("Copied");
  await expect(app.notice.getByRole("progressbar")).toBeHidden();
});
