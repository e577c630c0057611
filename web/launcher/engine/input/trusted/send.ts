// Asks aiti's browser for real input, and hears the events that it becomes.

import type { BrowserRequest, RealInput } from "../../../../protocol/index.ts";
import { isTag } from "../../../dom/tree.ts";
import { askParent } from "../../frames/parent.ts";
import type { Run } from "../../run.ts";
import type { Patches } from "../../watch/patches.ts";
import type { Watch } from "../../watch/watch.ts";

type Listener = (event: Event) => void;

const EVENTS =
  "pointerover pointerenter pointerout pointerleave pointermove pointerdown pointerup pointercancel " +
  "mouseover mouseenter mouseout mouseleave mousemove mousedown mouseup click auxclick dblclick contextmenu wheel paste " +
  "touchstart touchmove touchend keydown keypress keyup beforeinput textInput input change submit focus focusin blur focusout " +
  "dragstart dragenter dragover dragleave drop dragend";

const listeners = new Set<Listener>();

/** The browser opens a `details` once the click's dispatch is over, so nothing else ties that change to the click. */
function noteDisclosure(click: Event, watch: Watch): void {
  if (!click.composedPath().some((node) => isTag(node as Node, "summary"))) return;
  afterApp(click, () => click.defaultPrevented || watch.reactions.noteAnswer());
}

export function hearInput(view: typeof window, patches: Patches, watch: Watch): void {
  for (const type of EVENTS.split(" ")) {
    patches.listen(view, type, (event) => {
      if (!event.isTrusted || !listeners.size) return;
      watch.reactions.enterEvent(event);
      if (type === "click") noteDisclosure(event, watch);
      for (const listener of listeners) listener(event);
    });
  }
}

/** `listener` gets each real event before the app does, until `during` is over. */
export async function hearing<Result>(listener: Listener, during: () => Promise<Result>): Promise<Result> {
  listeners.add(listener);
  try {
    return await during();
  } finally {
    listeners.delete(listener);
  }
}

/** Calls `last` when the app's listeners have all had an event that is now being captured, before its default action. */
export function afterApp(event: Event, last: () => void): void {
  const path = event.composedPath();
  const stop = new AbortController();
  const hear = (heard: Event) => {
    if (heard !== event || (!event.cancelBubble && event.currentTarget !== path.at(-1))) return;
    stop.abort();
    last();
  };
  for (const node of path) node.addEventListener(event.type, hear, { signal: stop.signal });
  setTimeout(() => stop.abort());
}

/** The browser's own menu would take the input that follows, and no agent can see it. */
function withholdMenu(event: Event, run: Run): void {
  afterApp(event, () => {
    if (!event.defaultPrevented) run.watch.caveat({ kind: "nativeMenu" });
    event.preventDefault();
  });
}

/** One round trip. Returns once the page has had the input, with the events that it caused. */
export const send = (events: RealInput[], run: Run) => awaitInput({ op: "input", events }, run);

export async function awaitInput(request: BrowserRequest, run: Run): Promise<Event[]> {
  const heard = new Set<Event>();
  const hear = (event: Event) => {
    if (event.type === "contextmenu" && !heard.has(event)) withholdMenu(event, run);
    heard.add(event);
  };
  const { work } = run.watch;
  work.awaitsInput = true;
  try {
    const { browser } = run.host;
    const isForParent = browser?.frame && request.op === "input";
    await hearing(hear, async () =>
      isForParent ? askParent({ wants: "input", events: request.events }) : browser?.ask(request),
    );
  } finally {
    work.awaitsInput = false;
  }
  return [...heard];
}

export const wasCancelled = (heard: Event[], ...types: string[]) =>
  heard.some((event) => types.includes(event.type) && event.defaultPrevented);
