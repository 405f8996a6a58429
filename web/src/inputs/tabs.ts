/** The tabs, in their groups. Only the tabs of one group are on show. */

import { byId, element } from "../dom.ts";
import type { Tab } from "../engine/protocol.ts";

const GROUPS: Record<string, Partial<Record<Tab, string>>> = {
  Explore: { query: "Query", table: "Table", outline: "Outline" },
  Verify: { validate: "Validate", check: "Check", schema: "Schema" },
  Change: { edit: "Edit", format: "Format", compare: "Compare" },
  Transform: { xslt: "XSLT", convert: "Convert" },
};

const STEPS: Record<string, (index: number, count: number) => number> = {
  ArrowLeft: (index) => index - 1,
  ArrowRight: (index, count) => (index + 1) % count,
  Home: () => 0,
  End: () => -1,
};

/** Returns what marks a tab as the chosen one. */
export function connectTabs(choose: (tab: Tab) => void): (chosen: Tab) => void {
  const groups = Object.entries(GROUPS).map(([name, labels]) => {
    const tabs = Object.keys(labels) as Tab[];
    const title = Object.values(labels).join(", ");
    const group = { tabs, latest: tabs[0], control: element("button", { title }, name) };
    group.control.onclick = () => {
      if (group.latest) choose(group.latest);
    };
    byId("tab-groups", HTMLElement).append(group.control);
    byId("tools", HTMLElement).append(...tabs.map((tab) => tabControl(tab, labels, choose)));
    return group;
  });
  return (chosen) => {
    for (const group of groups) {
      const isChosen = group.tabs.includes(chosen);
      if (isChosen) group.latest = chosen;
      group.control.ariaPressed = String(isChosen);
      for (const tab of group.tabs) {
        const marks = { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 };
        Object.assign(byId(`tab-${tab}`, HTMLElement), marks, { hidden: !isChosen });
      }
    }
    byId("workspace", HTMLElement).setAttribute("aria-labelledby", `tab-${chosen}`);
  };
}

function tabControl(tab: Tab, labels: (typeof GROUPS)[string], choose: (tab: Tab) => void) {
  const tabs = Object.keys(labels) as Tab[];
  const onclick = choose.bind(null, tab);
  const control = element("button", { id: `tab-${tab}`, role: "tab", onclick }, labels[tab] ?? "");
  control.setAttribute("aria-controls", "workspace");
  control.onkeydown = (event) => {
    const step = STEPS[event.key];
    const next = step && tabs.at(step(tabs.indexOf(tab), tabs.length));
    if (!next) return;
    event.preventDefault();
    choose(next);
    byId(`tab-${next}`, HTMLElement).focus();
  };
  return control;
}
