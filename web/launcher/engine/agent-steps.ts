// Puts an agent's steps into the timeline, beside the human's.

import type { Step } from "../../protocol/index.ts";
import { FIELDS } from "../dom/roles.ts";
import { isSecret, MASK } from "../dom/secrets.ts";
import { newStepRow, withValue } from "../dom/step-rows.ts";
import { clip } from "../dom/text.ts";
import { queryAll } from "../dom/tree.ts";
import { watchUnreadBodies } from "../dom/unread-bodies.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { appFocus } from "./input/focus.ts";
import { controlOf } from "./input/reach.ts";
import { hasTarget } from "./locate.ts";
import type { Line } from "./outline/line.ts";
import type { Finding } from "./report.ts";
import { textOf } from "./step-arguments.ts";

const NOTICES = 5;
const NOTICE_CHARS = 120;
/** More new lines than this are a view, of which only the alerts and status messages are notices. */
const MESSAGE_LINES = 8;

/** The target may be a field's label or wrapper, and what is typed after Tab or Enter may reach another field. */
function mayEnterSecret(step: Step, element: Element | null): boolean {
  const text = textOf(step);
  if (step.do === "type" && /[\t\n]./.test(text)) return true;
  const entersText =
    step.do === "fill" || step.do === "type" || (step.do === "press" && /^(Shift\+)?(.|Key.|Digit.)$/.test(text));
  return entersText && !!element && [controlOf(element), ...queryAll(FIELDS, element)].some(isSecret);
}

/** Call just before the step's input is sent. */
export function recordAgentStep(step: Step, element: Element | null, host: Host): void {
  const { value, dialog, ...rest } = step;
  const description = element ? host.mask.text(describe(element) + surroundings(element)) : "";
  const row = newStepRow("agent", { ...host.mask.all(rest), do: step.do, button: step.button }, description, host);
  if (step.ref || step.to?.ref || (element && !hasTarget(step))) row.notReplayable = "it has no lasting target";
  if (dialog) row.step.dialog = dialog === "accept" || dialog === "dismiss" ? dialog : MASK;
  if (step.do === "upload") {
    row.step.value = (value as { name: string }[]).map(({ name }) => host.mask.text(name));
    row.notReplayable = "a page knows a file's name, and not its path";
  } else if (mayEnterSecret(step, element ?? appFocus(host))) {
    row.step.value = MASK;
    row.notReplayable = "its text is masked";
  } else if (value != null) withValue(row, Array.isArray(value) ? value.map(String) : textOf(step), host);
  host.steps.add(row);
  watchUnreadBodies(host);
}

const isStatus = (line: Line | null): boolean => !!line && (/^(alert|status)/.test(line.role) || isStatus(line.parent));

function textsShown(finding: Finding): string[] {
  if (finding.kind === "transientTexts") return finding.texts;
  if (finding.kind !== "outline") return [];
  const { changed, added } = finding.diff;
  const lines = [...changed.filter(({ line, old }) => line.text !== old.text || line.name !== old.name), ...added];
  const isNotice = (line: Line) => isStatus(line) || (lines.length <= MESSAGE_LINES && !line.element.matches(FIELDS));
  return lines.flatMap(({ line }) => (isNotice(line) && (line.text || line.name)) || []);
}

/** Gives a call's last step the texts that its report saw appear, for the bridge to hold against the requests. */
export function recordTextsShown(findings: Finding[], host: Host): void {
  const row = host.steps.latest;
  const texts = findings.flatMap(textsShown).slice(0, NOTICES);
  if (row?.by !== "agent" || !texts.length) return;
  const afterMs = Math.max(0, Math.round(host.steps.now() - row.ts));
  row.notices = texts.map((text) => ({ kind: "text", text: clip(host.mask.text(text), NOTICE_CHARS), afterMs }));
  host.steps.update(row);
}
