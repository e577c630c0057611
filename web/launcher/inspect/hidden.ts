// Why an element is not drawn, or is drawn so that nobody sees it.

import { boundsOf } from "../dom/clipping.ts";
import { shadowOf, slotOf } from "../dom/shadow.ts";
import { closest, isTag, isVisible, parentOf } from "../dom/tree.ts";
import { blameSet, lineage, type Scene } from "./scene.ts";
import { whyUnreadable } from "./unreadable.ts";

const FAINT = 0.1;
export const CLIPS_ALL = /^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/;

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
  const skipsContent = style.contentVisibility === "hidden" && !/^(inline|contents)$/.test(style.display);
  if (skipsContent) {
    const isByAttribute = outer.getAttribute("hidden") === "until-found";
    return `${name(outer)} has ${isByAttribute ? 'hidden="until-found"' : await css.blame(outer, "content-visibility")}`;
  }
  if (outer.matches("svg :is(defs,symbol,clipPath,mask,marker,pattern)"))
    return `${name(outer)} is drawn only where something refers to it`;
  if (!inner) return undefined;
  if (isTag(outer, "details") && !outer.open && inner !== outer.querySelector(":scope > summary"))
    return `${name(outer)} is closed`;
  if (inner.parentNode !== outer || slotOf(inner)) return undefined;
  if (shadowOf(outer)) return `${name(outer)} has no slot for ${name(inner)}`;
  if (outer.matches("video,audio,iframe,progress,meter") || (isTag(outer, "slot") && outer.assignedNodes().length))
    return `${name(inner)} is fallback content, which ${name(outer)} does not show`;
}

async function whyInvisible({ element, css, name }: Scene): Promise<string | undefined> {
  const isHidden = (each: Element | null) => !!each && /hidden|collapse/.test(getComputedStyle(each).visibility);
  if (!isHidden(element)) return undefined;
  const setter = css.cascade.decider(element, "visibility")?.element;
  const origin = setter ?? closest(element, (outer) => !isHidden(parentOf(outer))) ?? element;
  return `${name(origin)} has ${await css.blame(origin, "visibility")}`;
}

/** The boxes whose effects reach the element. One in the top layer escapes those around it. */
function paintedWithin(element: Element): Element[] {
  const around = lineage(element);
  const topLayer = around.findIndex((outer) => outer.matches(":modal,:popover-open"));
  return around.filter(
    (outer, level) =>
      getComputedStyle(outer).display !== "contents" &&
      (topLayer < 0 || level <= topLayer || outer.ownerDocument !== around[topLayer]?.ownerDocument),
  );
}

/** Opacities multiply. */
async function whyFaint({ element, css, name }: Scene): Promise<string[]> {
  const opacityOf = (outer: Element) => Number(getComputedStyle(outer).opacity || 1);
  const dimmed = paintedWithin(element).filter((outer) => opacityOf(outer) < 1);
  if (dimmed.reduce((product, outer) => product * opacityOf(outer), 1) >= FAINT) return [];
  const faint = dimmed.filter((outer) => opacityOf(outer) < FAINT);
  const blame = async (outer: Element) => `${name(outer)} has ${await css.blame(outer, "opacity")}`;
  const causes = await Promise.all((faint.length ? faint : dimmed).map(blame));
  return faint.length ? causes : [causes.join("; ")];
}

/** Whether its own transform, and those of the 3D scene that it is in, turn its back to the viewer. */
function facesAway(element: Element): boolean {
  const around = lineage(element);
  const flat = around.findIndex((outer, level) => level && getComputedStyle(outer).transformStyle !== "preserve-3d");
  const styles = around.slice(0, flat).map((outer) => getComputedStyle(outer));
  if (styles.some(({ rotate }) => rotate !== "none")) return false;
  return styles.reduce((inner, { transform }) => new DOMMatrix(transform).multiply(inner), new DOMMatrix()).m33 < 0;
}

async function whyTransparent(outer: Element, { css, name }: Scene): Promise<string | undefined> {
  const { filter, clip, clipPath, position, backfaceVisibility } = getComputedStyle(outer);
  if (backfaceVisibility === "hidden" && facesAway(outer))
    return `${name(outer)} is turned away, and has ${await css.blame(outer, "backface-visibility")}`;
  const property =
    (filter.includes("opacity(0)") && "filter") ||
    (/^rect\(([01]px,? ?){4}\)$/.test(clip) && /absolute|fixed/.test(position) && "clip") ||
    (CLIPS_ALL.test(clipPath) && "clip-path");
  return property ? `${name(outer)} has ${await css.blame(outer, property)}` : undefined;
}

async function whyWithoutSize(scene: Scene): Promise<string | undefined> {
  const { element, css, name } = scene;
  const { width, height } = boundsOf(element);
  // The box of an SVG shape leaves its stroke out.
  const isLine = (width || height) && "ownerSVGElement" in element && getComputedStyle(element).stroke !== "none";
  if ((width && height) || isLine || isTag(element, "option")) return undefined;
  for (const outer of lineage(element)) {
    const { transform, scale } = getComputedStyle(outer);
    const { a, b, c, d } = new DOMMatrix(transform);
    const property = scale.split(" ").includes("0") ? "scale" : a * d === b * c && "transform";
    if (property) return `${name(outer)} has ${await css.blame(outer, property)}`;
  }
  const sizes = [...(width ? [] : ["width", "max-width"]), ...(height ? [] : ["height", "max-height"])];
  const causes = await blameSet(scene, element, sizes);
  const content = element.hasChildNodes() ? "nothing in it takes up room" : "it is empty";
  return `it has no ${width ? "height" : "width"}: ${causes.join("; ") || content}`;
}

/** Every cause, since removing one of two leaves the element hidden. */
export async function whyHidden(scene: Scene): Promise<string[]> {
  const { element } = scene;
  const around = lineage(element);
  const causes = await Promise.all([
    ...around.map((outer, level) => whyNotRendered(outer, around[level - 1], scene)),
    whyInvisible(scene),
    whyFaint(scene),
    ...paintedWithin(element).map((outer) => whyTransparent(outer, scene)),
    ...(isVisible(element) ? [whyUnreadable(scene)] : []),
  ]);
  // What is not rendered has no size either, which is then no cause of its own.
  const isRendered = isVisible(element) && !causes.slice(0, around.length).some(Boolean);
  const found = [...causes.flat(), isRendered && (await whyWithoutSize(scene))].filter((cause) => !!cause) as string[];
  return found.length || isRendered ? found : ["the browser does not render it, for a cause that is unknown"];
}
