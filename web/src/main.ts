import "./styles/base.css";
import "./styles/layout.css";
import "./styles/editors.css";
import "./styles/results.css";
import { startEngine } from "./engine/status.ts";
import { connectExamples } from "./examples/examples.ts";
import { Guides } from "./guides.ts";
import { acceptFiles } from "./inputs/opening.ts";
import { connectSaving } from "./inputs/saving.ts";
import { Workspace } from "./inputs/workspace.ts";
import { Runner } from "./results/runner.ts";
import { connectSharing, forgetLink } from "./sharing.ts";
import { connectThemeButton } from "./theme.ts";

/** A longer text takes longer to parse, so it waits for a longer pause in the typing. */
function pauseMs(typedLength: number): number {
  return Math.min(30 + typedLength / 2000, 500);
}

const engine = startEngine();
const workspace: Workspace = new Workspace({
  onChange(typedLength) {
    forgetLink();
    guides.suspend();
    runner.refresh(pauseMs(typedLength));
  },
  onOpen() {
    runner.markEditors();
    guides.followCursor();
  },
  onCursor() {
    guides.followCursor();
  },
  vocabulary: () => guides.vocabulary(),
});
const guides = new Guides(workspace, engine);
const runner = new Runner(workspace, engine, guides.refresh.bind(guides));

connectSharing(workspace, engine, connectExamples(workspace));
acceptFiles(workspace, engine);
connectSaving(workspace, engine);
connectThemeButton();
