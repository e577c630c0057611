/** Makes the function that adds a listener and returns the way to remove it. */
export function subscribe<Listener>(listeners: Set<Listener>) {
  return (listener: Listener) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
}

/** Hears an event of the window or the document, unless a script made it up. */
export function listen(type: string, handler: (event: never) => void): void {
  addEventListener(type, (event) => event.isTrusted && handler(event as never), true);
}
