// The real mouse. Its events go to whatever lies under it when they arrive, so a press is checked as it lands.

import type { RealInput } from "../../../../protocol/index.ts";
import { closest, isAlive, isTag, type Point } from "../../../dom/tree.ts";
import { describe } from "../../describe.ts";
import type { Check, Run } from "../../run.ts";
import type { Button } from "../driver.ts";
import { focus } from "../focus.ts";
import { followSpot, isControl, type Spot, spotAt } from "../spots.ts";
import { assertOwnContent, crossesProcesses } from "./frames.ts";
import { modifiersOf } from "./keyboard.ts";
import { afterApp, hearing, send } from "./send.ts";

const PRESSES = 3;
const ARRIVAL_MS = 1000;
const BUTTON_EVENTS = /^((pointer|mouse)(down|up)|(aux|dbl)?click|contextmenu)$/;

/** The browser counts from the corner of what shows, which differs on a page that is zoomed in. */
export const onScreen = ({ x, y }: Point): Point => ({
  x: x - (window.visualViewport?.offsetLeft ?? 0),
  y: y - (window.visualViewport?.offsetTop ?? 0),
});

export const mouse = (
  action: "move" | "down" | "up",
  at: Point,
  button: Button | null = null,
  clicks = 0,
): RealInput => ({
  type: "mouse",
  action,
  ...onScreen(at),
  button,
  clicks,
  modifiers: modifiersOf(),
});

/** The pointer's own arrival may have changed what lies under it. */
function landsOnTarget(press: Event, spot: Spot, run: Run): boolean {
  const path = press.composedPath();
  if (path.includes(run.host.ui)) return false;
  // A row's Delete button may have appeared inside the element that was aimed at.
  if (closest(path[0] as Element, (outer) => outer === spot.hit || isControl(outer)) === spot.hit) return true;
  const again = spot.aimAgain?.();
  return again ? again.hit === spotAt(spot, run).hit : !isAlive(spot.hit);
}

const opensNativeList = (element: Element) =>
  isTag(element, "select") &&
  !element.multiple &&
  element.size <= 1 &&
  getComputedStyle(element).appearance !== "base-select";

/** The browser's own list would take the input that follows, and no snapshot shows it. */
export function withholdList(press: Event, hit: Element, run: Run): void {
  const select = closest(hit, opensNativeList);
  if (!select) return;
  afterApp(press, () => {
    if (press.defaultPrevented) return;
    press.preventDefault();
    focus(select);
    run.note({ kind: "listWithheld" });
  });
}

/** After a scroll or a shift of the layout, the browser sends input to the frame that was there before. */
async function moveUntilHeard(spot: Spot, run: Run): Promise<void> {
  const deadline = performance.now() + run.timeout + ARRIVAL_MS;
  while (!(await send([mouse("move", spot)], run)).some(({ type }) => type === "pointermove")) {
    assertOwnContent(spotAt(spot, run).hit);
    if (performance.now() > deadline)
      throw new Error(`The browser brings no input to ${describe(spot.hit, run.host)}. Try a wider viewport.`);
    await run.watch.nextFrame();
  }
}

/** Moves to the spot and presses there. The app never hears a press that misses. Returns where the button went down. */
export async function pressAt(start: Spot, button: Button, clicks: number, run: Run): Promise<Spot> {
  let spot = start;
  for (let presses = 1; ; presses++) {
    // A move alone waits for the next frame. With a press behind it, it is delivered at once.
    const mayBeLost = crossesProcesses(run);
    const approach = !mayBeLost && (clicks === 1 || presses > 1) ? [mouse("move", spot)] : [];
    if (mayBeLost) {
      await moveUntilHeard(spot, run);
      assertOwnContent(spotAt(spot, run).hit);
    }
    let missed = mayBeLost;
    const guard = (event: Event) => {
      if (event.type === "pointerdown") missed = !landsOnTarget(event, spot, run);
      if (event.type === "mousedown" && button === "left" && !missed) withholdList(event, spot.hit, run);
      if (!missed || !BUTTON_EVENTS.test(event.type)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    await hearing(guard, async () => {
      await send([...approach, mouse("down", spot, button, clicks)], run);
      if (missed) await send([mouse("up", spot, button, clicks)], run);
    });
    if (!missed) return spot;
    const next = presses < PRESSES && start.aimAgain?.();
    if (!next) {
      const [target, cover] = [start.hit, spotAt(spot, run).hit].map((element) => describe(element, run.host));
      throw new Error(
        `${target} moves away or is covered once the pointer is over it, so it was not pressed. In its place is ${cover}.`,
      );
    }
    spot = next;
  }
}

/** On Linux the middle button pastes what the human has last selected, in any program. */
function withholdSelection(event: Event): void {
  if (event.type !== "paste") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export async function click(start: Spot, run: Run, times = 1, button: Button = "left"): Promise<Check> {
  let spot = start;
  for (let clicks = 1; clicks <= times; clicks++) {
    // The second press of a double click goes to whatever the first has put there.
    const pressed = await pressAt(clicks === 1 ? spot : spotAt(spot, run), button, clicks, run);
    spot = followSpot(pressed, run);
    await hearing(withholdSelection, () => send([mouse("up", spot, button, clicks)], run));
  }
  return undefined;
}

export async function hover(spot: Spot, run: Run): Promise<Check> {
  await (crossesProcesses(run) ? moveUntilHeard(spot, run) : send([mouse("move", spot)], run));
  return undefined;
}
