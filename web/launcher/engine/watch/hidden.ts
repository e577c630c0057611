// A hidden tab is not drawn: it runs no animation frames and announces the end of no animation. These functions do both for it.

import type { Frames } from "../../host.ts";
import { fire } from "../input/events.ts";

export const heldFrames = ({ held }: Frames) =>
  [...held].flatMap(([{ defaultView: view }, callbacks]) =>
    view ? [...callbacks].map(([id, callback]) => ({ view, id, callback, callbacks })) : [],
  );

/** Runs one frame. Returns whether anything was waiting for it. */
export async function runFrame(frames: Frames): Promise<boolean> {
  const due = heldFrames(frames);
  for (const { view, id, callback, callbacks } of due) {
    if (!callbacks.has(id)) continue;
    view.cancelAnimationFrame(id);
    try {
      callback(view.performance.now());
    } catch (error) {
      view.reportError(error);
    }
    await null;
  }
  return due.length > 0;
}

/** The browser sends its own event once the tab is shown, and the app must not hear it twice. */
function muteEcho(target: EventTarget, type: string): void {
  const mute = (event: Event) => event.isTrusted && event.target === target && event.stopImmediatePropagation();
  target.addEventListener(type, mute, true);
  const unmute = () => requestAnimationFrame(() => target.removeEventListener(type, mute, true));
  document.addEventListener("visibilitychange", unmute, { once: true });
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
