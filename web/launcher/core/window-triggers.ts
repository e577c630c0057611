// The occasions, other than a click on the button, on which the page needs the window part.

import type { Host } from "../host.ts";
import { listen } from "./listeners.ts";
import { attempt } from "./natives.ts";

export function summonWindow(host: Host, toggle: () => void, run: (entry: "open" | "float") => void): void {
  let floating = false;
  // A modal dialog makes the rest of the page inert, the button included.
  const floatAbove = (targets: EventTarget[]) => {
    if (floating) return;
    floating = targets.some((target) => attempt(() => (target as Element).matches?.(":modal")));
    if (floating) run("float");
  };

  host.intercept((event) => {
    if (event.type === "focusin") floatAbove(event.composedPath());
    const { type, code, altKey, shiftKey, ctrlKey, metaKey, isTrusted } = event as KeyboardEvent;
    if (type !== "keydown" || code !== "KeyA" || !altKey || !shiftKey || ctrlKey || metaKey || !isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    toggle();
  });

  const onceParsed = () => {
    floatAbove([...document.querySelectorAll("dialog[open]")]);
    // A transformed root would carry the button along as it scrolls.
    if (getComputedStyle(document.documentElement).transform !== "none") run("float");
    if (host.kept.windowOpen) run("open");
  };
  if (document.readyState === "loading") listen("DOMContentLoaded", onceParsed);
  else Promise.resolve().then(onceParsed);
}
