// Whether a human could get at an element, and if not, why.

import { shownPart } from "../../dom/clipping.ts";
import { FIELDS, OVERLAYS, roleOf } from "../../dom/roles.ts";
import { shellsOf } from "../../dom/shell.ts";
import {
  closest,
  contains,
  elementAt,
  isAlive,
  isForeignFrame,
  isFrame,
  isTag,
  isVisible,
  type Point,
  parentOf,
  rectOf,
} from "../../dom/tree.ts";
import { isTiny, isVisuallyHiddenInput, visibleProxies } from "../../dom/visibility.ts";
import { wayOut } from "../../dom/way-out.ts";
import type { Host } from "../../host.ts";
import { assertNoBuildOverlay } from "../build-overlay.ts";
import { describe, tagOf } from "../describe.ts";
import { askParent } from "../frames/parent.ts";
import { NotYet, type Run } from "../run.ts";
import { comeToRest } from "../watch/settle.ts";
import { isMoving } from "./motion.ts";
import { describeClipping, reveal } from "./reveal.ts";
import { aimOf, isControl, type Spot, samplesOf, spotAtPlace, spotOn } from "./spots.ts";

export const controlOf = (element: Element) => (isTag(element, "label") && element.control) || element;

/** The disabled control that the element is, or lies in. */
export function disablerOf(element: Element): Element | null {
  const disables = (outer: Element) =>
    outer.getAttribute("aria-disabled") === "true" || (!isTag(outer, "fieldset") && outer.matches(":disabled"));
  // A custom element has its real control inside.
  const inner = element.hasAttribute("disabled") && element.localName.includes("-") ? element : null;
  return inner ?? closest(controlOf(element), disables);
}

export function assertEnabled(element: Element, host: Host): void {
  const disabled = disablerOf(element);
  if (disabled) throw new NotYet(`${describe(disabled, host)} is disabled. Do first what enables it.`);
}

/** A visually hidden field is worked through what is drawn for it, and so is a combobox under its own placeholder. */
function spotOnShell(field: Element, host: Host): Spot | null {
  if (!field.matches(FIELDS) || !isVisible(field)) return null;
  const isHidden = isVisuallyHiddenInput(field);
  if (!isHidden && field.getAttribute("role") !== "combobox") return null;
  const tallest = isHidden ? Number.POSITIVE_INFINITY : 3 * rectOf(field).height;
  const shells = shellsOf(field).filter((shell) => !isTiny(shell) && rectOf(shell).height <= tallest);
  for (const shell of shells.slice(0, 3)) {
    const spot = spotOn(shell, host);
    const isForeign = (outer: Element) => isControl(outer) || getComputedStyle(outer).position === "fixed";
    if (spot && closest(spot.hit, (outer) => outer === shell || isForeign(outer)) === shell) return spot;
  }
  return null;
}

const drawingOf = (field: Element, proxies: Element[]) =>
  proxies.find((proxy) => proxy !== field) ?? shellsOf(field).find((shell) => !isTiny(shell)) ?? field;

function obstacle(element: Element, proxy: Element, at: Point | undefined, run: Run): string {
  const { host } = run;
  const name = describe(element, host) + (at ? ` at ${at.x},${at.y}` : "");
  assertNoBuildOverlay(name, run);
  if (closest(element, (outer) => outer.hasAttribute("inert")))
    return `${name} is inert, as behind a modal. Close that first.`;
  const aim = aimOf(proxy, at, host);
  const clipped = describeClipping(proxy, run, aim);
  if (clipped) return clipped;
  const shown = shownPart(proxy, aim);
  const [point] = shown ? samplesOf(shown) : [];
  const hit = point && elementAt(point.x, point.y, host.ui);
  if (!hit) return `${name} has no size, or lies outside the viewport where scrolling cannot bring it.`;
  if (!contains(hit, element)) {
    const cover = closest(hit, (outer) => OVERLAYS.has(roleOf(outer))) ?? hit;
    return `${name} is covered by ${describe(cover, host)}. Close or move that first.`;
  }
  const blocker = closest(element, (outer) => {
    const above = parentOf(outer);
    return (
      getComputedStyle(outer).pointerEvents === "none" && (!above || getComputedStyle(above).pointerEvents !== "none")
    );
  });
  if (!blocker) return `${name} is clipped, or covered by <${tagOf(hit)}>. Open what holds it.`;
  const cause = isTag(blocker, "body") ? "the page, as while a menu or dialog is open. Close that first" : "it";
  return `${name} cannot be clicked: pointer-events: none is set on ${cause}.`;
}

/**
 * Waits for the element to stand still, and scrolls it into view if need be. Throws `NotYet` with the cause if no
 * point of it, or not the point `at`, can be hit.
 */
export async function reachSurface(element: Element, run: Run, at?: Point): Promise<Spot> {
  const { host, watch } = run;
  const proxies = visibleProxies(element);
  const [proxy] = proxies;
  if (!proxy) throw new NotYet(`${describe(element, host)} is hidden. Open, or hover over, what holds it.`);
  await comeToRest(proxy, watch);
  if (await isMoving(proxy, watch)) throw new NotYet(`${describe(element, host)} is still moving. Raise the timeout.`);
  const findAnywhere = () =>
    proxies.reduce<Spot | null>((found, each) => found ?? spotOn(each, host), null) ?? spotOnShell(element, host);
  const find = at ? () => spotAtPlace(proxy, at, host) : findAnywhere;
  let spot = find();
  // A visually hidden field may lie far outside the page, away from what is drawn for it.
  const drawn =
    spot || at || !element.matches(FIELDS) || !isVisuallyHiddenInput(element) ? proxy : drawingOf(element, proxies);
  if (!spot) {
    await reveal(drawn, () => aimOf(drawn, at, host), find, run);
    if (!isAlive(element)) throw new NotYet(`The app replaced ${describe(element)} when it was scrolled into view.`);
    spot = find();
  }
  if (!spot) throw new NotYet(obstacle(element, drawn, at, run));
  if (host.browser?.frame) await askParent({ wants: "point", point: { x: spot.x, y: spot.y } });
  return { ...spot, aimAgain: find };
}

/** The same for the target of a step, which a frame of another origin cannot be. */
export async function reach(element: Element, run: Run, at?: Point): Promise<Spot> {
  const advice = () => (run.host.browser ? "Give the step a target inside it, as a snapshot shows them." : wayOut());
  if (isForeignFrame(element)) {
    const cause = run.host.browser ? "" : ", which no script can reach into";
    throw new Error(`${describe(element)} is a cross-origin frame${cause}. ${advice()}`);
  }
  const spot = await reachSurface(element, run, at);
  if (isFrame(spot.hit)) throw new Error(`A cross-origin frame fills ${describe(element)}. ${advice()}`);
  return spot;
}
