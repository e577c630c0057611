// Links and forms that lead out of the document's sight: to a download, a new tab or another program.

import { closest, isElement, isTag, queryAll, windowOf } from "../../dom/tree.ts";
import type { Patches } from "./patches.ts";

export type LinkDestination =
  { kind: "here" | "tab" | "program"; url: URL } | { kind: "download"; url: URL; file: string };

/** Whether the `target` of a link, a form or `window.open` names no window that the page has. */
export function isNewTab(target: string, view: Window): boolean {
  if (/^(|_self|_top|_parent)$/i.test(target) || target === view.name) return false;
  return !queryAll("iframe,frame").some((frame) => frame.getAttribute("name") === target);
}

const targetOf = (element: Element) =>
  element.getAttribute("target") ?? element.ownerDocument.querySelector("base[target]")?.getAttribute("target") ?? "";

export const submitsToNewTab = (form: Element, submitter?: Element | null) =>
  isNewTab(submitter?.getAttribute("formtarget") ?? targetOf(form), windowOf(form));

/** Where the browser takes a click, if it is on a link of HTML, of an image map or of SVG. */
export function linkDestinationOf(event: MouseEvent): LinkDestination | undefined {
  const start = event.composedPath()[0] as Node;
  const isLink = (outer: Element) => (isTag(outer, "a") || isTag(outer, "area")) && outer.hasAttribute("href");
  const link = isElement(start) && closest(start, isLink);
  const href = link ? (link.getAttribute("href") ?? "") : "";
  if (!link || !URL.canParse(href, link.baseURI) || event.button > 1) return undefined;
  const url = new URL(href, link.baseURI);
  if (url.protocol === "javascript:") return undefined;
  if (link.hasAttribute("download") || event.altKey)
    return { kind: "download", url, file: link.getAttribute("download") ?? "" };
  if (!/^(https?|blob|data|about):$/.test(url.protocol)) return { kind: "program", url };
  const asksForTab = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
  return { kind: asksForTab || isNewTab(targetOf(link), windowOf(link)) ? "tab" : "here", url };
}

/** Hears every click, also those that never reach the window: on a detached link, or within a shadow root. */
export function listenToClicks(view: typeof window, patches: Patches, listener: (event: MouseEvent) => void): void {
  for (const type of ["click", "auxclick"]) patches.listen(view, type, listener);
  const listenAtRoot = (target: Partial<Node> | undefined) => {
    const root = target?.getRootNode?.();
    if (root && root !== view.document) patches.listen(root, "click", listener);
  };
  patches.wrap(view.HTMLElement.prototype, "click", (click) => {
    return function () {
      listenAtRoot(this);
      click.call(this);
    };
  });
  patches.wrap(view.EventTarget.prototype, "dispatchEvent", (dispatch) => {
    return function (...args) {
      if (args[0]?.type === "click") listenAtRoot(this);
      return dispatch.apply(this, args);
    };
  });
}
