import { button, byId, element, removeButton } from "./dom.ts";

const CONFIRMATION_MS = 8000;
const PROGRESS_DELAY_MS = 300;

export interface Action {
  label: string;
  run: () => void;
}

const notice = byId("notice", HTMLElement);
let timer: number | undefined;

export function confirmDone(message: string, ...actions: Action[]): void {
  show("done", message, actions);
  timer = window.setTimeout(clearNotice, CONFIRMATION_MS);
}

/** For what the user did not ask for. It stays on screen until it is dismissed, as a warning does. */
export function inform(message: string, ...actions: Action[]): void {
  show("unasked", message, actions);
}

export function warn(message: string, ...actions: Action[]): void {
  show("failed", message, actions);
}

/** Runs something the user asked for. If that takes a while, `progress` says what is going on. */
export function attempt(progress: string, work: () => Promise<void>, stop?: () => void): void {
  clearNotice();
  let shown: HTMLElement | undefined;
  const delay = setTimeout(() => {
    shown = show("done", progress, stop ? [{ label: "Cancel", run: stop }] : []);
    shown.prepend(element("progress", { ariaLabel: progress }));
  }, PROGRESS_DELAY_MS);
  work()
    .finally(() => {
      clearTimeout(delay);
      shown?.remove();
    })
    .catch((error: unknown) => {
      warn(messageOf(error));
    });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function clearNotice(): void {
  clearTimeout(timer);
  notice.replaceChildren();
}

function show(className: string, message: string, actions: Action[]): HTMLElement {
  clearNotice();
  const buttons = actions.map(({ label, run }) => {
    const act = () => {
      clearNotice();
      run();
    };
    return button("small", act, label);
  });
  const content = element("div", {}, element("p", {}, message), ...buttons);
  return notice.appendChild(
    element("div", { className }, content, removeButton("Dismiss", clearNotice)),
  );
}
