// An app may declare a `URL`, a `Node` or a `history` of its own, or install fake timers. The build puts these in place
// of the globals: the core takes them as it starts, and the parts, which load after the app, take them from the core.

const source: typeof window = Reflect.get(window, "__dbgLauncherInstalled")?.globals ?? window;

// biome-ignore lint/suspicious/noShadowRestrictedNames: it stands in for the global
export const { CSS, Element, Event, File, Headers, Image, Map, Node, URL } = source;
export const { getSelection, history, open, screen, scrollTo } = source;
export const { clearTimeout, performance, queueMicrotask, requestAnimationFrame, setTimeout } = source;

export const globals = {
  ...{ CSS, Element, Event, File, Headers, Image, Map, Node, URL },
  ...{ getSelection, history, open, screen, scrollTo },
  ...{ clearTimeout, performance, queueMicrotask, requestAnimationFrame, setTimeout },
};
