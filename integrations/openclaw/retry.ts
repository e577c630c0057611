import { setTimeout as sleep } from "node:timers/promises";

/** Waits longer after each failure, up to five seconds, and not in step with others. Ends early on abort. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const milliseconds = Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
  await sleep(milliseconds, undefined, { signal, ref: false }).catch(() => {});
}
