// Why nobody can read the text of an element that is drawn.

import { closest, contains } from "../dom/tree.ts";
import { overlayOf, type Scene } from "./scene.ts";

const isClear = (colour: string) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);

function paints(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return !isClear(backgroundColor) || backgroundImage !== "none" || element.matches("img,video,canvas,svg,iframe");
}

/** Whether a picture or a veil may lie between the text and the background of `backdrop`. Out of view, it may. */
function mayLieBetween(element: Element, backdrop: Element): boolean {
  if (closest(element, (outer) => contains(backdrop, outer) && overlayOf(outer))) return true;
  if (element === backdrop) return false;
  const { x, y, width, height } = element.getBoundingClientRect();
  const stack = (element.getRootNode() as Document | ShadowRoot).elementsFromPoint(x + width / 2, y + height / 2);
  const own = stack.indexOf(element);
  return own < 0 || stack.slice(own + 1).some((below) => !contains(below, element) && paints(below));
}

export async function whyUnreadable({ element, css, name }: Scene): Promise<string | undefined> {
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  if (!hasText || "ownerSVGElement" in element) return undefined;
  const { color, webkitTextFillColor: fill, webkitTextStrokeWidth, textShadow, fontSize } = getComputedStyle(element);
  if (fontSize === "0px") return `its text has no size: ${await css.blame(element, "font-size")}`;
  const isFilledByBackground = closest(element, (outer) => getComputedStyle(outer).backgroundClip.includes("text"));
  if (isFilledByBackground || textShadow !== "none" || webkitTextStrokeWidth !== "0px") return undefined;
  const blameText = () => css.blame(element, fill === color ? "color" : "-webkit-text-fill-color");
  if (isClear(fill)) return `its text is transparent: ${await blameText()}`;
  const root = element.ownerDocument.documentElement;
  const backdrop = closest(element, (outer) => outer === root || paints(outer)) ?? root;
  const { backgroundColor, backgroundImage, colorScheme } = getComputedStyle(backdrop);
  const isBlank = !paints(backdrop) && root === document.documentElement && !colorScheme.includes("dark");
  const behind = isBlank ? "rgb(255, 255, 255)" : backgroundColor;
  if (backgroundImage !== "none" || behind !== fill || mayLieBetween(element, backdrop)) return undefined;
  const background = isBlank
    ? "nothing around it has a background"
    : `${name(backdrop)} has ${await css.blame(backdrop, "background-color")}`;
  return `its text has the colour of the background: ${await blameText()}; ${background}`;
}
