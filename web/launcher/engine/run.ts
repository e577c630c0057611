import type { Host } from "../host.ts";
import type { InputDriver } from "./input/driver.ts";
import type { Note } from "./notes.ts";
import { settle } from "./watch/settle.ts";
import type { Watch } from "./watch/watch.ts";

/** A failure that waiting may cure. */
export class NotYet extends Error {
  readonly hints: (() => Promise<string>) | undefined;

  constructor(message: string, hints?: () => Promise<string>) {
    super(message);
    this.hints = hints;
  }
}

/** What a step has to work with. */
export interface Run {
  host: Host;
  watch: Watch;
  driver: InputDriver;
  /** The caller knows options by their values, not by the labels that a snapshot shows. */
  knowsValues?: boolean;
  /** How long `until` tries, in ms. */
  timeout: number;
  /** From 1, in a call of several steps. */
  step?: number;
  note(note: Note): void;
  /** Repeats `attempt` while it throws `NotYet`, up to the step's timeout. */
  until<Result>(attempt: () => Result | Promise<Result>): Promise<Result>;
}

/** Reads a step's result back once the app has rendered, and throws if the app did not take it. */
export type Check = (() => void) | undefined;

/** A step's input, ready to go. It is called once, and never again. */
export type SendInput = () => Promise<Check>;

const ifHidden = () => (document.hidden ? " The tab is hidden, so the app may not have drawn everything." : "");

export async function until<Result>(watch: Watch, timeout: number, attempt: () => Result | Promise<Result>) {
  const deadline = performance.now() + timeout;
  for (let pause = 4; ; pause = Math.min(pause * 2, 60)) {
    const start = performance.now();
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      if (start >= deadline) throw new Error(error.message + ((await error.hints?.()) ?? "") + ifHidden());
    }
    // On a large page, searching must leave most of the time to the app.
    const now = performance.now();
    await watch.pause(Math.min(Math.max(pause, 2 * (now - start)), deadline - now));
    if (document.hidden) await settle(watch, { horizon: 0, limit: 100 });
    await watch.waitOutNavigation();
  }
}

/** `step` is the number that the step's notes begin with. */
export const runOf = (host: Host, watch: Watch, timeout: number, step?: number): Run => ({
  host,
  watch,
  driver: watch.driver,
  timeout,
  step,
  note: (note) => watch.note({ ...note, step }),
  until: (attempt) => until(watch, timeout, attempt),
});

/** Sends the input. What the page schedules meanwhile counts as its effect. */
export async function dispatch(watch: Watch, send: SendInput): Promise<Check> {
  watch.assertWanted();
  watch.work.acting = true;
  try {
    return await send();
  } finally {
    watch.work.acting = false;
  }
}
