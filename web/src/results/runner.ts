/** Keeps the results, and their marks in the editors, in step with the workspace. */

import type { Text } from "@codemirror/state";
import { button, element } from "../dom.ts";
import { highlight } from "../editors/highlights.ts";
import { type Engine, Stopped } from "../engine/engine.ts";
import type { Call, Input, Outcome, Problem, Span } from "../engine/protocol.ts";
import type { Workspace } from "../inputs/workspace.ts";
import { Latest } from "../latest.ts";
import { messageOf } from "../notice.ts";
import { Panel } from "./panel.ts";
import { render } from "./views.ts";

// Half-typed expressions run away easily. A large schema is slow once, and then cached.
const QUERY_PATIENCE = { limitSeconds: 10, graceSeconds: 1 };
const OTHER_PATIENCE = { limitSeconds: 90, graceSeconds: 30 };
const CHARACTERS_PER_EXTRA_SECOND = 500_000;

const TONES = { failure: "bad", violations: "bad", passed: "good" } as const;

type Problems = Partial<Record<Input, Problem[]>>;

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

  constructor(workspace: Workspace, engine: Engine, onSettled: () => void) {
    this.#workspace = workspace;
    this.#engine = engine;
    this.#onSettled = onSettled;
    this.#panel = new Panel(engine, () => {
      const reason = new Stopped("Stopped.");
      this.#latest.cancel();
      engine.stop(reason);
      this.#showError(reason);
    });
    this.#panel.show({ summary: "Results appear when the engine has loaded." });
  }

  refresh(delayMs: number, run: Run = { offsets: [0] }): void {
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

  async #run(run: Run, signal: AbortSignal): Promise<void> {
    const workspace = this.#workspace;
    const about = workspace.takesJson ? undefined : workspace.document.doc;
    const facts = about && (await this.#engine.facts(about, signal));
    if (facts?.namespaces) workspace.bindings.follow(facts.namespaces);
    const call = workspace.call();
    if (typeof call === "string") {
      this.#mark({ document: facts?.problem ? [facts.problem] : [] });
      this.#panel.show({ summary: call });
      return;
    }
    const terms = { ...patience(call, about, run), about, signal };
    const outcome = await this.#engine.ask("run", { call, offset: run.offsets.at(-1) ?? 0 }, terms);
    this.#mark(problemsOf(outcome), outcome.kind === "matches" ? outcome.highlights : []);
    this.#panel.show({
      summary: outcome.summary,
      tone: outcome.kind in TONES ? TONES[outcome.kind as keyof typeof TONES] : "plain",
      details: this.#render(outcome, run, signal),
      source: { call, about, hasResult: outcome.kind !== "failure" },
    });
  }

  #render(outcome: Outcome, run: Run, signal: AbortSignal): HTMLElement[] {
    const workspace = this.#workspace;
    const editor = workspace[(outcome.kind === "failure" ? outcome.input : null) ?? "document"];
    const turn = (offsets: number[]) => {
      this.refresh(0, { ...run, offsets });
    };
    // Results that are out of date stay on show for a moment, but their places mean nothing.
    const whileCurrent =
      <Values extends unknown[]>(action: (...values: Values) => void) =>
      (...values: Values) => {
        if (!signal.aborted) action(...values);
      };
    return render(outcome, {
      reveal: whileCurrent(editor.reveal.bind(editor)),
      query: whileCurrent((path) => {
        workspace.bindings.restore();
        workspace.query(path);
      }),
      turnPage: whileCurrent((offset) => {
        turn([...run.offsets, offset]);
      }),
      turnBack:
        run.offsets.length > 1
          ? whileCurrent(turn.bind(null, run.offsets.slice(0, -1)))
          : undefined,
      reuse: {
        label: workspace.tool === "xml_transform" ? "Convert back" : "Use as document",
        run: whileCurrent(workspace.reuse.bind(workspace)),
      },
    });
  }

  #mark(problems: Problems, matches: Span[] = []): void {
    for (const input of ["document", "xpath", "json"] as const) {
      this.#workspace[input].underline(problems[input] ?? []);
    }
    highlight(this.#workspace.document.view, matches);
  }

  #showError(error: unknown): void {
    const unlimited = this.refresh.bind(this, 0, { offsets: [0], unlimited: true });
    const advice = element(
      "div",
      { className: "message" },
      element("p", {}, "Your text is as you left it. Change it to run again."),
      button("small", unlimited, "Run with no time limit"),
    );
    this.#mark({});
    this.#panel.show({
      summary: messageOf(error),
      tone: "bad",
      details: error instanceof Stopped ? [advice] : [],
    });
  }
}

function patience(call: Call, about: Text | undefined, { unlimited }: Run) {
  const { limitSeconds, graceSeconds } =
    call.tool === "xml_query" ? QUERY_PATIENCE : OTHER_PATIENCE;
  const extraSeconds = (about?.length ?? 0) / CHARACTERS_PER_EXTRA_SECOND;
  return { graceSeconds, limitSeconds: unlimited ? undefined : limitSeconds + extraSeconds };
}

function problemsOf(outcome: Outcome): Problems {
  if (outcome.kind === "violations") return { document: outcome.violations };
  if (outcome.kind !== "failure" || !outcome.input || !outcome.problem) return {};
  return { [outcome.input]: [outcome.problem] };
}
