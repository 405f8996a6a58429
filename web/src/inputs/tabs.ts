import { byId } from "../dom.ts";
import { type Tool, TOOLS } from "../engine/protocol.ts";

const STEPS: Record<string, (index: number) => number> = {
  ArrowLeft: (index) => index - 1,
  ArrowRight: (index) => (index + 1) % TOOLS.length,
  Home: () => 0,
  End: () => -1,
};

export function listenToTabs(choose: (tool: Tool) => void): void {
  TOOLS.forEach((tool, index) => {
    const tab = byId(tool, HTMLButtonElement);
    tab.onclick = () => {
      choose(tool);
    };
    tab.onkeydown = (event) => {
      const step = STEPS[event.key];
      const next = step && TOOLS.at(step(index));
      if (!next) return;
      event.preventDefault();
      choose(next);
      byId(next, HTMLButtonElement).focus();
    };
  });
}

export function markTab(chosen: Tool): void {
  for (const tool of TOOLS) {
    const tab = byId(tool, HTMLButtonElement);
    tab.ariaSelected = String(tool === chosen);
    tab.tabIndex = tool === chosen ? 0 : -1;
  }
  byId("workspace", HTMLElement).setAttribute("aria-labelledby", chosen);
}
