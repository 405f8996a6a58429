import { byId } from "./dom.ts";

/** The page follows the system's theme until the button is pressed. */
export function connectThemeButton(): void {
  const control = byId("theme", HTMLButtonElement);
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const update = () => (control.ariaPressed = String(isDark()));
  control.onclick = () => {
    style.colorScheme = isDark() ? "light" : "dark";
    update();
  };
  system.onchange = update;
  update();
}
