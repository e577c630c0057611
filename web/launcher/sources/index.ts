import type { OpsOf } from "../core/parts.ts";
import { closest } from "../dom/tree.ts";
import type { Host, Operations } from "../host.ts";
import { fromAngular } from "./angular.ts";
import { fromAttributes } from "./attributes.ts";
import { fromComments } from "./comments.ts";
import { markupOf } from "./markup.ts";
import { Modules } from "./modules.ts";
import type { Framework, Origin } from "./origin.ts";
import { react } from "./react.ts";
import { mapStack } from "./stack.ts";
import { svelte } from "./svelte.ts";
import { vue } from "./vue.ts";

const FRAMEWORKS: Record<string, Framework> = { react, vue, svelte };

export { Modules };

async function fromFramework(element: Element, modules: Modules): Promise<Origin | null> {
  const rendererOf = (each: Element) => Object.entries(FRAMEWORKS).find(([, framework]) => framework.rendered(each));
  const rendered = closest(element, (each) => each.ownerDocument === element.ownerDocument && rendererOf(each));
  const [name, framework] = (rendered && rendererOf(rendered)) ?? [];
  if (!rendered || !framework) return null;
  const origin = { ...(await framework.locate(rendered, modules)), framework: name };
  // Raw HTML or another library put the element there; the line would be its container's.
  return rendered === element ? origin : { ...origin, line: undefined, lineKind: undefined };
}

/** Where an element was written, as far as the page tells. With `markup`, the bridge takes it further. */
export async function locate(
  host: Host,
  element: Element,
  modules = new Modules(host, element.ownerDocument),
): Promise<Origin> {
  const rendered = await fromFramework(element, modules);
  if (rendered?.line && !rendered.lineKind) return rendered;
  const noted = fromAttributes(element);
  if (noted) return { ...noted, markup: markupOf(host, element, noted.file) };
  // React has no templates, whereas Vue may have compiled one that the server wrote.
  if (rendered?.file || rendered?.framework === "react") return rendered;
  const named = fromAngular(element) ?? fromComments(element);
  return { ...(named ?? rendered), markup: markupOf(host, element, named?.file) };
}

export const operations: Operations<OpsOf<"sources">> = {
  mapStack: ({ stack, at }, _call, host) =>
    mapStack(stack, new Modules(host, document), at ? Date.parse(at) : undefined),
};
