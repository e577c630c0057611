// How a message names an element.

import { firstWords, nameOf, roleOf } from "../dom/aria.ts";
import { CONTROLS } from "../dom/roles.ts";
import { clip, quote } from "../dom/text.ts";
import { closest } from "../dom/tree.ts";
import type { Host } from "../host.ts";

export function tagOf(element: Element): string {
  const [firstClass] = element.classList;
  const id = element.getAttribute("id");
  return clip(element.localName + (id ? `#${id}` : firstClass ? `.${firstClass}` : ""), 60);
}

/** An element in a sentence. */
export function describe(element: Element, host?: Host): string {
  const { kind, name } = kindAndName(element);
  return `${kind}${name ? ` ${quote(name, 60)}` : ""}${host ? ` [ref=${host.refOf(element)}]` : ""}`;
}

/** The kind is the role, with the tag where the role or the name is missing. */
export function kindAndName(element: Element): { kind: string; name: string } {
  const role = roleOf(element);
  const name = nameOf(element, role) || (CONTROLS.has(role) ? "" : firstWords(element));
  return { kind: role && name ? role : `${role} <${tagOf(element)}>`.trimStart(), name };
}

/** What tells like controls apart: the text of their row. */
export function surroundings(element: Element): string {
  const row = closest(element.parentElement, (outer) => /^(row|listitem|article)$/.test(roleOf(outer)));
  const text = row && firstWords(row);
  return text ? ` in ${quote(text, 50)}` : "";
}
