import { byId, element, removeButton } from "./dom.ts";

const CONFIRMATION_MS = 5000;

const notice = byId("notice", HTMLElement);
let timer: number | undefined;

export function confirmDone(message: string): void {
  show("done", message);
  timer = window.setTimeout(clearNotice, CONFIRMATION_MS);
}

/** Runs something the user asked for. A failure stays on screen until it is dismissed. */
export function attempt(action: () => Promise<void>): void {
  clearNotice();
  action().catch((error: unknown) => {
    show("failed", messageOf(error));
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function show(className: string, message: string): void {
  clearNotice();
  const text = element("p", {}, message);
  notice.append(element("div", { className }, text, removeButton("Dismiss", clearNotice)));
}

function clearNotice(): void {
  clearTimeout(timer);
  notice.replaceChildren();
}
