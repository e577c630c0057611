// The human's choice of a rectangle, by dragging or by the keyboard.

import type { Rect } from "../../protocol/index.ts";
import type { Point } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { takeFocus } from "../ui/focus.ts";
import { INPUT_EVENTS, InputGuard, isForBrowser, swallow } from "./input-guard.ts";
import { AREA_WORDS, Overlay } from "./overlay.ts";

/** A shorter drag is a slip of a click. */
const SHORTEST_SIDE = 8;
const KEY_STEP = 20;
const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -KEY_STEP, y: 0 },
  ArrowRight: { x: KEY_STEP, y: 0 },
  ArrowUp: { x: 0, y: -KEY_STEP },
  ArrowDown: { x: 0, y: KEY_STEP },
};

const clamp = (value: number, least: number, most: number) => Math.round(Math.max(least, Math.min(value, most)));

function between(from: Point, to: Point, page: Rect): Rect {
  const [left = 0, right = 0] = [from.x, to.x].map((x) => clamp(x, 0, page.w)).sort((one, other) => one - other);
  const [top = 0, bottom = 0] = [from.y, to.y].map((y) => clamp(y, 0, page.h)).sort((one, other) => one - other);
  return { x: left, y: top, w: right - left, h: bottom - top };
}

function steered(area: Rect | null, step: Point, resizes: boolean, page: Rect): Rect {
  if (!area) return between({ x: page.w / 4, y: page.h / 4 }, { x: page.w * 0.75, y: page.h * 0.75 }, page);
  const { x, y, w, h } = area;
  if (resizes) return { x, y, w: clamp(w + step.x, KEY_STEP, page.w - x), h: clamp(h + step.y, KEY_STEP, page.h - y) };
  return { x: clamp(x + step.x, 0, page.w - w), y: clamp(y + step.y, 0, page.h - h), w, h };
}

export function chooseArea(host: Host, signal: AbortSignal): Promise<Rect | null> {
  return new Promise((resolve) => {
    const overlay = new Overlay(host, "", AREA_WORDS);
    const sheet = overlay.coverPage();
    const guard = new InputGuard(host);
    const returnFocus = takeFocus(host, overlay.bar);
    const page = () => ({ x: 0, y: 0, w: sheet.offsetWidth, h: sheet.offsetHeight });
    let start: Point | null = null;
    let done = false;

    function finish(area: Rect | null) {
      if (done) return;
      done = true;
      returnFocus();
      overlay.remove();
      resolve(area);
    }

    function key(event: KeyboardEvent) {
      const step = ARROWS[event.key];
      if (event.key === "Escape") finish(null);
      else if (isForBrowser(event)) return event.stopImmediatePropagation();
      else if (event.key === "Enter" || event.key === " ") event.repeat || finish(overlay.area ?? page());
      else if (step) overlay.area = steered(overlay.area, step, event.shiftKey, page());
      swallow(event);
    }

    function drag(event: PointerEvent) {
      const point = { x: event.clientX, y: event.clientY };
      if (event.type === "pointerdown") start = point;
      if (!start) return;
      const area = between(start, point, page());
      const isLargeEnough = Math.min(area.w, area.h) >= SHORTEST_SIDE;
      overlay.area = isLargeEnough && event.type !== "pointercancel" ? area : null;
      if (event.type === "pointerup" || event.type === "pointercancel") start = null;
      if (event.type !== "pointerup") return;
      if (event.button !== 0 || (!isLargeEnough && overlay.isCancel(event))) finish(null);
      else if (isLargeEnough) finish(area);
    }

    const stopHearing = host.intercept((event) => {
      // What a script sends, an agent's own actions included, is never the human's choice.
      if (!event.isTrusted || !INPUT_EVENTS.includes(event.type)) return;
      if (done) return void (guard.blockTail(event) || stopHearing());
      if (event.type === "keydown") return key(event as KeyboardEvent);
      if (event.type.startsWith("pointer") && (event as PointerEvent).isPrimary) drag(event as PointerEvent);
      guard.block(event);
    });
    signal.addEventListener("abort", () => {
      if (!done && !start) stopHearing();
      finish(null);
    });
  });
}
