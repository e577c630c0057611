// A terminal takes each key and leaves its field empty. So does a field that refuses each key. This tells them apart.

import { isKeyCatcher } from "../../dom/shell.ts";
import { windowOf } from "../../dom/tree.ts";
import type { Run } from "../run.ts";
import { Patches } from "../watch/patches.ts";
import { lettersAndDigits } from "./reformatting.ts";

export const occurrences = (text: string, part: string) => (part ? text.split(part).length - 1 : 0);

/** The signs, from its creation until `stop`, that the app uses the keys that are typed into a field. */
export class PassedKeys {
  private field: Element;
  private run: Run;
  private patches = new Patches();
  private textBefore: string;
  private sentBefore: number;
  private isSentOrDrawn = false;
  private isCancelled = false;

  constructor(field: Element, run: Run) {
    this.field = field;
    this.run = run;
    this.textBefore = this.pageText();
    this.sentBefore = run.watch.work.sentForInput;
    const { prototype } = windowOf(field).CanvasRenderingContext2D;
    this.patches.after(prototype, "fillText", () => {
      this.isSentOrDrawn = true;
    });
  }

  private pageText(): string {
    const root = this.field.getRootNode();
    return ((root as Document).body ?? root).textContent ?? "";
  }

  afterKey(wasCancelled: boolean): void {
    this.isCancelled ||= wasCancelled;
    this.isSentOrDrawn ||= this.run.watch.work.sentForInput > this.sentBefore;
  }

  stop(): void {
    this.patches.restore();
  }

  /** Whether the page has gained the text, or as many stars or dots. */
  isEchoed(text: string): boolean {
    const [before, after] = [this.textBefore, this.pageText()];
    const gained = (view: (whole: string) => string, part: string) =>
      occurrences(view(after), part) - occurrences(view(before), part);
    const hasStars = ["*", "•"].some((star) => gained(String, star) >= text.length);
    return hasStars || gained(String, text) > 0 || gained(lettersAndDigits, lettersAndDigits(text)) > 0;
  }

  /** Whether the keys went where no script can read: to a server, a worker, a canvas, or a visually hidden field's handler. */
  wentUnseen(): boolean {
    return this.isSentOrDrawn || (this.isCancelled && isKeyCatcher(this.field));
  }
}
