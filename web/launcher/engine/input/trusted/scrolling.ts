// Real scrolling happens off the page's thread, so the page learns of it some frames later.

import { parentOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";

const STILL_FRAMES = 2;
const MOST_FRAMES = 60;

/** Those of the element and of each box around it. */
export function scrollOffsets(element: Element | null): string {
  const all = [];
  for (let box = element; box; box = parentOf(box)) all.push(box.scrollLeft, box.scrollTop);
  return all.join();
}

/** Returns when the boxes around the element, and the element itself, have stopped scrolling. */
export async function awaitScrolling(element: Element, run: Run): Promise<void> {
  for (let frame = 0, still = 0; still < STILL_FRAMES && frame < MOST_FRAMES; frame++) {
    const before = scrollOffsets(element);
    await run.watch.nextFrame();
    still = scrollOffsets(element) === before ? still + 1 : 0;
  }
}
