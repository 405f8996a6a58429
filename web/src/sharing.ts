import { byId } from "./dom.ts";
import type { Engine } from "./engine/engine.ts";
import type { Workspace } from "./inputs/workspace.ts";
import { fromFragment, toFragment } from "./link.ts";
import { attempt, confirmDone } from "./notice.ts";
import { sharedState } from "./shared-state.ts";
import { copy } from "./transfer.ts";

/** A link and nothing else. Every zlib stream begins with one of these letters in base64. */
const PASTED_LINK = /^(?:(?:https?|file):[^\s#]+)?(#v\d+\.[eaWSOKGC][\w-]{20,})$/;
/** What mail adds to a long line: breaks, the marks of a quotation, and brackets around it. */
const WRAPPING = /[\s>]+|^\s*<(?=https?:|file:|#v)|%0[AD]|%20/gi;
const CARE = "It holds the files that this tab works on, so share it with care.";

/** The address holds a link only from a click on Share until the next change. */
export function connectSharing(workspace: Workspace, engine: Engine, otherwise: () => void): void {
  const open = (fragment: string, isFirst = false) => {
    attempt("Opening the link…", async () => {
      const state = await fromFragment(fragment.replace(WRAPPING, "")).catch((error: unknown) => {
        if (isFirst) otherwise();
        throw error;
      });
      if (!state) return isFirst ? otherwise() : undefined;
      state.schemas = state.schemas?.map((file) => ({ ...file, cameWith: "" }));
      if (isFirst) workspace.load(state);
      else workspace.replace("Opened a link", workspace.load.bind(workspace, state), true);
      history.replaceState(null, "", fragment);
    });
  };
  open(location.hash, true);
  addEventListener("hashchange", () => {
    open(location.hash);
  });
  const openPasted = (event: ClipboardEvent) => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!/#\s*v/.test(pasted)) return;
    const [, fragment] = PASTED_LINK.exec(pasted.replace(WRAPPING, "")) ?? [];
    if (!fragment) return;
    event.preventDefault();
    event.stopPropagation();
    open(fragment);
  };
  addEventListener("paste", openPasted, { capture: true });
  byId("share", HTMLButtonElement).onclick = () => {
    attempt("Making the link…", share.bind(null, workspace, engine));
  };
}

export function forgetLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

async function share(workspace: Workspace, engine: Engine): Promise<void> {
  // The address of a file names the sender's folders, and exists on no other machine.
  const isFile = location.protocol === "file:";
  await copy(
    sharedState(workspace, engine)
      .then(toFragment)
      .then((fragment) => {
        history.replaceState(null, "", fragment);
        return isFile ? fragment : location.href;
      }),
  );
  const use = isFile ? " To open it, paste it anywhere in another copy of this page." : "";
  confirmDone(`Link copied.${use} ${CARE}`);
}
