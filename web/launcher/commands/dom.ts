import { squeeze } from "../dom/aria.ts";
import { isSecret, MASK, maskedAttribute } from "../dom/secrets.ts";
import { elementsIn, isTag, rectOf, windowOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { describe } from "../picker/describe.ts";
import { xpathOf } from "../picker/selector.ts";
import { type Commands, cut, excerpt, firstRows, number, optionalText, text, within } from "./command.ts";
import { find, select } from "./find.ts";

const CHILDREN = 15;
const DEEPEST = 50;
const TREE_NODES = 2000;

// biome-ignore lint/performance/useDomNodeTextContent: the text as it is rendered is what was asked for
const textOf = (element: Element) => (element as HTMLElement).innerText ?? element.textContent;

function tree(element: Element, depth: number, host: Host, room: { nodes: number }): object {
  const all = elementsIn(element).filter((child) => child !== host.ui);
  const shown = depth > 0 ? all.slice(0, Math.min(CHILDREN, room.nodes)) : [];
  room.nodes -= shown.length;
  return {
    tag: element.localName,
    id: element.getAttribute("id") || undefined,
    cls: element.getAttribute("class") || undefined,
    children: shown.length ? shown.map((child) => tree(child, depth - 1, host, room)) : undefined,
    more: all.length - shown.length || undefined,
  };
}

/** Only the first `length` characters are masked, since the rest of a large page would take long and be cut. */
function maskedHtml(element: Element, length: number, host: Host): string {
  // A copy in a document without a window loads no image and runs no custom element.
  const copy = document.implementation.createHTMLDocument("").importNode(element, true);
  const originals = element.querySelectorAll("*");
  const copies = copy.querySelectorAll("*");
  // Each element before the next takes at least the characters of its start tag.
  for (let index = -1, passed = 0; index < copies.length && passed <= length; index++) {
    const each = copies[index] ?? copy;
    const original = originals[index] ?? element;
    for (const attribute of each.attributes) attribute.value = maskedAttribute(original, attribute, host);
    for (const child of each.childNodes) if (child.nodeValue) child.nodeValue = host.mask.text(child.nodeValue);
    if (isTag(each, "textarea") && each.textContent && isSecret(original)) each.textContent = MASK;
    if (original !== host.ui) passed += each.localName.length + 2;
  }
  copy.querySelector(host.ui.localName)?.remove();
  return copy.outerHTML;
}

/** Shows the human which element the agent looks at. */
function flash(element: Element, host: Host) {
  const { x, y, width, height } = rectOf(element);
  const box = document.createElement("div");
  box.style.cssText =
    `position:fixed;left:${x}px;top:${y}px;width:${width}px;height:${height}px;` +
    "outline:2px solid #7c6cff;background:#7c6cff22;pointer-events:none";
  host.ui.shadowRoot?.append(box);
  void host.sleep(2000).then(() => box.remove());
}

export const dom: Commands<"DOM"> = {
  "DOM.querySelector"(args, _call, host) {
    const element = find(args, host);
    host.kept.selected = host.refOf(element);
    return describe(host, element);
  },

  "DOM.highlight"(args, call, host) {
    flash(find(args, host), host);
    return dom["DOM.querySelector"](args, call, host);
  },

  "DOM.querySelectorAll": (args, _call, host) =>
    firstRows(args, select(host, text(args, "selector")), (element) => ({
      tag: element.localName,
      id: element.getAttribute("id") ?? "",
      cls: element.getAttribute("class") ?? "",
      text: excerpt(squeeze(textOf(element)), 120),
      xpath: xpathOf(element),
      ref: host.refOf(element),
    })),

  "DOM.getDocument": (args, _call, host) =>
    tree(document.documentElement, Math.min(number(args, "depth", 3), DEEPEST), host, { nodes: TREE_NODES }),

  "DOM.getBoxModel"(args, _call, host) {
    const element = find(args, host);
    const { x, y, width, height, right, bottom } = rectOf(element);
    const { padding, margin, borderWidth } = getComputedStyle(element);
    const { scrollX, scrollY } = windowOf(element);
    const scroll = { x: scrollX, y: scrollY };
    return { content: [x, y, width, height], right, bottom, padding, margin, borderWidth, scroll };
  },

  "DOM.getOuterHTML": (args, _call, host) => {
    const length = number(args, "maxChars", 8000);
    return cut(maskedHtml(find(args, host), length, host), length);
  },
  "DOM.getInnerText": (args, _call, host) => within(args, 2000, host.mask.text(textOf(find(args, host)))),

  "DOM.setAttribute"(args, _call, host) {
    find(args, host).setAttribute(text(args, "name"), optionalText(args, "value") ?? "");
    return true;
  },

  "DOM.removeAttribute"(args, _call, host) {
    find(args, host).removeAttribute(text(args, "name"));
    return true;
  },

  "DOM.removeNode"(args, _call, host) {
    find(args, host).remove();
    return true;
  },

  "DOM.clearSelection"(_args, _call, host) {
    host.kept.selected = undefined;
    return true;
  },
};
