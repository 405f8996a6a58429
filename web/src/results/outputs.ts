/** Results that are whole texts: an output, the result documents of a stylesheet, a patch. */

import { jsonLanguage } from "@codemirror/lang-json";
import { xmlLanguage } from "@codemirror/lang-xml";
import { StreamLanguage } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { button, element } from "../dom.ts";
import { Editor, multiline } from "../editors/editor.ts";
import type { Outcome, Output } from "../engine/protocol.ts";
import type { Actions } from "./actions.ts";
import { rendered } from "./rendered.ts";

const patchLanguage = StreamLanguage.define({
  token(stream) {
    const isHeading = stream.match(/^(?:diff |--- |\+\+\+ |@@|\\)/, false);
    const sign = stream.peek();
    stream.skipToEnd();
    return isHeading ? "meta" : sign === "+" ? "inserted" : sign === "-" ? "deleted" : null;
  },
});

const markup = outputEditor("Output", xmlLanguage);
const EDITORS = {
  ...{ xml: markup, html: markup, svg: markup },
  json: outputEditor("Output", jsonLanguage),
  text: outputEditor("Output", []),
};
const showPatch = outputEditor("Patch", patchLanguage);

/** They outlast a keystroke in the stylesheet, which makes the result anew. */
const preferred = { name: "", isRendered: true };

export function patchView(patch: string, { applyPatch }: Actions): HTMLElement[] {
  return [showPatch(patch), foot(button("small primary", applyPatch, "Apply"))];
}

export function outputView(outcome: Extract<Outcome, { kind: "output" }>, actions: Actions) {
  const { outputs, reuse, messages = [] } = outcome;
  const view = element("div", { className: "output" });
  const show = (change: Partial<typeof preferred> = {}, focus?: string) => {
    const { name, isRendered } = Object.assign(preferred, change);
    const output = outputs.find((each) => each.name === name) ?? outputs[0];
    if (!output) return;
    const canRender = output.language === "html" || output.language === "svg";
    // What comes after the first is either its imports, or documents in their own right.
    const reused = reuse === "Use as schema" ? outputs : [output];
    const isReusable = reuse && output.text && (outputs.length < 2 || output.language !== "text");
    const controls = [
      canRender && modeSwitch(isRendered, (isRendered, id) => show({ isRendered }, id)),
      outputs.length > 1 && outputMenu(outputs, output, (name, id) => show({ name }, id)),
      isReusable && button("small", actions.reuse.bind(null, reused), reuse),
    ].flatMap((control) => control || []);
    view.replaceChildren(
      canRender && isRendered ? rendered(output) : EDITORS[output.language](output.text),
      ...(controls.length ? [foot(...controls)] : []),
    );
    if (focus) document.getElementById(focus)?.focus();
  };
  show();
  const log = { className: "messages", role: "log", ariaLabel: "Messages", tabIndex: 0 };
  return messages.length ? [element("pre", log, messages.join("\n")), view] : [view];
}

export function foot(...controls: HTMLElement[]): HTMLElement {
  return element("div", { className: "bar foot" }, ...controls);
}

function modeSwitch(isRendered: boolean, change: (isRendered: boolean, id: string) => void) {
  const mode = (label: string, renders: boolean) => {
    const id = `show-${label.toLowerCase()}`;
    const onclick = change.bind(null, renders, id);
    return element("button", { id, onclick, ariaPressed: String(renders === isRendered) }, label);
  };
  return element("div", { className: "segments" }, mode("Rendered", true), mode("Source", false));
}

function outputMenu(outputs: Output[], shown: Output, change: (name: string, id: string) => void) {
  const properties = { id: "output-menu", className: "file-menu", ariaLabel: "Result document" };
  const menu = element("select", properties, ...outputs.map(({ name }) => new Option(name, name)));
  menu.value = shown.name;
  menu.onchange = () => {
    change(menu.value, menu.id);
  };
  return menu;
}

/** Returns what shows a text in it. */
function outputEditor(name: string, language: Extension): (text: string) => HTMLElement {
  const parent = element("div", { className: "editor" });
  const editor = new Editor(parent, name, [multiline, language, EditorState.readOnly.of(true)]);
  return (text) => {
    editor.reset(text);
    return parent;
  };
}
