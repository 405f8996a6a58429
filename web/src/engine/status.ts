import { byId } from "../dom.ts";
import { messageOf } from "../notice.ts";
import { Engine } from "./engine.ts";
import { loadParts, prefetchLibraries } from "./parts.ts";

/** Starts the engine, and shows its progress beside the tabs. */
export function startEngine(): Engine {
  const status = byId("engine-status", HTMLElement);
  const progress = byId("engine-progress", HTMLProgressElement);
  const finish = (className: string, textContent: string) => {
    Object.assign(status, { className, textContent });
    progress.hidden = true;
  };
  const parts = loadParts((fraction) => (progress.value = fraction)).then(
    (loaded) => {
      status.textContent = "Starting the engine…";
      progress.removeAttribute("value");
      prefetchLibraries();
      return loaded;
    },
    (error: unknown) => {
      throw new Error(`The engine did not load. Reload the page. (${messageOf(error)})`);
    },
  );
  const engine = new Engine(parts);
  engine.start().then(
    () => {
      finish("ready", "Engine ready");
    },
    () => {
      finish("failed", "The engine could not start");
    },
  );
  return engine;
}
