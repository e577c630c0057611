import { boundsOf, pageOf, scrollRangeOf, shownPart, viewportOf } from "../../dom/clipping.ts";
import { quote } from "../../dom/text.ts";
import { closest, isFrame, parentOf, queryAll } from "../../dom/tree.ts";
import { kindAndName } from "../describe.ts";
import { scrollPosition, scrollsDown } from "../outline/states.ts";
import { filter } from "../pace.ts";
import type { Check, Run } from "../run.ts";
import { fire } from "./events.ts";
import { describeClipping, reveal } from "./reveal.ts";
import { showWholeWidth } from "./screen.ts";

const PAGE_SHARE = 0.85;

const scrollsAcross = (element: Element) =>
  /^(auto|scroll)$/.test(getComputedStyle(element).overflowX) && element.scrollWidth > element.clientWidth + 1;

const isLocked = (owner: Document, across: boolean) => viewportOf(owner)[across ? "x" : "y"] === "hidden";

const offsetsOf = (box: Element) => [box.scrollLeft, box.scrollTop].join();

const area = (element: Element) => element.clientWidth * element.clientHeight;

/** The nearest box that scrolls. Without a start, the page; or its largest such box, if the page itself is fixed. */
async function scrollerOf(start: Element | null, across: boolean, mayBeInside: boolean): Promise<Element> {
  const scrolls = across ? scrollsAcross : (element: Element) => scrollsDown(element);
  const largest = async (all: Element[]) => (await filter(all, scrolls)).sort((a, b) => area(b) - area(a))[0];
  if (start && isFrame(start) && start.contentDocument) return pageOf(start.contentDocument);
  if (start) {
    // A grid or an editor scrolls by a box that fills most of it.
    const inner =
      mayBeInside && !scrolls(start) && !start.matches("html,body") && (await largest(queryAll("*", start)));
    if (inner && area(inner) > area(start) / 2) return inner;
    const page = pageOf(start.ownerDocument);
    return closest(start, (outer) => outer === page || (outer !== start.ownerDocument.body && scrolls(outer))) ?? page;
  }
  const page = pageOf(document);
  const overflows = across ? page.scrollWidth > page.clientWidth : page.scrollHeight > page.clientHeight;
  if (overflows && !isLocked(document, across)) return page;
  return (await largest(queryAll("body,body *"))) ?? page;
}

function distanceOf(amount: string, box: Element): [number, number] {
  const [width, height] = [box.clientWidth * PAGE_SHARE, box.clientHeight * PAGE_SHARE];
  const named = new Map<string, [number, number]>([
    ["down", [0, height]],
    ["up", [0, -height]],
    ["right", [width, 0]],
    ["left", [-width, 0]],
    ["top", [0, -box.scrollHeight]],
    ["bottom", [0, box.scrollHeight]],
  ]).get(amount);
  const pixels = amount.match(/^(?:(-?\d+), *)?(-?\d+)(?:px)?$/);
  if (named || pixels) return named ?? [Number(pixels?.[1] ?? 0), Number(pixels?.[2])];
  throw new Error(`Cannot scroll by ${quote(amount)}. Use down, up, left, right, top, bottom, pixels, or "x,y".`);
}

export function assertScrollAmount(amount: string): void {
  if (amount) distanceOf(amount, document.documentElement);
}

async function bringIntoView(element: Element, run: Run): Promise<void> {
  const part = () => boundsOf(element);
  await reveal(element, part, () => shownPart(element, part()), run);
  const clipped = describeClipping(element, run);
  if (clipped) throw new Error(clipped);
}

/** The browser sends this event with the next frame, and a hidden tab has none. */
export function announceScroll(box: Element): void {
  if (!document.hidden) return;
  if (box === pageOf(box.ownerDocument)) box.ownerDocument.dispatchEvent(new Event("scroll", { bubbles: true }));
  else fire(box, "Event", "scroll", { bubbles: false, cancelable: false });
}

const placeOf = (box: Element, across: boolean) => ({
  element: box === pageOf(box.ownerDocument) ? "the page" : kindAndName(box).kind,
  position: across ? `${Math.round(box.scrollLeft)}/${scrollRangeOf(box, "x")}` : scrollPosition(box),
});

/** Without an amount, brings the element into view. */
export async function scroll(element: Element | null, amount: string, run: Run): Promise<Check> {
  await showWholeWidth(run);
  const across = /^(left|right|-?\d+, *0)$/.test(amount);
  const box = await scrollerOf(element, across, !!amount);
  const isPage = box === pageOf(box.ownerDocument);
  const start = offsetsOf(box);
  const outer = amount && !isPage ? await scrollerOf(parentOf(box), across, false) : box;
  const outerStart = offsetsOf(outer);
  if (element && !amount) await bringIntoView(element, run);
  else {
    const [x, y] = distanceOf(amount || "down", box);
    if (!(await run.driver.turnWheel({ box, target: element, distance: { x, y } }, run)))
      return void run.note({ kind: "wheelHandled" });
  }
  const moved = start !== offsetsOf(box);
  if (moved && document.hidden) {
    announceScroll(box);
    run.note({ kind: "scrolledWhileHidden" });
  }
  await run.watch.nextFrame();
  const place = placeOf(box, across);
  if (moved) run.note({ kind: "scrolled", ...place });
  else run.note({ kind: "notScrolled", ...place, isLocked: isPage && isLocked(box.ownerDocument, across) });
  // A box that is at its end passes a real wheel on.
  if (outer !== box && outerStart !== offsetsOf(outer)) run.note({ kind: "scrolled", ...placeOf(outer, across) });
}
