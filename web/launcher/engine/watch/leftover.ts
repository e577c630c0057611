// What a call stopped waiting for, so that a call of `wait` steps can take it up and report its effect.

import type { RequestRow } from "../../../protocol/index.ts";
import type { Host } from "../../host.ts";
import type { Line } from "../outline/line.ts";
import { isOfBareFrame } from "./bare-frame.ts";
import type { Watch } from "./watch.ts";

/** A hidden tab runs its timers once a second. */
const THROTTLE_MS = 1100;

export class Leftover {
  /** The page as the call last reported it. */
  readonly outline: Line[];
  /** The call said that work was pending. A late timer beside a visible effect is not worth that. */
  readonly reported: boolean;
  private requests: Map<string, RequestRow>;
  private timers: { label: string; due: number }[];
  readonly forget: () => void;

  constructor(watch: Watch, outline: Line[], host: Host, reported: boolean) {
    this.reported = reported;
    this.outline = outline;
    this.requests = new Map([...watch.requests].filter(([id, { status }]) => status === null && !isOfBareFrame(id)));
    this.timers = [...watch.work.jobs].filter((job) => job.due > performance.now() && job.caused);
    this.forget = host.onRecord((row) => {
      if ("request" in row && this.requests.has(row.request.id)) this.requests.set(row.request.id, row.request);
    });
  }

  handTo(watch: Watch): void {
    for (const request of this.requests.values()) {
      watch.record({ request: { ...request, status: null } });
      watch.record({ request });
    }
    // Whether they have fired or were cleared since is unknown, so only their time is waited out.
    for (const { label, due } of this.timers) {
      watch.work.add("reply", label, due - performance.now() + (document.hidden ? THROTTLE_MS : 1)).caused = true;
    }
  }
}
