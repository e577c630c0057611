// What lies over an element, as the pointer finds it, and the rules that put it there.

import { boxesOf, shownPart } from "../dom/clipping.ts";
import { closest, contains, elementAt, type Point, parentOf } from "../dom/tree.ts";
import { aimOf, cornerOf, parsePoint, samplesOf } from "../engine/input/spots.ts";
import type { Host } from "../host.ts";
import { blameSet, lineage, overlayOf, type Scene } from "./scene.ts";

const MOST_COVERS = 2;
/** A hit test rounds its point, and so finds a neighbour this close to an edge. */
const EDGE_PX = 2;
/** Besides `position` and `z-index`, each of these begins a stacking context unless it has this value. */
const STACKS_UNLESS = {
  transform: "none",
  translate: "none",
  scale: "none",
  rotate: "none",
  opacity: "1",
  filter: "none",
  "backdrop-filter": "none",
  isolation: "auto",
  "mix-blend-mode": "normal",
  "clip-path": "none",
  "mask-image": "none",
  perspective: "none",
  "transform-style": "flat",
  "content-visibility": "visible",
};

/** The properties by which an element begins a stacking context. */
function stackingProperties(element: Element): string[] {
  const style = getComputedStyle(element);
  const parent = parentOf(element);
  const takesZIndex = style.position !== "static" || (!!parent && /flex|grid/.test(getComputedStyle(parent).display));
  const others = Object.entries(STACKS_UNLESS).filter(
    ([name, usual]) => (style.getPropertyValue(name) || usual) !== usual,
  );
  return [
    ...(takesZIndex && style.zIndex !== "auto"
      ? ["z-index", "position"]
      : /fixed|sticky/.test(style.position)
        ? ["position"]
        : []),
    ...others.map(([name]) => name),
    ...(/layout|paint|strict|content/.test(style.contain) ? ["contain"] : []),
    ...(/transform|translate|scale|rotate|opacity|filter/.test(style.willChange) ? ["will-change"] : []),
  ];
}

/** Two elements are ordered by the outermost stacking context of each that does not hold the other. */
async function stacking(element: Element, other: Element, scene: Scene): Promise<string | undefined> {
  const apart = lineage(element).filter((outer) => !contains(outer, other));
  const topLayer = apart.find((outer) => outer.matches(":modal,:popover-open"));
  if (topLayer) return `${scene.name(topLayer)} is in the top layer, above any z-index`;
  const context = apart.findLast((outer) => stackingProperties(outer).length);
  const placed = context ?? apart.find((outer) => getComputedStyle(outer).position !== "static");
  const isIgnored = getComputedStyle(element).zIndex !== "auto" && !stackingProperties(element).includes("z-index");
  const ignored = isIgnored
    ? [`${scene.name(element)} has position: static, which ignores its ${await scene.css.blame(element, "z-index")}`]
    : [];
  if (!placed) return ignored[0];
  const causes = await blameSet(scene, placed, context ? stackingProperties(context) : ["position"]);
  const confines =
    context && context !== element ? "begins a stacking context that confines what it holds, with" : "has";
  return [...(causes.length ? [`${scene.name(placed)} ${confines} ${causes.join("; ")}`] : []), ...ignored].join(". ");
}

function pointsOn(element: Element, at: string | undefined, host: Host): Point[] {
  if (at) return [cornerOf(element, aimOf(element, parsePoint(at), host))];
  return boxesOf(element).flatMap((box) => {
    const shown = shownPart(element, box);
    if (!shown) return [];
    const [x, y] = [Math.min(EDGE_PX, shown.width / 3), Math.min(EDGE_PX, shown.height / 3)];
    return samplesOf(new DOMRect(shown.x + x, shown.y + y, shown.width - 2 * x, shown.height - 2 * y));
  });
}

/** Why the pointer passes through the element. */
export async function whyUnclickable({ element, css, name }: Scene): Promise<string | undefined> {
  const inert = closest(element, (outer) => outer.hasAttribute("inert"));
  if (inert) return `${name(inert)} is inert`;
  if (getComputedStyle(element).pointerEvents !== "none") return undefined;
  const setter = css.cascade.decider(element, "pointer-events")?.element ?? element;
  return `${name(setter)} has ${await css.blame(setter, "pointer-events")}`;
}

export async function whyCovered(scene: Scene, at: string | undefined, host: Host): Promise<string[]> {
  const { element, name } = scene;
  const points = pointsOn(element, at, host);
  const hits = points.map(({ x, y }) => elementAt(x, y, host.ui));
  const isOnTop = hits.some((hit) => contains(element, hit));
  const isSunk = lineage(element).some((outer) => Number(getComputedStyle(outer).zIndex) < 0);
  // A point in a rounded corner, or beside a turned box, finds what is around or behind the element.
  const { borderRadius, transform, rotate, clipPath } = getComputedStyle(element);
  const isRectangle = borderRadius === "0px" && [transform, rotate, clipPath].every((value) => value === "none");
  const root = element.getRootNode() as Document | ShadowRoot;
  const isBelow = (index: number) => {
    const { x, y } = points[index] as Point;
    return isRectangle || !isOnTop || root.elementsFromPoint(x, y).includes(element);
  };
  const isCover = (hit: Element | null, index: number): hit is Element =>
    !!hit && !contains(element, hit) && isBelow(index) && (!contains(hit, element) || isSunk || !!overlayOf(hit));
  const covers = hits.filter(isCover);
  const extent =
    covers.length === hits.length ? "" : covers.includes(hits[0] as Element) ? "in its middle " : "in part ";
  const explained = [...new Set(covers)].slice(0, MOST_COVERS).map(async (cover) => {
    const pseudo = contains(cover, element) && !isSunk && overlayOf(cover);
    const isClear = Number(getComputedStyle(cover).opacity) === 0;
    const orders = await Promise.all([stacking(cover, element, scene), stacking(element, cover, scene)]);
    const by = `${extent}by ${pseudo ? `the ${pseudo} of ` : ""}${name(cover)}${isClear ? ", which is transparent" : ""}`;
    return [by, ...orders].filter(Boolean).join(". ");
  });
  return Promise.all(explained);
}
