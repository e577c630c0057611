// Console output, uncaught errors and files that failed to load.

import { describe, describeArguments, describeCauses, flatCopies, isError } from "./describe.ts";
import { alwaysIn } from "./listeners.ts";
import { log, logValues } from "./log-rows.ts";
import { attempt, intercept } from "./natives.ts";
import { beginRequest } from "./request-rows.ts";
import { callerStack, stackOf } from "./stacks.ts";

const LEVELS = ["log", "info", "warn", "error", "debug"] as const;

export function watchConsole(view: typeof window): void {
  const { console } = view;
  // A listener or an app's `toString` may log in turn.
  let recording = false;
  const record = (level: string, args: unknown[]) => {
    if (recording || !args.length) return;
    recording = true;
    attempt(() => {
      const copies = level === "error" ? undefined : attempt(() => flatCopies(args));
      if (copies) return logValues(level, copies);
      const text = describeArguments(args);
      if (level === "error") log(level, text, "console.error", stackOf(args.find(isError)) ?? callerStack());
      else log(level, text);
    });
    recording = false;
  };
  for (const name of [...LEVELS, "dir", "table", "trace"] as const) {
    const level = LEVELS.find((each) => each === name) ?? "log";
    intercept(console, name, (proceed, args) => {
      record(level, args);
      return proceed();
    });
  }
  intercept(console, "assert", (proceed, [holds, ...args]) => {
    if (!holds) record("error", ["Assertion failed:", ...args]);
    return proceed();
  });

  const onError = (event: ErrorEvent) => {
    const { error, message, filename, lineno, colno } = event;
    const target = event.target as HTMLImageElement;
    if (target.nodeType) {
      const source = target.currentSrc || target.getAttribute("src") || target.getAttribute("href");
      if (!source) return;
      log("error", `Failed to load <${target.localName}> ${source}`, "resource");
      beginRequest(view, "asset", "", source).failed("failed to load");
    } else if (message) {
      log(
        "error",
        message + describeCauses(error),
        "error",
        stackOf(error) || (filename ? `    at ${filename}:${lineno}:${colno}` : undefined),
      );
    }
  };
  alwaysIn(view, "error", onError);
  alwaysIn(view, "unhandledrejection", ({ reason }: PromiseRejectionEvent) => {
    log("error", `Unhandled rejection: ${describe(reason)}`, "unhandledrejection", stackOf(reason));
  });
}
