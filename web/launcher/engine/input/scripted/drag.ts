// A drag starts as pointer moves. On a draggable element the browser then takes over with the HTML5 events.

import { closest, isAlive, type Point } from "../../../dom/tree.ts";
import type { Check, Run } from "../../run.ts";
import { settle } from "../../watch/settle.ts";
import { hasTakenPlaceOf, type Route, refusedDrop } from "../drag.ts";
import type { Button } from "../driver.ts";
import { coordinates, newTransfer, send } from "../events.ts";
import { spotAt } from "../spots.ts";
import { heldFlags } from "./modifiers.ts";
import { cancelPointer, down, moveTo, up, withButton } from "./pointer.ts";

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

export async function drag(route: Route, button: Button, run: Run): Promise<Check> {
  const { from } = route;
  await moveTo(from);
  return withButton(from.hit, async () => {
    const native = (await down(from, button, run)) && button === "left";
    await route.setOff(moveTo);
    const source = native ? closest(from.hit, (outer) => (outer as HTMLElement).draggable) : null;
    const transfer = newTransfer(from.hit);
    if (source && (await dragEvent("dragstart", source, from, transfer))) {
      await cancelPointer(from.hit);
      await settle(run.watch);
      const end = await route.end();
      await dragEvent("drag", source, end, transfer);
      const target = spotAt(end, run);
      const accepted = await dropAt(end, transfer, run);
      const reordered = hasTakenPlaceOf(source, target, run);
      await dragEvent("dragend", source, end, transfer);
      if (!accepted && !reordered) throw refusedDrop(target, run);
      return undefined;
    }
    await settle(run.watch);
    const end = await route.end();
    await route.moveTo(end, moveTo);
    await up(spotAt(end, run).hit, button);
    return undefined;
  });
}
