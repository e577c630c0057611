// A real drag is only a press, moves and a release. The browser makes the HTML5 events of them.

import { isElement, type Point } from "../../../dom/tree.ts";
import type { Check, Run } from "../../run.ts";
import { settle } from "../../watch/settle.ts";
import { hasTakenPlaceOf, type Route, refusedDrop } from "../drag.ts";
import type { Button } from "../driver.ts";
import { isEditable, selectionOf } from "../editing.ts";
import { spotAt } from "../spots.ts";
import { assertOwnContent } from "./frames.ts";
import { mouse, pressAt } from "./pointer.ts";
import { scrollOffsets } from "./scrolling.ts";
import { hearing, send } from "./send.ts";

/** The browser ends its drag after the release. A source that the app has removed does not pass the end on. */
const END_MS = 1000;
const CORRECTIONS = 5;

/** An earlier drag may have selected text on its way. A press on that would drag the text, and not the target. */
function dropSelectionAt(hit: Element): void {
  const selection = selectionOf(hit);
  if (!isEditable(hit) && selection?.type === "Range" && selection.containsNode(hit, true)) selection.removeAllRanges();
}

export function drag(route: Route, button: Button, run: Run): Promise<Check> {
  let start: { event: Event; source: Element } | undefined;
  const heard = new Set<string>();
  const hear = (event: Event) => {
    heard.add(event.type);
    const first = event.composedPath()[0] as Node;
    if (event.type === "dragstart") start = { event, source: isElement(first) ? first : route.from.hit };
  };
  let position: Point = route.from;
  const move = (point: Point) => {
    position = point;
    return send([mouse("move", point, button)], run);
  };
  const carry = async () => {
    await route.setOff(move);
    await settle(run.watch);
    let target = spotAt(await route.end(), run);
    let offsets = scrollOffsets(route.destination);
    assertOwnContent(target.hit);
    await route.moveTo(target, move);
    // The browser scrolls a box whose edge the drag comes near.
    for (let count = 0; count < CORRECTIONS && offsets !== scrollOffsets(route.destination); count++) {
      target = spotAt(await route.endAnew(), run);
      offsets = scrollOffsets(route.destination);
      assertOwnContent(target.hit);
      await move(target);
      await run.watch.nextFrame();
    }
    return target;
  };
  return hearing(hear, async () => {
    dropSelectionAt(route.from.hit);
    await pressAt(route.from, button, 1, run);
    const target = await carry().finally(() => send([mouse("up", position, button, 1)], run));
    if (!start || start.event.defaultPrevented) return undefined;
    const deadline = performance.now() + END_MS;
    while (!heard.has("drop") && !heard.has("dragend") && performance.now() < deadline) await run.watch.pause(5);
    if (!heard.has("drop") && !hasTakenPlaceOf(start.source, target, run)) throw refusedDrop(target, run);
    return undefined;
  });
}
