// What a browser allows only right after a real click.

import type { Call, Host } from "../host.ts";
import { say, speakAs, type Word } from "../ui/words.ts";

type Label = [Word, detail?: string];

const PANEL =
  "position:fixed;right:124px;bottom:9px;z-index:2147483647;display:flex;gap:8px;padding:8px;border-radius:12px;" +
  "flex-wrap:wrap;justify-content:end;max-width:calc(100vw - 148px);background:#1c1b22;box-shadow:0 0 0 1px #fff3,0 4px 14px #0004";
const BUTTON =
  "padding:9px 14px;border:0;border-radius:8px;color:#fff;font:600 14px system-ui,sans-serif;cursor:pointer";

/** Shows a button in the page, and runs `perform` inside the human's click on it. */
export function onClick<T>(label: Label, call: Call, host: Host, perform: () => T | Promise<T>): Promise<T> {
  speakAs(host.ui);
  const panel = document.createElement("div");
  panel.style.cssText = PANEL;
  return new Promise<T>((resolve, reject) => {
    const add = (text: string, colour: string, clicked: () => void) => {
      const button = Object.assign(document.createElement("button"), { textContent: text });
      button.style.cssText = `${BUTTON};background:${colour}`;
      host.on(button, "click", (event: Event) => {
        if (!event.isTrusted) return;
        panel.remove();
        clicked();
      });
      panel.append(button);
    };
    add(say(...label), "#5b48e0", () => resolve((async () => perform())()));
    add(say("refuse"), "#34323f", () => reject(new Error("The human refused. Ask them before you try again.")));
    call.signal.addEventListener("abort", () => reject(call.signal.reason));
    call.progress(`The page waited for the human to click "${say(...label)}".`);
    host.ui.shadowRoot?.append(panel);
  }).finally(() => panel.remove());
}

/** Tries at once, and asks for a click only if the browser wants one. */
export async function orOnClick<T>(label: Label, call: Call, host: Host, perform: () => T | Promise<T>): Promise<T> {
  try {
    return await perform();
  } catch (error) {
    if ((error as Error).name !== "NotAllowedError") throw error;
    return onClick(label, call, host, perform);
  }
}

/** Uses the click that the page has just had, if it had one. */
export function withGesture<T>(label: Label, call: Call, host: Host, perform: () => T | Promise<T>): Promise<T> {
  return (navigator.userActivation?.isActive ? orOnClick : onClick)(label, call, host, perform);
}
