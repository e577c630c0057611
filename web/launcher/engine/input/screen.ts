// The screen of a tab of aiti's browser.

import type { Point } from "../../dom/tree.ts";
import type { Check, Run } from "../run.ts";

/** Media queries and the `resize` event come with one frame, and what observers make of the new layout with the next. */
async function awaitLayout({ watch }: Run): Promise<void> {
  await watch.nextFrame();
  await watch.nextFrame();
}

export async function resize(viewport: string, run: Run): Promise<Check> {
  const { browser } = run.host;
  if (!browser) throw new Error("Only a tab of aiti's browser can be resized.");
  const screen = (await browser.ask({ op: "resize", viewport })) as { width: number; height: number; touch: boolean };
  await awaitLayout(run);
  run.note({ kind: "resized", ...screen });
  // On a machine with no mouse, the browser goes back from touch to no pointer at all.
  if (!screen.touch && !matchMedia("(hover: hover)").matches) run.note({ kind: "hoverAfterReload" });
  const width = Math.max(innerWidth, document.documentElement.scrollWidth);
  if (width > screen.width) run.note({ kind: "widerThanScreen", width, mayLackMeta: screen.touch });
  return undefined;
}

/**
 * A phone shows only a part of a page that overflows it, and no script can move that part. So, as a person would
 * pinch, this zooms out until all of the layout viewport shows. With `point`, only if that does not show.
 */
export async function showWholeWidth(run: Run, point?: Point): Promise<void> {
  const shown = window.visualViewport;
  if (!run.host.browser || window !== top || !navigator.maxTouchPoints || !shown) return;
  if (shown.width + 1 >= innerWidth) return;
  const isWithin = (place: number, start: number, size: number) => place >= start && place < start + size;
  if (point && isWithin(point.x, shown.offsetLeft, shown.width) && isWithin(point.y, shown.offsetTop, shown.height))
    return;
  await run.host.browser.ask({ op: "zoomOut" });
  await awaitLayout(run);
  run.watch.caveat({ kind: "zoomedOut", width: innerWidth });
}
