// A finger, in a tab of a phone's size. What no finger can do, a hover or another button, is left to the mouse.

import type { RealInput } from "../../../../protocol/index.ts";
import { hasTouchScreen } from "../../../dom/clipping.ts";
import { closest, contains, isAlive, type Point, pointIn } from "../../../dom/tree.ts";
import { describe } from "../../describe.ts";
import type { Check, Run } from "../../run.ts";
import { settle } from "../../watch/settle.ts";
import type { Route } from "../drag.ts";
import type { InputDriver } from "../driver.ts";
import { controlOf } from "../reach.ts";
import { showWholeWidth } from "../screen.ts";
import { isControl, type Spot, spotAt } from "../spots.ts";
import { drag } from "./drag.ts";
import { assertOwnContent, crossesProcesses } from "./frames.ts";
import { modifiersOf } from "./keyboard.ts";
import { click, hover, onScreen, withholdList } from "./pointer.ts";
import { awaitScrolling } from "./scrolling.ts";
import { hearing, send } from "./send.ts";

/** The browser takes two taps for a double one if they are nearer than this in time, and in the screen's pixels. */
const DOUBLE_TAP = { ms: 420, px: 40 };
const TAP_EVENTS = /^((pointer|mouse)(down|up)|touch(start|end)|(dbl)?click)$/;

const TRIES = 6;

let lastTap: (Point & { at: number }) | undefined;

const finger = (action: "move" | "down" | "up", at: Point): RealInput => ({
  type: "touch",
  action,
  ...onScreen(at),
  modifiers: modifiersOf(),
});

/** The browser moves a touch to a control that lies within a finger's width of it. */
function isMeant(touched: Element, { hit }: Spot): boolean {
  const receiverOf = (element: Element) => {
    const receiver = closest(element, (outer) => isControl(outer) || outer.localName === "label");
    return receiver && controlOf(receiver);
  };
  if (contains(touched, hit) || !isAlive(hit)) return true;
  return receiverOf(touched) === receiverOf(hit) && (!!receiverOf(hit) || contains(hit, touched));
}

/** On a zoomed page, the browser gets the place wrong for a frame of the page's site inside one of another site. */
function isMisplaced(touch: PointerEvent, spot: Spot): boolean {
  const { x, y } = pointIn(touch.composedPath()[0] as Element, spot);
  return window !== top && Math.hypot(touch.clientX - x, touch.clientY - y) > DOUBLE_TAP.px;
}

/** Puts the finger down. The app never hears a touch that misses. */
async function touch(spot: Spot, run: Run, tries = TRIES): Promise<void> {
  assertOwnContent(spot.hit);
  let neighbour: Element | undefined;
  let isLost = crossesProcesses(run);
  const guard = (event: Event) => {
    const touched = event.composedPath()[0] as Element;
    if (event.type === "pointerdown") isLost &&= isMisplaced(event as PointerEvent, spot);
    if (event.type === "pointerdown" && !isMeant(touched, spot)) neighbour = touched;
    if (!(neighbour || isLost) || !TAP_EVENTS.test(event.type)) return;
    if (event.type !== "touchstart") event.preventDefault();
    event.stopImmediatePropagation();
  };
  await hearing(guard, async () => {
    await send([finger("down", spot)], run);
    if (neighbour || isLost) await send([finger("up", spot)], run);
  });
  if (isLost) {
    const target = describe(spot.hit, run.host);
    if (tries === 1)
      throw new Error(`The browser brings no touch to ${target}, so it was not pressed. Try a wider viewport.`);
    await run.watch.pause(DOUBLE_TAP.ms);
    return touch(spot, run, tries - 1);
  }
  if (!neighbour) return;
  const [target, other] = [spot.hit, neighbour].map((element) => describe(element, run.host));
  throw new Error(`A finger on ${target} lands on ${other}, so it was not pressed. Aim further from that with \`at\`.`);
}

async function tap(start: Spot, run: Run, times: number): Promise<Check> {
  const zoom = window.visualViewport?.scale ?? 1;
  if (lastTap && Math.hypot(lastTap.x - start.x, lastTap.y - start.y) * zoom < DOUBLE_TAP.px)
    await run.watch.pause(lastTap.at + DOUBLE_TAP.ms - performance.now());
  const spot = start.aimAgain?.() ?? start;
  const keepListClosed = (event: Event) => event.type === "mousedown" && withholdList(event, spot.hit, run);
  for (let taps = 1; taps <= times; taps++) {
    await touch(taps === 1 ? spot : spotAt(spot, run), run);
    await hearing(keepListClosed, () => send([finger("up", spot)], run));
  }
  lastTap = { x: spot.x, y: spot.y, at: performance.now() };
  return undefined;
}

async function slide(route: Route, run: Run): Promise<Check> {
  let position: Point = route.from;
  let isSwipe = false;
  const move = async (point: Point) => {
    position = point;
    const heard = await send([finger("move", point)], run);
    isSwipe ||= heard.some(({ type }) => type === "pointercancel");
  };
  await touch(route.from, run);
  try {
    await route.setOff(move);
    await settle(run.watch);
    await route.moveTo(await route.end(), move);
  } finally {
    await send([finger("up", position)], run);
  }
  if (!isSwipe) return undefined;
  await awaitScrolling(route.from.hit, run);
  run.watch.caveat({ kind: "swiped" });
  return undefined;
}

/** Returns whether the input is a finger's. A `resize` may change that between two steps. */
async function usesFinger(isPossible: boolean, run: Run, point?: Point): Promise<boolean> {
  if (!hasTouchScreen()) return false;
  await showWholeWidth(run, point);
  if (!isPossible) run.watch.caveat({ kind: "mouseOnPhone" });
  return isPossible;
}

export const fingerOrMouse: Pick<InputDriver, "click" | "hover" | "drag"> = {
  async click(spot, run, times = 1, button = "left") {
    return (await usesFinger(button === "left", run, spot)) ? tap(spot, run, times) : click(spot, run, times, button);
  },
  async hover(spot, run) {
    await usesFinger(false, run, spot);
    return hover(spot, run);
  },
  async drag(route, button, run) {
    return (await usesFinger(button === "left", run)) ? slide(route, run) : drag(route, button, run);
  },
};
