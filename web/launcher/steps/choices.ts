// What the human chooses in a control that the browser draws: an option, a date, a colour, a file.

import { withValue } from "../dom/step-rows.ts";
import { isTag, isVisible } from "../dom/tree.ts";
import type { Draft, Journal } from "./journal.ts";
import { choosePressed } from "./pressed.ts";
import { concealValue, isPrivate } from "./secret-entry.ts";
import { chooseTarget } from "./targets.ts";

const PICKED_TYPES = /^(date|time|datetime-local|month|week|color|range|file)$/;

export const isPicker = (element: Element): element is HTMLInputElement | HTMLSelectElement =>
  isTag(element, "select") || (isTag(element, "input") && PICKED_TYPES.test(element.type));

function labelsOf(select: HTMLSelectElement): string | string[] {
  const isShared = (label: string) => [...select.options].filter((option) => option.label === label).length > 1;
  const labels = [...select.selectedOptions].map(({ label, value }) => (!label || isShared(label) ? value : label));
  return select.multiple ? labels : (labels[0] ?? "");
}

function commitUpload(draft: Draft, files: FileList | null | undefined, journal: Journal): void {
  draft.row.notReplayable ??= "a page knows a file's name, and not its path";
  withValue(
    draft.row,
    [...(files ?? [])].map(({ name }) => name),
    journal.host,
  );
  journal.commit(journal.watchAfter(draft));
}

/** `opener` is the click that opened the chooser of an input which is not in the page. */
export function recordUpload(input: HTMLInputElement, journal: Journal, opener?: Draft): void {
  const draft = opener ?? journal.draft("upload", chooseTarget(input, journal.host));
  Object.assign(draft.row.step, { do: "upload", at: undefined });
  commitUpload(draft, input.files, journal);
}

/** Files from outside the browser. */
export function recordDrop({ dataTransfer }: DragEvent, target: Element, journal: Journal): void {
  if (!dataTransfer?.files.length) return;
  journal.settle();
  commitUpload(journal.draft("upload", choosePressed(target, journal.host)), dataTransfer.files, journal);
}

/** Takes an `input` event, and returns whether its element is such a control. */
export function recordChoice(event: Event, control: Element, journal: Journal): boolean {
  if (!isPicker(control)) return false;
  const isFile = control.type === "file";
  // A widget that keeps a hidden control in step sends such events too.
  const isMirror = !isVisible(control) || control.getAttribute("aria-hidden") === "true";
  if (!event.isTrusted && (!event.composed || (isMirror && !isFile))) return true;
  journal.settle();
  const { host, last } = journal;
  if (isTag(control, "input") && isFile) {
    if (control.files?.length) recordUpload(control, journal);
    return true;
  }
  const isSelect = isTag(control, "select");
  // A slider or a date sends an event for each value on the way.
  const goesOn = last?.element === control && (last.row.step.do === "fill" || (isSelect && control.multiple));
  const draft = goesOn ? last : journal.draft(isSelect ? "select" : "fill", chooseTarget(control, host));
  if (isPrivate(control, host)) concealValue(draft.row, control);
  else withValue(draft.row, isSelect ? labelsOf(control) : control.value, host);
  journal.extend(journal.watchAfter(draft));
  return true;
}
