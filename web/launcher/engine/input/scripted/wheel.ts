import { ownClip, pageOf, viewportOf } from "../../../dom/clipping.ts";
import { elementAt, rectOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import type { Wheel } from "../driver.ts";
import { send } from "../events.ts";

export async function turnWheel({ box, target, distance }: Wheel, run: Run): Promise<boolean> {
  const isPage = box === pageOf(box.ownerDocument);
  const { x, y, width, height } = target ? rectOf(target) : new DOMRect(0, 0, innerWidth, innerHeight);
  const [clientX, clientY] = [x + width / 2, y + height / 2];
  const under = target ?? (isPage ? box : (elementAt(clientX, clientY, run.host.ui) ?? box));
  const { x: left, y: top } = distance;
  if (!(await send(under, "WheelEvent", "wheel", { deltaX: left, deltaY: top, clientX, clientY }))) return false;
  const clip = isPage ? viewportOf(box.ownerDocument) : ownClip(box);
  box.scrollBy({ left: clip?.x === "hidden" ? 0 : left, top: clip?.y === "hidden" ? 0 : top, behavior: "instant" });
  return true;
}
