// A drag starts as pointer moves. On a draggable element the browser then takes over with the HTML5 events.

import { closest, contains, isAlive, type Point, rectOf, windowOf } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import type { Check, Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { coordinates, send } from "./events.ts";
import { heldFlags } from "./modifiers.ts";
import { type Button, cancelPointer, down, moveTo, spotAt, up, withButton } from "./pointer.ts";
import { reveal } from "./reveal.ts";
import { aimOf, cornerOf, type Spot, spotAtPlace, spotOn } from "./spots.ts";

/** Where a drag ends: on an element, at a place in it if one is given, or a distance away. */
export type Destination = { element: Element; at: Point | undefined } | { distance: Point };

const MOVES = 6;
/** Beyond the distance that libraries take for a shaky click. */
const FIRST_MOVE_PX = 12;
/** Long enough for the press-and-hold delay that some libraries ask for. */
const HOLD = { horizon: 320, limit: 700 };

export function newTransfer(element: Element, effectAllowed = "uninitialized"): DataTransfer {
  // A transfer made by a script ignores writes to these two.
  return Object.defineProperties(new (windowOf(element).DataTransfer)(), {
    effectAllowed: { value: effectAllowed, writable: true },
    dropEffect: { value: "none", writable: true },
  });
}

const dragEvent = (type: string, target: Element, at: Point, dataTransfer: DataTransfer) =>
  send(target, "DragEvent", type, { ...coordinates(target, at), ...heldFlags(), buttons: 1 }, { dataTransfer });

/** Returns whether the place accepted the drop. */
export async function dropAt(point: Point, transfer: DataTransfer, run: Run): Promise<boolean> {
  let entered: Element | null = null;
  let accepted = false;
  // The app may rearrange itself under the pointer, and is then asked again.
  for (let round = 0; round < 2; round++) {
    const { hit } = spotAt(point, run);
    transfer.dropEffect = /^(move|linkMove|uninitialized)$/.test(transfer.effectAllowed) ? "move" : "copy";
    if (hit !== entered) await dragEvent("dragenter", hit, point, transfer);
    if (entered && hit !== entered) await dragEvent("dragleave", entered, point, transfer);
    entered = hit;
    accepted = !(await dragEvent("dragover", hit, point, transfer)) && (transfer.dropEffect as string) !== "none";
    await settle(run.watch);
  }
  if (!accepted) transfer.dropEffect = "none";
  if (entered)
    await dragEvent(
      accepted ? "drop" : "dragleave",
      isAlive(entered) ? entered : spotAt(point, run).hit,
      point,
      transfer,
    );
  return accepted;
}

function pointOf(to: Destination, from: Point, { host }: Run): Point {
  if ("distance" in to) return { x: from.x + to.distance.x, y: from.y + to.distance.y };
  const aim = aimOf(to.element, to.at, host);
  if (to.at) return cornerOf(to.element, aim);
  const box = rectOf(to.element, aim);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The end of the drag, if the pointer can get there without scrolling. */
function pointInView(to: Destination, from: Point, run: Run): Point | null {
  if ("distance" in to) return pointOf(to, from, run);
  return to.at ? spotAtPlace(to.element, to.at, run.host) : spotOn(to.element, run.host);
}

export async function drag(from: Spot, to: Destination, button: Button, run: Run): Promise<Check> {
  const inView = pointInView(to, from, run);
  const destination = async (): Promise<Point> => {
    if (inView || "distance" in to) return inView as Point;
    const find = () => pointInView(to, from, run);
    await reveal(to.element, () => aimOf(to.element, to.at, run.host), find, run);
    return find() ?? pointOf(to, from, run);
  };
  const towards = (end: Point, share: number) =>
    spotAt({ x: from.x + (end.x - from.x) * share, y: from.y + (end.y - from.y) * share }, run);

  await moveTo(from);
  return withButton(from.hit, async () => {
    const native = (await down(from, button, run)) && button === "left";
    await settle(run.watch, HOLD);
    const aim = inView ?? pointOf(to, from, run);
    await moveTo(towards(aim, Math.min(1, FIRST_MOVE_PX / Math.hypot(aim.x - from.x, aim.y - from.y))));
    const source = native ? closest(from.hit, (outer) => (outer as HTMLElement).draggable) : null;
    const transfer = newTransfer(from.hit);
    if (source && (await dragEvent("dragstart", source, from, transfer))) {
      await cancelPointer(from.hit);
      await settle(run.watch);
      const end = await destination();
      await dragEvent("drag", source, end, transfer);
      const { hit } = spotAt(end, run);
      const accepted = await dropAt(end, transfer, run);
      const reordered = contains(source, spotAt(end, run).hit) && !contains(source, hit);
      await dragEvent("dragend", source, end, transfer);
      if (!accepted && !reordered) throw new Error(`${describe(hit, run.host)} did not accept the drop.`);
      return undefined;
    }
    await settle(run.watch);
    const end = await destination();
    for (let move = 1; move <= MOVES + 1; move++) {
      await moveTo(towards(end, Math.min(1, move / MOVES)));
      // Libraries take up one move for each frame.
      await run.watch.nextFrame();
      await settle(run.watch);
    }
    // Some libraries look at the pointer on a timer of their own.
    await run.watch.pause(60);
    await up(spotAt(end, run).hit, button);
    return undefined;
  });
}
