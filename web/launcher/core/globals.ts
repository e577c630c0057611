// An app may declare a `URL`, a `Node` or a `history` of its own, or install fake timers. So the build turns `URL` into
// `globals.URL`, and so on. The core takes them as it starts; the parts, which load after the app, share the core's.

import names from "./global-names.json";

export const globals: object =
  Reflect.get(window, "__dbgLauncherInstalled")?.globals ??
  Object.fromEntries(names.map((name) => [name, Reflect.get(window, name)]));
