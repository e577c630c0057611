// Console output, uncaught errors and files that failed to load.

import { describe, describeArguments, isError } from "./describe.ts";
import { attempt, intercept } from "./natives.ts";
import type { Recorder } from "./recorder.ts";

const stackOf = (value: unknown) => (isError(value) ? attempt(() => String(value.stack ?? "")) : undefined);

/** The stack of the console call, without the launcher's own frames, which are the first and share one file. */
function callerStack(): string {
  const frames = String(new Error().stack)
    .split("\n")
    .filter((line) => /:\d+:\d+/.test(line));
  const ownFile = frames[0]?.match(/([^\s(@]+):\d+:\d+/)?.[1];
  return frames.filter((line) => !ownFile || !line.includes(ownFile)).join("\n");
}

export function watchConsole(log: Recorder["log"]): void {
  // A listener or an app's `toString` may log in turn.
  let recording = false;
  const record = (level: string, args: unknown[]) => {
    if (recording || !args.length) return;
    recording = true;
    attempt(() => {
      const text = describeArguments(args);
      if (level === "error") log(level, text, "console.error", stackOf(args.find(isError)) ?? callerStack());
      else log(level, text);
    });
    recording = false;
  };
  for (const level of ["log", "info", "warn", "error", "debug"] as const) {
    intercept(console, level, (proceed, args) => {
      record(level, args);
      return proceed();
    });
  }
  intercept(console, "assert", (proceed, [holds, ...args]) => {
    if (!holds) record("error", ["Assertion failed:", ...args]);
    return proceed();
  });

  const onError = (event: ErrorEvent) => {
    const { target, error, message, filename, lineno, colno } = event;
    if (target instanceof Element) {
      const source =
        (target as HTMLImageElement).currentSrc || target.getAttribute("src") || target.getAttribute("href");
      if (source) log("error", `Failed to load <${target.localName}> ${source}`, "resource");
    } else if (message) {
      log(
        "error",
        message,
        "error",
        stackOf(error) || (filename ? `    at ${filename}:${lineno}:${colno}` : undefined),
      );
    }
  };
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", ({ reason }) => {
    log("error", `Unhandled rejection: ${describe(reason)}`, "unhandledrejection", stackOf(reason));
  });
}
