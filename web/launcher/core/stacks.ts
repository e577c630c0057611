// Stacks as they would be without the launcher.

import { isError } from "./describe.ts";
import { attempt } from "./natives.ts";

const ownFile = String(new Error().stack).match(/([^\s(@]+):\d+:\d+/)?.[1];
const appLines = (stack: unknown) =>
  String(stack)
    .split("\n")
    .filter((line) => !ownFile || !line.includes(ownFile));

/** An agent's click runs the app's handler from within one of the launcher's parts. */
const PART_FRAME = /\n.*\/aiti-(engine|commands)\.js.*:\d+:\d+.*/g;

export const stackOf = (value: unknown) =>
  isError(value) ? attempt(() => String(value.stack ?? "").replace(PART_FRAME, "")) : undefined;

export const callerStack = () =>
  appLines(stackOf(new Error()))
    .filter((line) => /:\d+:\d+/.test(line))
    .join("\n");

/**
 * For an error that the browser made inside one of the launcher's wrappers. Chromium takes it for the error of a
 * script of another origin, and keeps its rejection from the app's `unhandledrejection`, until its stack is read.
 */
export function disown(error: unknown): void {
  const stack = stackOf(error);
  if (ownFile && stack?.includes(ownFile)) Reflect.set(error as Error, "stack", appLines(stack).join("\n"));
}
