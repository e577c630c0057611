// A hidden tab is not drawn: it runs no animation frames and announces the end of no animation. This stands in.

import { fire } from "../input/events.ts";
import { Patches } from "./patches.ts";

const nativeFrame = requestAnimationFrame.bind(window);

/** For each document, how to run each frame callback that it has asked for since the first call in the hidden tab. */
const held = new Map<Document, Map<number, () => void>>();

/** Lasts until the tab is shown, since a later call may need a frame that an earlier one set off. */
export function holdFrames(view: typeof window): void {
  const owner = view.document;
  if (!document.hidden || held.has(owner)) return;
  const frames = new Map<number, () => void>();
  const patches = new Patches();
  const cancel = view.cancelAnimationFrame.bind(view);
  held.set(owner, frames);
  patches.onRestore(() => held.delete(owner));
  patches.after(view, "requestAnimationFrame", (id, _, [callback]) => {
    frames.set(id, () => {
      cancel(id);
      try {
        (callback as FrameRequestCallback)(view.performance.now());
      } catch (error) {
        view.reportError(error);
      }
    });
  });
  patches.after(view, "cancelAnimationFrame", (_, __, [id]) => frames.delete(id as number));
  patches.listen(document, "visibilitychange", () => patches.restore());
  patches.listen(view, "pagehide", () => patches.restore());
}

/** Runs one frame. Returns whether anything was waiting for it. */
export async function runHeldFrames(): Promise<boolean> {
  const due = [...held.values()].flatMap((frames) => [...frames].map(([id, run]) => ({ frames, id, run })));
  for (const { frames, id, run } of due) {
    if (document.hidden && frames.delete(id)) run();
    await null;
  }
  return due.length > 0;
}

/** The browser sends its own event once the tab is shown, and the app must not hear it twice. */
function muteEcho(target: EventTarget, type: string): void {
  const mute = (event: Event) => event.isTrusted && event.target === target && event.stopImmediatePropagation();
  target.addEventListener(type, mute, true);
  nativeFrame(() => target.removeEventListener(type, mute, true));
}

export function finishAnimation(animation: Animation): void {
  const { animationName, transitionProperty: propertyName } = animation as CSSAnimation & CSSTransition;
  const effect = animation.effect as KeyframeEffect;
  const elapsedTime = Number(effect.getComputedTiming().activeDuration) / 1000;
  const init = { animationName, propertyName, elapsedTime, pseudoElement: effect.pseudoElement ?? "", composed: false };
  animation.finish();
  muteEcho(animation, "finish");
  animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
  if (!effect.target || !(animationName || propertyName)) return;
  const type = animationName ? "animationend" : "transitionend";
  muteEcho(effect.target, type);
  fire(effect.target, animationName ? "AnimationEvent" : "TransitionEvent", type, init);
}
