// Why an element is not drawn, or is drawn so that nobody sees it.

import { boundsOf } from "../dom/clipping.ts";
import { closest, isTag, isVisible, parentOf } from "../dom/tree.ts";
import type { CssReport } from "./css/report.ts";

export interface Scene {
  element: Element;
  css: CssReport;
  /** Names an element that is to blame. The inspected one is "it". */
  name(element: Element): string;
}

const FAINT = 0.1;

/** The element and all around it, innermost first. */
export function lineage(element: Element): Element[] {
  const found = [];
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) found.push(outer);
  return found;
}

/** Blames those of the properties that a rule of the page sets. */
export async function blameSet({ css }: Scene, element: Element, properties: string[]): Promise<string[]> {
  const declared = new Map(properties.toReversed().map((name) => [css.cascade.winner(element, name), name]));
  declared.delete(undefined);
  return Promise.all([...declared.values()].reverse().map((name) => css.blame(element, name)));
}

function hiddenByBrowser(element: Element): string | undefined {
  if (element.hasAttribute("hidden")) return "has the hidden attribute";
  if (element.matches("dialog:not([open])")) return "is a closed dialog";
  if (element.matches("[popover]:not(:popover-open)")) return "is a closed popover";
  if (element.matches("input[type=hidden]")) return "is an input of type hidden";
}

async function whyNotRendered(outer: Element, inner: Element | undefined, { css, name }: Scene) {
  const style = getComputedStyle(outer);
  if (style.display === "none") {
    const byBrowser = css.cascade.winner(outer, "display")?.value === "none" ? undefined : hiddenByBrowser(outer);
    return `${name(outer)} ${byBrowser ?? `has ${await css.blame(outer, "display")}`}`;
  }
  if (!inner) return undefined;
  if (isTag(outer, "details") && !outer.open && !isTag(inner, "summary")) return `${name(outer)} is closed`;
  if (outer.shadowRoot && inner.parentNode === outer) return `${name(outer)} has no slot for ${name(inner)}`;
  if (style.contentVisibility === "hidden") return `${name(outer)} has ${await css.blame(outer, "content-visibility")}`;
}

async function whyInvisible({ element, css, name }: Scene): Promise<string | undefined> {
  const isHidden = (each: Element | null) => !!each && /hidden|collapse/.test(getComputedStyle(each).visibility);
  if (!isHidden(element)) return undefined;
  const setter = css.cascade.decider(element, "visibility")?.element;
  const origin = setter ?? closest(element, (outer) => !isHidden(parentOf(outer))) ?? element;
  return `${name(origin)} has ${await css.blame(origin, "visibility")}`;
}

async function whyTransparent(outer: Element, { css, name }: Scene): Promise<string | undefined> {
  const { opacity, filter, clip, clipPath, position } = getComputedStyle(outer);
  const property =
    (opacity && Number(opacity) < FAINT && "opacity") ||
    (filter.includes("opacity(0)") && "filter") ||
    (/^rect\(([01]px,? ?){4}\)$/.test(clip) && /absolute|fixed/.test(position) && "clip") ||
    (/^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/.test(clipPath) && "clip-path");
  return property ? `${name(outer)} has ${await css.blame(outer, property)}` : undefined;
}

async function whyWithoutSize(scene: Scene): Promise<string | undefined> {
  const { element, css, name } = scene;
  const { width, height } = boundsOf(element);
  if ((width && height) || isTag(element, "option")) return undefined;
  for (const outer of lineage(element)) {
    const { transform, scale } = getComputedStyle(outer);
    const { a, b, c, d } = new DOMMatrix(transform);
    const property = scale.split(" ").includes("0") ? "scale" : a * d === b * c && "transform";
    if (property) return `${name(outer)} has ${await css.blame(outer, property)}`;
  }
  const sizes = [...(width ? [] : ["width", "max-width"]), ...(height ? [] : ["height", "max-height"])];
  const causes = await blameSet(scene, element, sizes);
  if (getComputedStyle(element).fontSize === "0px") causes.push(await css.blame(element, "font-size"));
  const content = element.hasChildNodes() ? "nothing in it takes up room" : "it is empty";
  return `it has no ${width ? "height" : "width"}: ${causes.join("; ") || content}`;
}

async function whyUnreadable({ element, css, name }: Scene): Promise<string | undefined> {
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  const isClear = (colour: string) => /^rgba\(.*, 0\)$/.test(colour);
  const { color, backgroundClip } = getComputedStyle(element);
  if (!hasText || backgroundClip === "text" || "ownerSVGElement" in element) return undefined;
  if (isClear(color)) return `its text is transparent: ${await css.blame(element, "color")}`;
  const backdrop = closest(element, (outer) => {
    const { backgroundColor, backgroundImage } = getComputedStyle(outer);
    return !isClear(backgroundColor) || backgroundImage !== "none";
  });
  const behind = backdrop && getComputedStyle(backdrop);
  if (!backdrop || behind?.backgroundImage !== "none" || behind.backgroundColor !== color) return undefined;
  const [text, background] = await Promise.all([css.blame(element, "color"), css.blame(backdrop, "background-color")]);
  return `its text has the colour of the background: ${text}; ${name(backdrop)} has ${background}`;
}

/** Every cause, since removing one of two leaves the element hidden. */
export async function whyHidden(scene: Scene): Promise<string[]> {
  const { element } = scene;
  const around = lineage(element);
  const causes = await Promise.all([
    ...around.map((outer, level) => whyNotRendered(outer, around[level - 1], scene)),
    whyInvisible(scene),
    ...around.map((outer) => whyTransparent(outer, scene)),
    ...(isVisible(element) ? [whyWithoutSize(scene), whyUnreadable(scene)] : []),
  ]);
  const found = causes.filter((cause) => cause !== undefined);
  return found.length || isVisible(element) ? found : ["the browser does not render it, for a cause that is unknown"];
}
