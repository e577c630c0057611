import type { Picked } from "../../protocol/index.ts";
import { nameOf, roleOf, squeeze } from "../dom/aria.ts";
import { maskedAttribute } from "../dom/secrets.ts";
import { isAlive, rectOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { originOf } from "./lines.ts";
import { selectorOf, xpathOf } from "./selector.ts";

const ALWAYS = ["display", "color", "background-color", "font-family", "font-size", "font-weight"];
/** Reported where they differ from these values. */
const UNLESS: Record<string, RegExp> = {
  position: /^static$/,
  "z-index": /^auto$/,
  margin: /^0px$/,
  padding: /^0px$/,
  border: /^0px|^$/,
  "border-radius": /^0px$/,
  "line-height": /^normal$/,
  "text-align": /^start$/,
  "flex-direction": /^row$/,
  "justify-content": /^normal$/,
  "align-items": /^normal$/,
  gap: /^normal$/,
  overflow: /^visible$/,
  opacity: /^1$/,
  transform: /^none$/,
  "pointer-events": /^auto$/,
};

/** Cutting a surrogate pair in two would make the JSON unreadable to the bridge. */
const cut = (text: string, length: number) => text.slice(0, length).toWellFormed();

function attributesOf(host: Host, element: Element) {
  const entries = [...element.attributes]
    .slice(0, 30)
    .map((attribute) => [attribute.name, cut(maskedAttribute(element, attribute, host), 200)]);
  return Object.fromEntries(entries);
}

function stylesOf(element: Element) {
  const style = getComputedStyle(element);
  const notable = Object.keys(UNLESS).filter((name) => !UNLESS[name]?.test(style.getPropertyValue(name)));
  return Object.fromEntries([...ALWAYS, ...notable].map((name) => [name, cut(style.getPropertyValue(name), 120)]));
}

function textOf(host: Host, element: Element) {
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that the human can see is wanted
  return cut(host.mask.text(squeeze((element as HTMLElement).innerText ?? element.textContent)), 512);
}

/** The picked element, unless it is gone. After a hot update its node may show another element, with another text. */
export function elementOf(host: Host, picked: Picked): Element | null {
  const element = host.byRef(picked.ref);
  return typeof element !== "string" && isAlive(element) && textOf(host, element) === picked.text ? element : null;
}

export async function describe(host: Host, element: Element): Promise<Picked> {
  const box = rectOf(element);
  const rect = { x: Math.round(box.x), y: Math.round(box.y), w: Math.round(box.width), h: Math.round(box.height) };
  // Read before anything is awaited: the element may be in a menu that is about to close.
  const facts = {
    tag: element.localName,
    role: roleOf(element),
    name: cut(host.mask.text(nameOf(element)), 200),
    text: textOf(host, element),
    ref: host.refOf(element),
    selector: selectorOf(element),
    xpath: xpathOf(element),
    rect,
    docRect: { ...rect, x: Math.round(box.x + scrollX), y: Math.round(box.y + scrollY) },
    attributes: attributesOf(host, element),
    computed: stylesOf(element),
    pageId: host.status.pageId ?? "",
    url: host.mask.url(location.href),
  };
  // A pick without its source is still a pick.
  const origin = await originOf(host, element).catch(() => null);
  return { ...facts, usedAt: null, ...origin };
}
