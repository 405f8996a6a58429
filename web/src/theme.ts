import { byId } from "./dom.ts";

/** The page follows the system's theme until the button is pressed. */
export function connectThemeButton(): void {
  const control = byId("theme", HTMLButtonElement);
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const update = () => (control.ariaPressed = String(isDark()));
  control.onclick = () => {
    dataset.theme = isDark() ? "light" : "dark";
    update();
  };
  system.onchange = update;
  update();
}
