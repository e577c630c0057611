// Waits for a document and its frames of other origins, which may answer each other's messages.

import { isVisible } from "../../dom/tree.ts";
import { type SettleLimits, settle } from "../watch/settle.ts";
import type { Watch } from "../watch/watch.ts";
import { type Frame, framesIn } from "./foreign-frames.ts";

const MOST_ROUNDS = 4;
const POLL_MS = 10;

/** Each frame's load is awaited once. */
const awaitedFrames = new WeakSet<Frame>();

/** Until its first document comes, a frame holds a blank one of this origin. */
export const isLoading = (frame: Frame) =>
  /^http/.test(frame.src) &&
  frame.contentDocument?.URL === "about:blank" &&
  frame.loading !== "lazy" &&
  isVisible(frame);

async function awaitNewFrames(watch: Watch, deadline: number): Promise<void> {
  const loading = framesIn(watch.roots).filter((frame) => !awaitedFrames.has(frame) && isLoading(frame));
  for (const frame of loading) awaitedFrames.add(frame);
  while (loading.some(isLoading) && performance.now() < deadline) await watch.pause(POLL_MS);
}

/** As `settle`. */
export async function settleWithFrames(watch: Watch, limits: SettleLimits): Promise<boolean> {
  const deadline = performance.now() + limits.limit;
  let quiet = await settle(watch, limits);
  if (!watch.driver.isTrusted) return quiet;
  await awaitNewFrames(watch, deadline);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const [frames, { activity }] = [watch.foreign.all(), watch];
    if (!frames.length) break;
    await Promise.all(frames.map((frame) => watch.foreign.ask(frame, { do: "settle", isLast: !!limits.last })));
    quiet = await settle(watch, { ...limits, limit: Math.max(0, deadline - performance.now()) });
    if (activity === watch.activity || performance.now() > deadline) break;
  }
  return quiet;
}
