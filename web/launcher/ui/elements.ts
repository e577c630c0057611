// Builds aiti's UI in ways that a strict CSP and Trusted Types allow: no markup strings and no style elements.

import type { Host } from "../host.ts";

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function icon(outline: string): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return svg;
}

export function button(host: Host, attributes: Record<string, string>, content: Node | string, act: () => void) {
  const element = make("button", { type: "button", ...attributes }, content);
  host.on(element, "click", act);
  return element;
}

export function adopt(host: Host, css: string): ShadowRoot {
  const root = host.ui.shadowRoot as ShadowRoot;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return root;
}

export function place(element: HTMLElement, box: { x: number; y: number; w: number; h: number }) {
  Object.assign(element.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.w}px`, height: `${box.h}px` });
}
