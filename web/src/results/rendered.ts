/**
 * An HTML or SVG result as a browser shows it. A stylesheet may be a stranger's, so three things
 * hold it in. The frame's sandbox allows no script, form, window or access to the page. The page's
 * policy, which the frame inherits, allows no request and no navigation. And what points elsewhere
 * is taken out, because no policy keeps a browser from connecting early to a link's host.
 */

import DOMPurify from "dompurify";
import { element } from "../dom.ts";
import type { Output } from "../engine/protocol.ts";

const ADDRESSES = /^(?:(?:xlink:)?href|src|srcset|poster|background|action|formaction|ping|cite)$/;

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  for (const { name, value } of [...node.attributes].filter(({ name }) => ADDRESSES.test(name))) {
    const isLink = node.localName === "a" || node.localName === "area";
    // In a frame like this one, a bare fragment would lead to the page's own address.
    if (isLink && value.startsWith("#")) node.setAttribute(name, `about:srcdoc${value}`);
    else if (isLink || name === "srcset" || !/^(?:data:|#)/.test(value)) node.removeAttribute(name);
  }
});

export function rendered({ text, language }: Output): HTMLElement {
  const frame = element("iframe", { title: "Rendered result" });
  frame.setAttribute("sandbox", "");
  frame.srcdoc = `<!doctype html>${language === "svg" ? asImage(text) : asPage(text)}`;
  return frame;
}

function asPage(html: string): string {
  // Names such as id="title" could mislead only a script, and tables of contents link to them.
  return DOMPurify.sanitize(html, { WHOLE_DOCUMENT: true, SANITIZE_DOM: false });
}

/** An image is parsed as XML, and by itself runs and loads nothing. */
function asImage(svg: string): string {
  const source = encodeURIComponent(svg.replace(/^<\?xml\s[^>]*>/, "").toWellFormed());
  return `<img alt="The result" style="max-width: 100%" src="data:image/svg+xml,${source}">`;
}
