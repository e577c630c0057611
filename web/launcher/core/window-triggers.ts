// The occasions on which the page needs the window part: the button, the shortcut, a modal dialog and a reload.

import type { Host, WindowPart } from "../host.ts";
import { drawButton, showNote } from "./button.ts";
import * as connection from "./connection.ts";
import { listen } from "./listeners.ts";
import { attempt } from "./natives.ts";
import { callPart } from "./parts.ts";

export function installWindowTriggers(host: Host): void {
  const run = (entry: keyof WindowPart) => callPart(host, "window", entry);
  const toggle = () => {
    if (connection.obstacle) showNote(connection.obstacle);
    run("toggle");
  };
  drawButton(host, toggle);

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
