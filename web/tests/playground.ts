/** The page as a user works it, and the fixtures that open it. */

import { readFile } from "node:fs/promises";
import {
  test as base,
  type Browser,
  expect,
  type Locator,
  type Page,
  type WorkerInfo,
} from "@playwright/test";
import { serve, type Site } from "./site.ts";

export { expect };

/** XPath 1.0 that would take years on a few hundred elements. */
export const RUNAWAY = "count(//*[(.|//*)[(.|//*)[(.|//*)[(.|//*)[(.|//*)[@no]]]]]])";

const GROUPS = {
  Explore: ["Query", "Table", "Outline"],
  Verify: ["Validate", "Check", "Schema"],
  Change: ["Edit", "Format", "Compare"],
  Transform: ["XSLT", "Convert"],
};
export const TABS = Object.values(GROUPS).flat();

export const rules = (body: string) =>
  `<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2">\n${body}</schema>`;

export const schema = (body: string, attributes = "") =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" ${attributes}>${body}</xs:schema>`;

export type Files = Record<string, Buffer | string>;

export class Playground {
  readonly page: Page;
  readonly document: Locator;
  readonly xpath: Locator;
  readonly json: Locator;
  readonly schema: Locator;
  readonly stylesheet: Locator;
  readonly other: Locator;
  readonly results: Locator;
  readonly summary: Locator;
  readonly values: Locator;
  readonly output: Locator;
  readonly notice: Locator;
  readonly entries: Locator;
  /** Every address that the page has asked for. */
  readonly requests: string[] = [];

  constructor(page: Page) {
    this.page = page;
    this.document = this.textbox("XML document");
    this.xpath = this.textbox("XPath");
    this.json = this.textbox("JSON value");
    this.schema = this.textbox("Schema");
    this.stylesheet = this.textbox("Stylesheet");
    this.other = this.textbox("Other document");
    this.output = this.textbox("Output");
    this.results = page.getByRole("region", { name: "Results", exact: true });
    this.summary = this.results.getByRole("status");
    this.values = this.results.locator(".value");
    this.entries = this.results.locator(".entry");
    this.notice = page.getByRole("alert");
    page.context().on("request", (request) => this.requests.push(request.url()));
  }

  textbox(name: string): Locator {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async tab(name: string): Promise<void> {
    const tab = this.page.getByRole("tab", { name });
    const [group = ""] = Object.entries(GROUPS).find(([, tabs]) => tabs.includes(name)) ?? [];
    if (await tab.isHidden()) await this.button(group).click();
    // A click on the open tab would run it again, and its first result would ignore clicks.
    if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  }

  menu(name: string): Locator {
    return this.page.getByRole("combobox", { name, exact: true });
  }

  async choose(name: string, label: string): Promise<void> {
    await this.menu(name).selectOption({ label });
  }

  async example(name: string): Promise<void> {
    await this.choose("Examples", name);
    await this.settled();
  }

  async undo(): Promise<void> {
    await this.page.getByRole("banner").getByRole("button", { name: "Undo" }).click();
  }

  /** Opens a link in the running page, as following one to the same address does. */
  async follow(fragment: string): Promise<void> {
    await this.page.evaluate((hash) => (location.hash = hash), fragment);
  }

  /** For tests that need no results, and so no wait for Python. */
  async visitWithoutEngine(address: string): Promise<void> {
    await this.page.route("**/wasm-*", () => undefined);
    await this.page.goto(address);
    await expect(this.document).toContainText("Harbour notices");
  }

  /** Replaces an editor's text as a paste does. */
  async paste(editor: Locator, text: string): Promise<void> {
    await editor.press("ControlOrMeta+a");
    await editor.evaluate((target, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, text);
  }

  async query(xml: string, xpath: string): Promise<void> {
    await this.paste(this.document, xml);
    await this.paste(this.xpath, xpath);
    await this.settled();
  }

  async settled(): Promise<void> {
    await expect(this.results).toHaveAttribute("aria-busy", "false");
  }

  async open(files: Files, button = "Open file"): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button(button).click();
    const chosen = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "application/octet-stream",
      buffer: Buffer.from(content),
    }));
    await (await chooser).setFiles(chosen);
  }

  async drop(files: Files): Promise<void> {
    const contents = Object.entries(files).map(([name, content]) => ({
      name,
      bytes: [...Buffer.from(content)],
    }));
    const dataTransfer = await this.page.evaluateHandle((dropped) => {
      const transfer = new DataTransfer();
      for (const file of dropped)
        transfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
      return transfer;
    }, contents);
    await this.document.dispatchEvent("drop", { dataTransfer });
  }

  /** Drops files, and waits for their results. */
  opened(files: Files): Promise<void> {
    return this.opening(() => this.drop(files));
  }

  async opening(action: () => Promise<void>): Promise<void> {
    const undo = this.page.locator("#undo");
    await undo.evaluate((button: HTMLElement) => (button.title = ""));
    await action();
    await expect(undo).toHaveAttribute("title", /^Undo: Opened/);
    await this.settled();
  }

  /** Shares the page, replaces all that it holds, and opens the link. */
  async reopenLink(): Promise<void> {
    const link = await this.copy("Share");
    await this.example("Atom feed");
    await this.opening(() => this.paste(this.xpath, link));
  }

  /** A real drag, for a folder or a large file. */
  async dropFromDisk(...files: string[]): Promise<void> {
    const devtools = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "dragOver", "drop"] as const) {
      await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 400, data });
    }
  }

  async copy(button: string): Promise<string> {
    await this.button(button).click();
    await expect(this.notice).toContainText(/copied/i);
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async download(button = "Download"): Promise<{ name: string; bytes: Buffer }> {
    const started = this.page.waitForEvent("download");
    await this.button(button).click();
    const download = await started;
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** A point in the first character of a text in the document, `across` its width. */
  pointAt(text: string, across = 0.3): Promise<readonly [number, number]> {
    return this.document.evaluate(
      (editor, { text, across }) => {
        const nodes = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
        let offset = editor.textContent.indexOf(text);
        while (offset >= (nodes.nextNode() as Text).length)
          offset -= (nodes.currentNode as Text).length;
        const range = new Range();
        range.setStart(nodes.currentNode, offset);
        range.setEnd(nodes.currentNode, offset + 1);
        const { x, y, width, height } = range.getBoundingClientRect();
        return [x + width * across, y + height / 2] as const;
      },
      { text, across },
    );
  }

  /** The table's cells, row by row. */
  rows(): Promise<string[][]> {
    return this.results
      .locator("tbody tr")
      .evaluateAll((rows) =>
        rows.map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent)),
      );
  }
}

/** An editor's text, line by line. */
export function lines(editor: Locator): Locator {
  return editor.locator(".cm-line");
}

export function underlined(editor: Locator, severity = "error"): Locator {
  return editor.locator(`.cm-lintRange-${severity}`);
}

/** The node that the last click on a result went to. */
export function chosen(editor: Locator): Locator {
  return editor.locator(".chosen");
}

export const test = base.extend<
  { app: Playground; unopened: Playground },
  { site: Site; shared: Playground; colleague: Playground }
>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
    async ({}, use) => {
      const site = await serve("dist/web");
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  shared: [openPage, { scope: "worker" }],
  /** Another page, with an engine of its own. */
  colleague: [openPage, { scope: "worker" }],
  /** One page serves most tests, because starting Python takes seconds. An example resets it. */
  app: async ({ shared, viewport }, use) => {
    await shared.page.setViewportSize(viewport!);
    await shared.example("Atom feed");
    await shared.button("Dismiss").evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
    await withoutErrors(shared.page, () => use(shared));
  },
  unopened: async ({ page }, use) => {
    await use(new Playground(page));
  },
});

async function openPage(
  { browser, site }: { browser: Browser; site: Site },
  use: (playground: Playground) => Promise<void>,
  { project }: WorkerInfo,
): Promise<void> {
  const { viewport, permissions } = project.use;
  const page = await browser.newPage({ viewport, permissions });
  const playground = new Playground(page);
  await page.goto(site.url);
  await use(playground);
  await page.close();
}

async function withoutErrors(page: Page, run: () => Promise<void>): Promise<void> {
  await page.clearPageErrors();
  await page.clearConsoleMessages();
  await run();
  expect(await page.pageErrors()).toEqual([]);
  expect((await page.consoleMessages()).map((message) => message.text())).toEqual([]);
}
