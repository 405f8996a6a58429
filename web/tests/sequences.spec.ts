/**
 * Random sequences of clicks. After each click the verdict must be that of a page which has only
 * been given what is on show, and so must the shared link's and the copied call's.
 * `make test-web-sequences` runs more and longer ones.
 */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, type Files, type Playground, rules, schema, test } from "./playground.ts";
import { askServer } from "./server.ts";

const SEEDS = Number(process.env.SEEDS ?? 1);
const STEPS = Number(process.env.STEPS ?? 10);
const EMPTY_PAGE = `#v3.${deflateSync('{"tab": "validate"}').toString("base64url")}`;
const MENUS = ["Main schema", "Version", "Phase", "DTD"];

const invoice = (total: string) => `<invoice><total>${total}</total></invoice>`;
const totalOf = (type: string) =>
  `<xs:element name="invoice"><xs:complexType><xs:sequence><xs:element name="total" type="${type}"/></xs:sequence></xs:complexType></xs:element>`;
const DOCUMENTS: Record<string, string> = {
  "right.xml": invoice("5"),
  "wrong.xml": invoice("7"),
  "words.xml": invoice("five"),
  "typed.xml": `<!DOCTYPE invoice SYSTEM "loose.dtd">${invoice("5")}`,
  "order.xml": "<order/>",
  "cut.xml": "<invoice>",
};
const SCHEMAS: Record<string, string> = {
  "invoice.xsd": schema(`<xs:include schemaLocation="types.xsd"/>${totalOf("Amount")}`),
  "types.xsd": schema('<xs:simpleType name="Amount"><xs:list itemType="xs:int"/></xs:simpleType>'),
  "any.xsd": schema(totalOf("xs:string")),
  "order.rnc": "element order { empty }",
  "total.sch": rules(`<phase id="none"/><pattern><rule context="invoice">
    <assert test="xs:int(total) = 5">Wrong total.</assert></rule></pattern>`),
  "loose.dtd": "<!ELEMENT invoice (total)><!ELEMENT total ANY>",
  "strict.dtd": "<!ELEMENT invoice EMPTY>",
};

/** A linear congruential generator, with the constants of Numerical Recipes. */
function randomness(seed: number) {
  const below = (bound: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * bound);
  };
  const pick = <Item>(items: Item[]) => items[below(items.length)]!;
  const some = (files: Record<string, string>, most: number): Files =>
    Object.fromEntries(Array.from({ length: 1 + below(most) }, () => pick(Object.entries(files))));
  return { pick, some };
}

function stepsOn(app: Playground, { pick, some }: ReturnType<typeof randomness>) {
  const { page } = app;
  const press = (id: string) => page.locator(`#${id}:enabled:visible`).evaluateAll(click);
  const chooseIn = async (name: string) => {
    if (await app.menu(name).isHidden()) return;
    await app.choose(name, pick(await app.menu(name).locator("option").allTextContents()));
  };
  const add = (files: Files, button: string) => app.opening(() => app.open(files, button));
  return {
    "open both": () => app.opened({ ...some(DOCUMENTS, 2), ...some(SCHEMAS, 3) }),
    "open documents": () => app.opened(some(DOCUMENTS, 2)),
    "open schemas": () => app.opened(some(SCHEMAS, 2)),
    "add documents": () => add(some(DOCUMENTS, 1), "Add files"),
    "add schemas": () => add(some(SCHEMAS, 2), "Add schemas"),
    "remove a document": () => chooseIn("Open document").then(() => press("documents-remove")),
    "remove a schema": () => chooseIn("Open schema").then(() => press("schemas-remove")),
    "clear the schemas": () => press("schemas-clear"),
    "paste a document": () => app.paste(app.document, pick(Object.values(DOCUMENTS))),
    "paste a schema": () => app.paste(app.schema, pick(Object.values(SCHEMAS))),
    "choose the main schema": () => chooseIn("Main schema"),
    "choose an option": () => chooseIn(pick(MENUS)),
    "choose the scope": () => chooseIn("Open document").then(() => press("all-files")),
    keep: () => app.button("Keep them").evaluateAll(click),
    undo: () => press("undo"),
    "undo twice, and redo": () =>
      press("undo")
        .then(() => press("undo"))
        .then(() => press("redo")),
  };
}

function click(controls: HTMLElement[]): void {
  controls[0]?.click();
}

/** Each file of a pane as its editor shows it. */
function filesOnShow({ page }: Playground, pane: string): Promise<Record<string, string>> {
  return page.locator(`#${pane}-menu`).evaluate((menu: HTMLSelectElement, pane) => {
    const show = (name: string) => {
      menu.value = name;
      menu.dispatchEvent(new Event("change"));
      const lines = document.querySelectorAll(`#${pane} .cm-line:not(:has(.cm-placeholder))`);
      return [name, [...lines].map((line) => line.textContent).join("\n")] as const;
    };
    const open = menu.value;
    const files = [...menu.options].map(({ value }) => show(value));
    show(open);
    return Object.fromEntries(files);
  }, pane);
}

async function verdictOf(app: Playground) {
  await app.settled();
  return [await app.summary.getAttribute("class"), await app.results.innerText()];
}

async function follow(app: Playground, link: string): Promise<void> {
  await app.opening(() => app.paste(app.document, link));
}

async function giveWhatIsOnShow(fresh: Playground, app: Playground): Promise<void> {
  await follow(fresh, EMPTY_PAGE);
  for (const [pane, button] of [
    ["documents", "Add files"],
    ["schemas", "Add schemas"],
  ] as const) {
    // The order of opening must play no part.
    const files = Object.fromEntries(Object.entries(await filesOnShow(app, pane)).reverse());
    await fresh.opening(() => fresh.open(files, button));
  }
  await fresh.menu("Open document").selectOption(await app.menu("Open document").inputValue());
  if (!(await app.page.locator("#all-files").isChecked())) {
    await fresh.page.locator("#all-files").evaluateAll(click);
  }
  for (const name of MENUS) {
    if (await app.menu(name).isHidden()) continue;
    // An entry that the files no longer offer stays on show, and no fresh page can choose it.
    await fresh.menu(name).evaluate(
      (menu: HTMLSelectElement, value) => {
        if (menu.value === value) return;
        menu.add(new Option(value, value));
        menu.value = value;
        menu.dispatchEvent(new Event("input", { bubbles: true }));
      },
      await app.menu(name).inputValue(),
    );
  }
}

/** Null if the page says why no call would give its result. */
async function copiedCall(app: Playground): Promise<string | null> {
  await app.button("Copy MCP call").click();
  await expect(app.notice).toContainText(/Copied the call|No call would give this result/);
  const said = await app.notice.innerText();
  if (/No call would|First save/.test(said)) return null;
  return app.page.evaluate(() => navigator.clipboard.readText());
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`sequence ${seed} gives the verdicts of a fresh page`, async ({ app, colleague }) => {
    test.setTimeout(60_000 + STEPS * 20_000);
    const folder = test.info().outputPath("disk");
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(DOCUMENTS)) writeFileSync(join(folder, name), text);
    const random = randomness(seed * 7919);
    const steps = stepsOn(app, random);
    const calls: { line: string; summary: string; taken: string }[] = [];
    const taken: string[] = [];
    await follow(app, EMPTY_PAGE);
    await steps["open both"]();
    while (taken.length < STEPS) {
      const [name, step] = random.pick(Object.entries(steps));
      taken.push(name);
      await step();
      if (await app.menu("Main schema").isHidden()) await app.tab("Validate");
      const verdict = await verdictOf(app);
      await giveWhatIsOnShow(colleague, app);
      expect(await verdictOf(colleague), `fresh page after: ${taken.join(", ")}`).toEqual(verdict);
      await app.settled();
      const line = verdict[0] === "prompt" ? null : await copiedCall(app);
      if (line)
        calls.push({ line, summary: await app.summary.innerText(), taken: taken.join(", ") });
      await follow(colleague, await app.copy("Share"));
      expect(await verdictOf(colleague), `link after: ${taken.join(", ")}`).toEqual(verdict);
    }

    const lines = calls.map(({ line }) => line);
    const replies = askServer(lines, "--documents", folder) as (Reply | undefined)[];
    expect(calls.length).toBeGreaterThan(0);
    calls.forEach(({ summary, taken }, index) => {
      const { valid = false, violation_count = 0 } = replies[index] ?? {};
      const shown = Number(/^Invalid: (\d+)/.exec(summary)?.[1] ?? 0);
      const expected = [summary.startsWith("Valid"), shown];
      expect([valid, violation_count], `call after: ${taken}: ${summary}`).toEqual(expected);
    });
  });
}

interface Reply {
  valid?: boolean;
  violation_count?: number;
}
