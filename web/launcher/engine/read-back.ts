// A value that a step sets is read back after the step, and again at the end of the call.

import type { Step } from "../../protocol/index.ts";
import { type Check, NotYet, until } from "./run.ts";
import { textOf } from "./step-arguments.ts";
import type { Watch } from "./watch/watch.ts";

const READ_BACK_MS = 1000;

const setsValue = (step: Step) => /^(fill|type|select|check|uncheck)$/.test(step.do);

export class ReadBack {
  /** By field, for as long as no later step could rightly change its value. */
  private checks = new Map<Element | null, { stepNumber: number; check: () => void }>();
  private watch: Watch;

  constructor(watch: Watch) {
    this.watch = watch;
  }

  /** Forgets the values that the input may change: that of its own field, or all. */
  beforeInput(step: Step, element: Element | null): void {
    const mayLeaveField = step.do === "type" && /[\n\t]/.test(textOf(step));
    if (setsValue(step) && !mayLeaveField) this.checks.delete(element);
    else this.checks.clear();
  }

  /** Repeats the check for a while: an app may take its time to show a value, by means that cannot be watched. */
  async afterInput(step: Step, stepNumber: number, element: Element | null, check: Check): Promise<void> {
    if (!check) return;
    await until(this.watch, READ_BACK_MS, () => {
      try {
        check();
      } catch (error) {
        throw new NotYet((error as Error).message);
      }
    });
    if (setsValue(step)) this.checks.set(element, { stepNumber, check });
  }

  /** An optimistic update may have been taken back while the steps up to `lastStep` ran. */
  noteLostValues(lastStep: number): void {
    for (const { stepNumber, check } of this.checks.values()) {
      try {
        if (stepNumber < lastStep) check();
      } catch (error) {
        this.watch.note({ kind: "valueLost", setBy: stepNumber, message: (error as Error).message });
      }
    }
  }
}
