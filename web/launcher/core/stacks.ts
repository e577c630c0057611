// Stacks as they would be without the launcher.

import { causesOf, headlineOf, isError } from "./describe.ts";
import { attempt } from "./natives.ts";

const ownFile = String(new Error().stack).match(/([^\s(@]+):\d+:\d+/)?.[1];
const appLines = (stack: unknown) =>
  String(stack)
    .split("\n")
    .filter((line) => !ownFile || !line.includes(ownFile));

/** An agent's click runs the app's handler from within one of the launcher's parts. */
const PART_FRAME = /\n.*\/aiti-(engine|commands)\.js.*:\d+:\d+.*/g;

/** So many lines of each stack leave room in a row for the stacks of the causes. */
const LINES_BESIDE_CAUSES = 6;

const ownStackOf = (value: unknown) =>
  isError(value) ? attempt(() => String(value.stack ?? "").replace(PART_FRAME, "")) : undefined;

const framesOf = (error: unknown) => appLines(ownStackOf(error)).filter((line) => /:\d+:\d+/.test(line));

/** An error's stack and, each after a blank line, those of its causes. */
export function stackOf(value: unknown): string | undefined {
  const causes = attempt(() =>
    causesOf(value)
      .filter(isError)
      .map((cause) => [`Caused by ${headlineOf(cause)}`, ...framesOf(cause)]),
  );
  if (!causes?.length) return ownStackOf(value);
  const stacks = [appLines(ownStackOf(value)), ...causes];
  return stacks.map((lines) => lines.slice(0, LINES_BESIDE_CAUSES).join("\n")).join("\n\n");
}

export const callerStack = () => framesOf(new Error()).join("\n");

/**
 * For an error that the browser made inside one of the launcher's wrappers. Chromium takes it for the error of a
 * script of another origin, and keeps its rejection from the app's `unhandledrejection`, until its stack is read.
 */
export function disown(error: unknown): void {
  const stack = ownStackOf(error);
  if (ownFile && stack?.includes(ownFile)) Reflect.set(error as Error, "stack", appLines(stack).join("\n"));
}
