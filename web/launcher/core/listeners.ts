import { addListener } from "./natives.ts";

/** Makes the function that adds a listener and returns the way to remove it. */
export function subscribe<Listener>(listeners: Set<Listener>) {
  return (listener: Listener) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
}

const lasting: (() => void)[] = [];

/** Listens on the window for good. */
export function always(type: string, handler: (event: never) => void, capture = true): void {
  const add = () => addListener(type, handler as EventListener, capture);
  lasting.push(add);
  add();
}

/** The same for a window that may be a frame's. */
export function alwaysIn(view: Window, type: string, handler: (event: never) => void): void {
  if (view === window) always(type, handler);
  else view.addEventListener(type, handler as EventListener, true);
}

/** `document.open()`, with which apps show a server's error page, erases every listener. */
export function listenAgain(): void {
  for (const add of lasting) add();
}

/** Hears an event of the window or the document, unless a script made it up. */
export function listen(type: string, handler: (event: never) => void): void {
  always(type, (event: Event) => event.isTrusted && handler(event as never));
}
