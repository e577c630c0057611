// Keeps a way into each closed shadow root. The roots stay closed, so the app behaves as it does elsewhere.

import { intercept } from "../core/natives.ts";
import type { ClosedRoots } from "../host.ts";
import { askForNodes } from "./channel.ts";

export const closedRoots: ClosedRoots = { byHost: undefined, declared: undefined };

function keep(root: ShadowRoot): void {
  closedRoots.byHost ??= new WeakMap();
  closedRoots.byHost.set(root.host, root);
}

/** Call before the window's own scripts run. */
export function keepAttachedRoots(view: Window): void {
  intercept((view as typeof window).Element.prototype, "attachShadow", (proceed) => {
    const root = proceed() as ShadowRoot;
    if (root.mode === "closed") keep(root);
    return root;
  });
}

export function keepDeclaredRoots(): void {
  const find = async () => {
    for (const root of (await askForNodes("closedRoots")).nodes) if (root) keep(root as ShadowRoot);
  };
  const start = () => {
    closedRoots.declared ??= find()
      .catch(() => {})
      .then(() => {
        closedRoots.declared = undefined;
      });
  };
  addEventListener("DOMContentLoaded", start, { capture: true, once: true });
}
