import type { OpsOf } from "../core/parts.ts";
import { closest } from "../dom/tree.ts";
import type { Host, Operations } from "../host.ts";
import { Modules } from "./modules.ts";
import type { Framework, Origin } from "./origin.ts";
import { react } from "./react.ts";
import { mapStack } from "./stack.ts";
import { svelte } from "./svelte.ts";
import { vue } from "./vue.ts";

const FRAMEWORKS: Record<string, Framework> = { react, vue, svelte };

export { Modules };

/** Where an element was written, as far as a development build tells. */
export async function locate(
  host: Host,
  element: Element,
  modules = new Modules(host, element.ownerDocument),
): Promise<Origin | null> {
  const rendererOf = (each: Element) => Object.entries(FRAMEWORKS).find(([, framework]) => framework.rendered(each));
  const rendered = closest(element, (each) => each.ownerDocument === element.ownerDocument && rendererOf(each));
  const [name, framework] = (rendered && rendererOf(rendered)) ?? [];
  if (!rendered || !framework) return null;
  const origin = await framework.locate(rendered, modules);
  // Raw HTML or another library put the element there; the line would be its container's.
  return { ...origin, framework: name, line: rendered === element ? origin.line : undefined };
}

export const operations: Operations<OpsOf<"sources">> = {
  mapStack: ({ stack, at }, _call, host) =>
    mapStack(stack, new Modules(host, document), at ? Date.parse(at) : undefined),
};
