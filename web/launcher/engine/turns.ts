// A page has one pointer, one focus and one way to answer dialogs, so calls take turns. A call that waits steps aside.

import type { Host } from "../host.ts";

let holder: Turn | undefined;
let lastHolder: Turn | undefined;
const queue: (() => void)[] = [];
/** How each running call wants dialogs answered. The last entry decides. */
const dialogAnswers = new Map<Turn, string>();

export class Turn {
  private host: Host;

  constructor(host: Host) {
    this.host = host;
  }

  /** Runs `task` with the turn, and gives the turn up after it. A free engine starts at once, within this task. */
  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (holder) await this.take();
    else holder = lastHolder = this;
    try {
      return await task();
    } finally {
      if (dialogAnswers.delete(this)) this.host.dialogs.answerWith([...dialogAnswers.values()].at(-1) ?? null);
      this.release();
    }
  }

  /** Resolves to whether another call has had the turn since this one. */
  async take(): Promise<boolean> {
    if (!holder) holder = this;
    else if (holder !== this) {
      await new Promise<void>((resolve) => {
        queue.push(() => {
          holder = this;
          resolve();
        });
      });
    }
    const wasInterrupted = lastHolder !== this;
    lastHolder = this;
    return wasInterrupted;
  }

  release(): void {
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
