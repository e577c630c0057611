// The human's choice of an element, by mouse, touch or keyboard. Nothing covers the page meanwhile, so that
// it scrolls and its hover menus open; the events are swallowed instead.

import { closest, deepActiveElement, isFrame, rootsIn } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { takeFocus } from "../ui/focus.ts";
import { INPUT_EVENTS, InputGuard, isForBrowser, isKeyboardInput, isRepeatedClick, swallow } from "./input-guard.ts";
import { Overlay } from "./overlay.ts";
import { neighbour, pointInPage, targetAt } from "./targets.ts";

/** Their insides take input that no listener of the page can stop. */
const OPAQUE = "iframe, frame, embed, object, video[controls], audio[controls]";

const isTyping = () =>
  !!closest(deepActiveElement(), (each) => each.matches("input, textarea") || (each as HTMLElement).isContentEditable);

export function choose(host: Host, signal: AbortSignal, prompt: string): Promise<Element | null> {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const overlay = new Overlay(host, prompt);
    const guard = new InputGuard(host);
    /** The way back down after climbing to parents. */
    let trail: Element[] = [];
    let pointer = { x: Number.NaN, y: Number.NaN };
    let steered = false;
    let pressed = false;
    let done = false;
    // Whoever is typing when an agent asks keeps the keyboard until they reach for the pointer.
    let returnFocus = isTyping() ? null : takeFocus(host, overlay.bar);

    function finish(element: Element | null, trailing = true) {
      if (done) return;
      done = true;
      clearInterval(survey);
      if (host.ui.shadowRoot?.activeElement === overlay.bar) returnFocus?.();
      overlay.remove();
      if (!trailing) listening.abort();
      resolve(element);
    }

    function point(event: PointerEvent) {
      // A click whose pointer has barely moved picks what the arrow keys chose.
      if (steered && Math.hypot(event.screenX - pointer.x, event.screenY - pointer.y) < 4) return;
      pointer = { x: event.screenX, y: event.screenY };
      trail = [];
      steered = false;
      overlay.target = targetAt(host, event);
      returnFocus ??= takeFocus(host, overlay.bar);
    }

    function key(event: KeyboardEvent) {
      const { target } = overlay;
      if (event.key === "Escape") finish(null);
      else if (isForBrowser(event)) return event.stopImmediatePropagation();
      else if (event.key === "Enter" || event.key === " ") target && finish(target);
      else if (event.key.startsWith("Arrow") || event.key === "Tab") {
        const next = neighbour(host, target, event, trail);
        overlay.target = next ?? target;
        steered = true;
        if (event.key !== "ArrowUp") next?.scrollIntoView({ block: "nearest", inline: "nearest" });
      }
      swallow(event);
    }

    function hear(event: Event) {
      // What a script sends, an agent's own actions included, is never the human's choice.
      const { type } = event;
      if (!event.isTrusted || listening.signal.aborted || !INPUT_EVENTS.includes(type)) return;
      if (done && !guard.blockTail(event)) return listening.abort();
      if (guard.restoreSlider(event) || done) return;
      const typist = !returnFocus && (event as KeyboardEvent).key !== "Escape";
      if (typist && isKeyboardInput(event)) return;
      if (type === "keydown") return key(event as KeyboardEvent);
      if (type === "pointermove" || type === "pointerdown") point(event as PointerEvent);
      if (type === "pointerdown") pressed = true;
      // The first click of a double click has started the pick, or ended the one before.
      if (type === "pointercancel" || isRepeatedClick(event)) pressed = false;
      if (type === "pointerup" && pressed) release(event as PointerEvent);
      guard.block(event);
    }

    function release(event: PointerEvent) {
      pressed = false;
      const cancelled = event.button !== 0 || overlay.isCancel(event);
      if (!cancelled && !overlay.target) return;
      finish(cancelled ? null : overlay.target);
      guard.shieldPoint(pointInPage(event), event.pointerType);
    }

    // Events do not leave a frame that lacks the launcher, and frames come, go and navigate.
    function surveyFrames() {
      const frames = rootsIn()
        .filter((root) => root !== host.ui.shadowRoot)
        .flatMap((root) => [...root.querySelectorAll(OPAQUE)]);
      const options = { capture: true, passive: false, signal: listening.signal };
      for (const frame of frames.filter(isFrame)) {
        for (const type of INPUT_EVENTS) {
          frame.contentDocument?.defaultView?.addEventListener(type, hear, options);
        }
      }
      overlay.cover(frames.filter((frame) => !isFrame(frame) || !frame.contentDocument));
    }

    const survey = setInterval(surveyFrames, 500);
    surveyFrames();
    listening.signal.addEventListener("abort", host.intercept(hear));
    host.frameListeners.add(hear);
    listening.signal.addEventListener("abort", () => host.frameListeners.delete(hear));
    signal.addEventListener("abort", () => finish(null, pressed));
  });
}
