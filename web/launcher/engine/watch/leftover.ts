// What a call stopped waiting for, so that a call of `wait` steps can take it up and report its effect.

import type { RequestRow } from "../../../protocol/index.ts";
import type { Host } from "../../host.ts";
import type { Line } from "../outline/line.ts";
import type { Watch } from "./watch.ts";

/** A hidden tab runs its timers once a second. */
const THROTTLE_MS = 1100;
/** A leftover lasts long enough for a model's turn. A later wait is for something else, and must leave dialogs to the human. */
const LIFETIME_MS = 30_000;

let latest: Leftover | undefined;

/** What the last call left, unless it has expired or the human has used the page since. Only one call gets it. */
export function takeLeftover(): Leftover | undefined {
  const taken = latest;
  latest = undefined;
  taken?.stopFollowing();
  return taken;
}

export function keepLeftover(watch: Watch, outline: Line[], host: Host, reported: boolean): void {
  takeLeftover();
  latest = new Leftover(watch, outline, host, reported);
}

export class Leftover {
  /** The page as the call last reported it. */
  readonly outline: Line[];
  /** The call said that work was pending. A late timer beside a visible effect is not worth that. */
  readonly reported: boolean;
  private requests: Map<string, RequestRow>;
  private timers: { label: string; due: number }[];
  private expiry: ReturnType<typeof setTimeout> | undefined;
  private subscriptions: (() => void)[];

  constructor(watch: Watch, outline: Line[], host: Host, reported: boolean) {
    this.reported = reported;
    this.outline = outline;
    this.requests = new Map([...watch.requests].filter(([, { status }]) => status === null));
    this.timers = [...watch.work.jobs].filter((job) => job.due > performance.now() && job.caused);
    this.subscriptions = [
      host.onRecord((row) => {
        if (!("request" in row) || !this.requests.has(row.request.id)) return;
        this.requests.set(row.request.id, row.request);
        this.expireOnceAnswered();
      }),
      host.intercept((event) => {
        const isPress = event.isTrusted && !host.browser && /^(pointerdown|keydown)$/.test(event.type);
        if (isPress && !event.composedPath().includes(host.ui)) takeLeftover();
      }),
    ];
    this.expireOnceAnswered();
  }

  private expireOnceAnswered(): void {
    const isAnswered = [...this.requests.values()].every(({ status }) => status !== null);
    if (isAnswered) this.expiry = setTimeout(takeLeftover, LIFETIME_MS);
  }

  stopFollowing(): void {
    clearTimeout(this.expiry);
    for (const end of this.subscriptions) end();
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
