// A page has one pointer, one focus and one way to answer dialogs, so calls take turns. A call that waits steps aside.

import type { Host } from "../host.ts";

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

  async take(): Promise<void> {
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

  announceInput(): void {
    for (const other of running) if (other !== this) other.onOtherInput?.();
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
