// The real wheel scrolls the innermost box under the pointer, so it is turned where that is the box that is meant.

import { ownClip, pageOf } from "../../../dom/clipping.ts";
import { closest, contains, isFrame, rectOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import type { Wheel } from "../driver.ts";
import { scripted } from "../scripted/index.ts";
import { type Spot, samplesOf, spotAt } from "../spots.ts";
import { modifiersOf } from "./keyboard.ts";
import { mouse, onScreen } from "./pointer.ts";
import { awaitScrolling } from "./scrolling.ts";
import { send, wasCancelled } from "./send.ts";

function spotFor({ box, target, distance }: Wheel, run: Run): Spot | undefined {
  const takesWheel = (outer: Element) => {
    const isPage = outer === pageOf(outer.ownerDocument);
    if (outer === box || isPage || isFrame(outer)) return true;
    const clip = ownClip(outer);
    const across = clip?.x === "scrolls" && outer.scrollWidth > outer.clientWidth;
    const down = clip?.y === "scrolls" && outer.scrollHeight > outer.clientHeight;
    return (distance.x && across) || (distance.y && down);
  };
  const over = target ?? box;
  const area = over === pageOf(document) ? new DOMRect(0, 0, innerWidth, innerHeight) : rectOf(over);
  const spots = samplesOf(area).map((point) => spotAt(point, run));
  return spots.find(({ hit }) => contains(over, hit) && closest(hit, takesWheel) === box);
}

export async function turnWheel(wheel: Wheel, run: Run): Promise<boolean> {
  const spot = spotFor(wheel, run);
  // The box is out of view or filled by other boxes, where a person would use its scrollbar.
  if (!spot) return scripted.turnWheel(wheel, run);
  // The wheel counts the screen's pixels, which differ from the page's where a phone zooms out.
  const zoom = window.visualViewport?.scale ?? 1;
  const [deltaX, deltaY] = [wheel.distance.x * zoom, wheel.distance.y * zoom];
  const turn = { type: "wheel", ...onScreen(spot), deltaX, deltaY, modifiers: modifiersOf() } as const;
  // The thread that scrolls knows the boxes, their offsets and their listeners as of the last frame.
  await run.watch.nextFrame();
  const heard = await send([mouse("move", spot), turn], run);
  if (wasCancelled(heard, "wheel")) return false;
  await awaitScrolling(spot.hit, run);
  return true;
}
