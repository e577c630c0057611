// What cuts off an element that is drawn: a box around it, the viewport, or its own box.

import { type Axis, boundsOf, type Clip, clippedBy, ownClip, shownPart } from "../dom/clipping.ts";
import { CLIPS_ALL } from "./hidden.ts";
import { blameSet, lineage, type Scene } from "./scene.ts";

/** Rounding lets an edge stick out by less than this. */
const SLACK_PX = 1;
const OFFSETS = ["left", "top", "right", "bottom", "transform", "translate", "margin-left", "margin-top"];
const SIZES: Record<Axis, string[]> = { x: ["width", "max-width"], y: ["height", "max-height"] };

const isShape = (clipPath: string) => clipPath !== "none" && !CLIPS_ALL.test(clipPath);

function edgesOf({ x, y, width, height, right, bottom }: DOMRect): [string, Axis, DOMRect][] {
  if (Math.min(width, height) <= 3 * SLACK_PX) return [];
  return [
    ["top", "y", new DOMRect(x, y + SLACK_PX, width, 1)],
    ["right", "x", new DOMRect(right - SLACK_PX - 1, y, 1, height)],
    ["bottom", "y", new DOMRect(x, bottom - SLACK_PX - 1, width, 1)],
    ["left", "x", new DOMRect(x + SLACK_PX, y, 1, height)],
  ];
}

async function blameBox(box: Element, axis: Axis, scene: Scene, more: string[] = []): Promise<string> {
  const style = getComputedStyle(box);
  const property = style.getPropertyValue(`overflow-${axis}`) === "visible" ? "contain" : `overflow-${axis}`;
  const causes = [await scene.css.blame(box, property), ...(await blameSet(scene, box, [...SIZES[axis], ...more]))];
  return causes.join("; ");
}

/** The rules that move the element, or the nearest box around it that any rule moves. */
async function displacement(scene: Scene, within: Element): Promise<string> {
  const around = lineage(scene.element);
  for (const outer of around.slice(0, Math.max(around.indexOf(within), 1))) {
    const style = getComputedStyle(outer);
    const moves = (name: string) => !/^(0px|auto|none)$/.test(style.getPropertyValue(name));
    const isOffset = (name: string) =>
      name.startsWith("margin")
        ? style.getPropertyValue(name).startsWith("-")
        : name.startsWith("trans") || style.position !== "static";
    const causes = await blameSet(scene, outer, OFFSETS.filter(moves).filter(isOffset));
    if (causes.length) return `; ${scene.name(outer)} has ${causes.join("; ")}`;
  }
  return "";
}

async function describeClip({ box, isViewport }: Clip, axis: Axis, part: string, scene: Scene): Promise<string> {
  const moved = await displacement(scene, box);
  if (!isViewport) {
    const size = `${box.clientWidth}×${box.clientHeight}`;
    return `${part} lies outside ${scene.name(box)} (${size}), which has ${await blameBox(box, axis, scene)}${moved}`;
  }
  const { documentElement, body } = box.ownerDocument;
  const isLocked = (each: Element) => /hidden|clip/.test(getComputedStyle(each).getPropertyValue(`overflow-${axis}`));
  const lock = [documentElement, body].find((each) => each && isLocked(each));
  const locked = lock ? `; ${scene.name(lock)} has ${await scene.css.blame(lock, `overflow-${axis}`)}` : "";
  return `${part} lies outside the viewport, where scrolling cannot bring it${moved}${locked}`;
}

/** An ellipsis, a line clamp, or children that do not fit. */
async function ownOverflow(scene: Scene): Promise<string[]> {
  const { element } = scene;
  const clip = ownClip(element);
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  const axis =
    (clip?.x === "hidden" && scrollWidth > clientWidth + SLACK_PX && "x") ||
    (clip?.y === "hidden" && scrollHeight > clientHeight + SLACK_PX && "y");
  if (!axis) return [];
  const causes = await blameBox(element, axis, scene, [
    "text-overflow",
    "text-indent",
    "text-wrap-mode",
    "-webkit-line-clamp",
  ]);
  return [`its content needs ${scrollWidth}×${scrollHeight} and gets ${clientWidth}×${clientHeight}: ${causes}`];
}

export async function whyClipped(scene: Scene): Promise<string[]> {
  const { element, css, name } = scene;
  const bounds = boundsOf(element);
  const whole = clippedBy(element);
  const causes: Promise<string>[] = [];
  if (whole) {
    const { left, right } = whole.box.getBoundingClientRect();
    const isBeside = whole.y === "visible" || bounds.right <= left || bounds.left >= right;
    causes.push(describeClip(whole, isBeside ? "x" : "y", "all of it", scene));
  } else {
    const cuts = edgesOf(bounds).flatMap(([side, axis, edge]) => {
      const clip = clippedBy(element, edge);
      return clip ? [{ side, axis, clip }] : [];
    });
    for (const group of Map.groupBy(cuts, ({ clip }) => clip.box).values()) {
      const [{ clip, axis }] = group as [(typeof cuts)[number]];
      causes.push(describeClip(clip, axis, `its ${group.map(({ side }) => side).join(" and ")} part`, scene));
    }
  }
  const shaped = lineage(element).filter((outer) => isShape(getComputedStyle(outer).clipPath));
  causes.push(
    ...shaped.map(async (outer) => `perhaps, since ${name(outer)} has ${await css.blame(outer, "clip-path")}`),
  );
  return [...(await Promise.all(causes)), ...(await ownOverflow(scene))];
}

export const isScrolledAway = (element: Element) => !clippedBy(element) && !shownPart(element, boundsOf(element));
