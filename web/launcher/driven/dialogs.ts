// The bridge dismisses a dialog that no step answers. Its notice holds none of the page's words, so they go to the log.

import { log } from "../core/log-rows.ts";
import { intercept, stringify } from "../core/natives.ts";

/** Call before the core guards the window's dialogs, so that this hears only those that the core lets through. */
export function logDismissedDialogs(view: Window): void {
  for (const kind of ["alert", "confirm", "prompt"] as const) {
    intercept(view, kind, (proceed, [message = ""]) => {
      log("info", `[aiti] ${kind} ${stringify(String(message))} was dismissed, since no step was running.`);
      return proceed();
    });
  }
}
