import { byId } from "./dom.ts";
import type { Workspace } from "./inputs/workspace.ts";
import { fromFragment, toFragment } from "./link.ts";
import { attempt } from "./notice.ts";
import { copy } from "./results/panel.ts";

/** The address holds a link only from a click on Share until the next change. */
export function connectSharing(workspace: Workspace, otherwise: () => void): void {
  const open = (fallback?: () => void) => {
    const fragment = location.hash;
    attempt(async () => {
      const state = await fromFragment(fragment).catch((error: unknown) => {
        fallback?.();
        throw error;
      });
      if (!state) return fallback?.();
      workspace.load(state);
      history.replaceState(null, "", fragment);
    });
  };
  open(otherwise);
  addEventListener("hashchange", () => {
    open();
  });
  byId("share", HTMLButtonElement).onclick = () => {
    const link = toFragment(workspace.save()).then((fragment) => {
      history.replaceState(null, "", fragment);
      return location.href;
    });
    attempt(() => copy(link, "Link copied. It holds the text on show, so share it with care."));
  };
}

export function forgetLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
