// The human's steps on their way into the timeline. A step begins before the app reacts, and is committed once it is
// known what the input was.

import type { Action, Notice } from "../../protocol/index.ts";
import { documentLoad } from "../core/document-load.ts";
import { sketchOf } from "../core/sketch.ts";
import { nameOf } from "../dom/aria.ts";
import { newStepRow } from "../dom/step-rows.ts";
import type { Host, MissedInput, StepEntry } from "../host.ts";
import { Aftermath, WATCH_MS } from "./aftermath.ts";
import type { Choice } from "./targets.ts";

export interface Draft {
  row: StepEntry;
  element: Element | null;
  isCommitted: boolean;
  /** Why a `fill`'s target is not proven. Its value may be masked at one key and whole at the next. */
  targetFault?: { reason: string | undefined };
}

/** Whether a target that was chosen after the app had reacted would have been proven before. */
function stillHolds({ notReplayable, target }: Choice, { element, sketch }: MissedInput, host: Host): boolean {
  if (notReplayable && (sketch.target || !element.isConnected)) return false;
  const { description, alike } = sketchOf(element, host.mask);
  // What tells it from a new twin, such as a drag's copy, may be a class that the app has just given it.
  if (alike > sketch.alike && target.selector?.includes(".")) return false;
  // The search covers the elements that have come since, but not those that have gone.
  return description === sketch.description && alike >= sketch.alike;
}

export class Journal {
  readonly host: Host;
  /** The event being handled, if the app has had it already. */
  late: MissedInput | undefined;
  lastKeyAt = 0;
  /** The latest step that began. What the page shows is put down to it. */
  private current: Draft | undefined;
  private committed: Draft | undefined;
  private aftermath: Aftermath | undefined;
  private undecided: (() => void) | undefined;

  constructor(host: Host) {
    this.host = host;
  }

  /** The human's latest step, unless an agent has acted since. */
  get last(): Draft | undefined {
    return this.committed?.row === this.host.steps.latest ? this.committed : undefined;
  }

  /** Runs `decide` once the app has handled the event, and at the latest before the next input. */
  afterEvent(decide: () => void): void {
    this.settle();
    this.undecided = decide;
    setTimeout(() => this.undecided === decide && this.settle());
  }

  settle(): void {
    const decide = this.undecided;
    this.undecided = undefined;
    decide?.();
  }

  leave(): void {
    this.settle();
    const answered = this.answered;
    this.aftermath?.stop();
    if (!answered?.isCommitted) return;
    this.host.kept.leavingStep = answered.row;
    // This also writes the handover again.
    this.host.steps.update(answered.row);
  }

  /** The answer to a form or a link is the next document, so its messages belong to the step that left. */
  resume(): void {
    const { kept, steps } = this.host;
    const row = kept.leavingStep as StepEntry | undefined;
    kept.leavingStep = undefined;
    if (!row || steps.latest || documentLoad()?.type !== "navigate" || !document.referrer) return;
    if (performance.timeOrigin - row.ts - (row.durationMs ?? 0) > WATCH_MS) return;
    const read = () => {
      if (this.current || row.secret) return;
      this.watchAfter({ row, element: null, isCommitted: true });
      this.aftermath?.readMessages();
    };
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", read);
    else read();
  }

  noteChanges(changes: MutationRecord[]): void {
    if (this.answered) this.aftermath?.collect(changes);
  }

  draft(action: Action, choice?: Choice): Draft {
    const row = newStepRow("human", { do: action, ...choice?.target }, choice?.description ?? "", this.host);
    row.notReplayable = choice?.notReplayable;
    if (this.late) row.ts = this.late.ts;
    if (this.late && choice && !stillHolds(choice, this.late, this.host)) {
      const { description, target } = this.late.sketch;
      row.step = { do: action, ...target };
      row.element = description;
      row.notReplayable = target ? undefined : "the app had reacted before the recorder loaded";
    }
    return { row, element: choice?.element ?? null, isCommitted: false };
  }

  /** Puts what the page shows from here on down to this step. */
  watchAfter(draft: Draft): Draft {
    if (this.current === draft && this.aftermath?.prolong()) return draft;
    this.aftermath?.stop();
    this.current = draft;
    const isOvertaken = () => draft.isCommitted && this.host.steps.latest?.by === "agent";
    const changed = () => draft.isCommitted && this.host.steps.update(draft.row);
    this.aftermath = new Aftermath(draft, this.host, changed, isOvertaken);
    return draft;
  }

  /** A dialog stops the page, and the app's answer comes only after it. */
  prolong(): void {
    this.aftermath?.prolong();
  }

  /** For a press that turns out to be no step, so that a late toast still belongs to the step before. */
  abandon(draft: Draft): void {
    if (this.current === draft && this.last && this.last !== draft) this.watchAfter(this.last);
  }

  commit(draft: Draft): void {
    draft.isCommitted = true;
    this.committed = draft;
    this.host.steps.add(draft.row);
  }

  /** Commits a step that has gone on until this moment. */
  extend(draft: Draft): void {
    draft.row.durationMs = Math.max(0, Math.round(this.host.steps.now() - draft.row.ts));
    this.commit(draft);
  }

  /** The step that the page is answering, if it is the human's. */
  get answered(): Draft | undefined {
    return this.aftermath?.isWatching ? this.current : undefined;
  }

  note(kind: Notice["kind"], text: string): void {
    if (this.answered) this.aftermath?.note(kind, text);
  }

  noteInvalid(field: HTMLInputElement): void {
    // The browser's message may quote what the field holds.
    const reason = this.host.mask.isSecret(field) ? "invalid" : field.validationMessage;
    this.note("invalid", `${nameOf(field) || field.name || field.type}: ${reason}`);
  }
}
