/** Keeps the results, and their marks in the editors, in step with the workspace. */

import { button, byId, element } from "../dom.ts";
import type { Editor } from "../editors/editor.ts";
import { type Engine, Stopped } from "../engine/engine.ts";
import {
  type Call,
  GROUPS,
  type Input,
  type Mark,
  type Place,
  type Tab,
} from "../engine/protocol.ts";
import { timeAllowed } from "../engine/time-limits.ts";
import { callOf } from "../inputs/call.ts";
import { offerChoices } from "../inputs/options.ts";
import { applyPatch, reuse } from "../inputs/reuse.ts";
import type { Workspace } from "../inputs/workspace.ts";
import { Latest } from "../latest.ts";
import { attempt, messageOf } from "../notice.ts";
import type { Actions } from "./actions.ts";
import { Panel } from "./panel.ts";
import { render } from "./views.ts";

const TABS_WITH_CHOICES: Tab[] = ["validate", "schema", "xslt"];
const TAB_OF_PANE: Partial<Record<Input, Tab>> = {
  documents: "check",
  schemas: "validate",
  stylesheets: "xslt",
};

interface Run {
  /** The offset of each page so far. The last is the one to show. */
  offsets: number[];
  unlimited?: boolean;
}

export class Runner {
  readonly #workspace: Workspace;
  readonly #engine: Engine;
  readonly #panel: Panel;
  readonly #latest = new Latest();
  readonly #onSettled: () => void;
  /** Null while the inputs are newer than the results. */
  #marks: Mark[] | null = null;
  #isStopped = false;

  constructor(workspace: Workspace, engine: Engine, onSettled: () => void) {
    this.#workspace = workspace;
    this.#engine = engine;
    this.#onSettled = onSettled;
    const onDisk = () => workspace.documents.disk.pathsOf(workspace.documents.files);
    this.#panel = new Panel(engine, onDisk, () => {
      const reason = new Stopped("Stopped.");
      this.#latest.cancel();
      engine.stop(reason);
      this.#showError(reason);
    });
    this.#panel.show({ summary: "Results appear when the engine has loaded." });
  }

  refresh(delayMs: number, run: Run = { offsets: [0] }): void {
    if (this.#isStopped) {
      this.#panel.show({ summary: run.unlimited ? "Running with no time limit…" : "Running…" });
    }
    this.#isStopped = false;
    this.#marks = null;
    this.#panel.wait();
    this.#latest.schedule(delayMs, async (signal) => {
      try {
        await this.#run(run, signal);
        this.#onSettled();
      } catch (error) {
        if (!signal.aborted) this.#showError(error);
      }
    });
  }

  /** Each editor gets the marks of the file that it shows. */
  markEditors(marks = this.#marks): void {
    if (!(this.#marks = marks)) return;
    const workspace = this.#workspace;
    const mark = (editor: Editor, input: Input, file?: string) => {
      editor.mark(marks.filter((each) => each.input === input && each.file === file));
    };
    for (const group of GROUPS)
      mark(workspace[group].editor, group, workspace[group].openFile.name);
    for (const input of ["xpath", "json"] as const) mark(workspace[input], input);
    workspace.edits.editors.forEach((editor, index) => {
      mark(editor, "edits", String(index));
    });
  }

  async #run(run: Run, signal: AbortSignal): Promise<void> {
    const [workspace, engine] = [this.#workspace, this.#engine];
    const about = workspace.contents;
    const facts = await engine.facts(about, signal);
    if (facts.namespaces) workspace.bindings.follow(facts.namespaces);
    if (TABS_WITH_CHOICES.includes(workspace.tab)) {
      offerChoices(await engine.ask("choices", { tab: workspace.tab }, { about, signal }));
    }
    const call = callOf(workspace);
    if (typeof call === "string") {
      this.markEditors(facts.marks);
      this.#panel.show({ summary: call });
      return;
    }
    const offset = run.offsets.at(-1) ?? 0;
    const terms = { ...timeAllowed(call.tab, about, run.unlimited), about, signal };
    const outcome = await engine.ask("run", { call, offset }, terms);
    this.markEditors(outcome.marks);
    const hasResult = outcome.kind !== "failure" || Boolean(outcome.patch);
    this.#panel.show({
      summary: outcome.summary,
      tone: outcome.tone,
      details: render(outcome, this.#actions(call, run, signal)),
      origin: outcome.kind === "prompt" ? undefined : { call, offset, about, hasResult },
    });
  }

  #actions(call: Call, run: Run, signal: AbortSignal): Actions {
    const workspace = this.#workspace;
    const turn = (offsets: number[]) => {
      this.refresh(0, { ...run, offsets });
    };
    // Results that are out of date stay on show for a moment, but their places mean nothing.
    const whileCurrent =
      <Values extends unknown[]>(action: (...values: Values) => void) =>
      (...values: Values) => {
        if (!signal.aborted) action(...values);
      };
    const { columns, bindings, contents: about } = workspace;
    const engine = this.#engine;
    const ifCurrent = <Reply>(reply: Reply) => {
      if (signal.aborted) throw new Error("Nothing was done, because the inputs changed.");
      return reply;
    };
    let isApplying = false;
    return {
      reveal: whileCurrent(this.#reveal.bind(this)),
      query: whileCurrent((path) => {
        workspace.query(path, bindings.useSuggested.bind(bindings));
      }),
      applyFix: whileCurrent(workspace.applyFix.bind(workspace)),
      turnPage: whileCurrent((offset) => {
        turn([...run.offsets, offset]);
      }),
      turnBack:
        run.offsets.length > 1
          ? whileCurrent(turn.bind(null, run.offsets.slice(0, -1)))
          : undefined,
      reuse: whileCurrent(reuse.bind(null, workspace)),
      sort: columns.sort,
      sortBy: whileCurrent(columns.sortBy.bind(columns)),
      addFields: whileCurrent(() => {
        attempt("Finding the fields…", async () => {
          columns.add(await engine.ask("fields", { call }, { about }).then(ifCurrent));
        });
      }),
      applyPatch: whileCurrent(() => {
        if (isApplying) return;
        isApplying = true;
        attempt("Applying the patch…", async () => {
          const files = engine.ask("patched_files", { call }, { about });
          applyPatch(workspace, await files.then(ifCurrent).finally(() => (isApplying = false)));
        });
      }),
      showRepairs: whileCurrent(workspace.choose.bind(workspace, "check")),
      declarations: (path) => engine.ask("declarations", { call, path }, { about }),
    };
  }

  #reveal(place: Place, focus = false): void {
    const workspace = this.#workspace;
    const { input, file = "" } = place;
    let editor: Editor | undefined;
    if (input === "xpath" || input === "json") editor = workspace[input];
    else if (input === "edits") editor = workspace.edits.editors[Number(file)];
    else {
      const tab = TAB_OF_PANE[input];
      if (tab && byId(input, HTMLElement).hidden) workspace.choose(tab);
      workspace[input].open(file);
      editor = workspace[input].editor;
    }
    editor?.reveal(place);
    if (focus) editor?.view.focus();
  }

  #showError(error: unknown): void {
    const unlimited = this.refresh.bind(this, 0, { offsets: [0], unlimited: true });
    const advice = element(
      "div",
      { className: "message" },
      element("p", {}, "Your text is as you left it. Change it to run again."),
      button("small", unlimited, "Run with no time limit"),
    );
    this.#isStopped = error instanceof Stopped;
    this.markEditors([]);
    this.#panel.show({
      summary: messageOf(error),
      tone: "bad",
      details: this.#isStopped ? [advice] : [],
    });
  }
}
