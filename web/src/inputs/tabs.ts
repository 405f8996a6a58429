import { byId } from "../dom.ts";
import { type Tab, TABS } from "../engine/protocol.ts";

const STEPS: Record<string, (index: number) => number> = {
  ArrowLeft: (index) => index - 1,
  ArrowRight: (index) => (index + 1) % TABS.length,
  Home: () => 0,
  End: () => -1,
};

export function listenToTabs(choose: (tab: Tab) => void): void {
  TABS.forEach((tab, index) => {
    const control = byId(`tab-${tab}`, HTMLButtonElement);
    control.onclick = () => {
      choose(tab);
    };
    control.onkeydown = (event) => {
      const step = STEPS[event.key];
      const next = step && TABS.at(step(index));
      if (!next) return;
      event.preventDefault();
      choose(next);
      byId(`tab-${next}`, HTMLButtonElement).focus();
    };
  });
}

export function markTab(chosen: Tab): void {
  for (const tab of TABS) {
    const control = byId(`tab-${tab}`, HTMLButtonElement);
    control.ariaSelected = String(tab === chosen);
    control.tabIndex = tab === chosen ? 0 : -1;
  }
  byId("workspace", HTMLElement).setAttribute("aria-labelledby", `tab-${chosen}`);
}
