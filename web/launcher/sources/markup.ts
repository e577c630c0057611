// Describes an element and its surroundings, for the bridge to match against the project's templates.

import type { Markup, MarkupNode } from "../../protocol/index.ts";
import { isSecret, maskedAttribute } from "../dom/secrets.ts";
import type { Host } from "../host.ts";

const LONGEST_VALUE = 300;
const MOST_ATTRIBUTES = 20;
const MOST_ANCESTORS = 6;
/** How many children are described at each depth. */
const WIDTHS = [6, 3, 2];

const cut = (text: string) => (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).toWellFormed()}…` : text);

function nodeOf(host: Host, element: Element, [width = 0, ...deeper]: number[]): MarkupNode {
  const alike = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  const children = [...element.children].filter((child) => child !== host.ui);
  const texts = isSecret(element) ? [] : [...element.childNodes].filter(({ nodeType }) => nodeType === Node.TEXT_NODE);
  const text = texts.map(({ nodeValue }) => nodeValue).join("");
  const attributes = [...element.attributes]
    .slice(0, MOST_ATTRIBUTES)
    .map((attribute) => [attribute.name.toLowerCase(), cut(maskedAttribute(element, attribute, host))]);
  return {
    tag: element.localName,
    attributes: Object.fromEntries(attributes),
    text: cut(host.mask.start(text.replace(/\s+/g, " ").trim(), LONGEST_VALUE + 1)),
    children: children.slice(0, width).map((child) => nodeOf(host, child, deeper)),
    childCount: children.length,
    alike: alike.length,
    position: Math.max(0, alike.indexOf(element)),
  };
}

/** `template` is the file that the page names for the element. */
export function markupOf(host: Host, element: Element, template?: string): Markup {
  const ancestors = [];
  for (let above = element.parentElement; above && ancestors.length < MOST_ANCESTORS; above = above.parentElement) {
    ancestors.push({ ...nodeOf(host, above, []), text: "" });
  }
  const previous = element.previousElementSibling;
  return {
    element: nodeOf(host, element, WIDTHS),
    ancestors,
    previous: previous ? nodeOf(host, previous, [2]) : undefined,
    path: host.mask.url(element.ownerDocument.location.pathname),
    template,
  };
}
