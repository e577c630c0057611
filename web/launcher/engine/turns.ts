// A page has one pointer, one focus and one way to answer dialogs, so calls take turns. A call that waits steps aside.

import type { Host } from "../host.ts";
import { tick } from "./pace.ts";
import type { Run } from "./run.ts";

/** A call's steps belong together, so it keeps its turn through a wait this short. */
export const KEEPS_TURN_MS = 1000;

let holder: Turn | undefined;
const running = new Set<Turn>();
const queue: (() => void)[] = [];
/** How each running call wants dialogs answered. The last entry decides. */
const dialogAnswers = new Map<Turn, string>();

export class Turn {
  /** Called before another call sends input. */
  onOtherInput: (() => void) | undefined;
  private host: Host;

  constructor(host: Host) {
    this.host = host;
  }

  /** Runs `task` with the turn, and gives the turn up after it. A free engine starts at once, within this task. */
  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (holder) await this.take();
    else holder = this;
    running.add(this);
    try {
      return await task();
    } finally {
      running.delete(this);
      if (dialogAnswers.delete(this)) this.host.dialogs.answerWith([...dialogAnswers.values()].at(-1) ?? null);
      this.release();
    }
  }

  private async take(): Promise<void> {
    if (!holder) holder = this;
    else if (holder !== this) {
      await new Promise<void>((resolve) => {
        queue.push(() => {
          holder = this;
          resolve();
        });
      });
    }
  }

  /** Lets other calls act on the page until `waiting` is over. */
  async stepAside(waiting: Promise<unknown>): Promise<void> {
    this.release();
    await waiting.catch(() => {});
    await this.take();
  }

  announceInput(): void {
    for (const other of running) if (other !== this) other.onOtherInput?.();
  }

  private release(): void {
    if (holder !== this) return;
    holder = undefined;
    queue.shift()?.();
  }

  /** The answer stands until this call ends, except while another call has one of its own. */
  answerDialogsWith(answer: string): void {
    dialogAnswers.delete(this);
    dialogAnswers.set(this, answer);
    this.host.dialogs.answerWith(answer);
  }
}

/** Like a `wait`, a step that is long kept from its target lets other calls act, though only between its attempts. */
export function sharingTurn(run: Run, turn: Turn): Run {
  const start = performance.now();
  const shared = async <Result>(attempt: () => Result | Promise<Result>) => {
    if (!run.watch.work.acting && performance.now() - start > KEEPS_TURN_MS) await turn.stepAside(tick());
    return attempt();
  };
  return { ...run, until: (attempt) => run.until(() => shared(attempt)) };
}
