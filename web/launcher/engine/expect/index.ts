// The `expect` step. It looks at the page until the expectation holds and nothing under way can change that.

import type { Step } from "../../../protocol/index.ts";
import { failedLoad } from "../../core/document-load.ts";
import { assertNoBuildOverlay } from "../build-overlay.ts";
import { hasTarget } from "../locate.ts";
import { shortUrl } from "../report-text.ts";
import { NotYet, type Run } from "../run.ts";
import { appRoots } from "../steps.ts";
import { drainTasks } from "../watch/settle.ts";
import { expectsNoElement } from "./arguments.ts";
import { judgeAnywhere, pendingInFrames } from "./frames.ts";
import type { Mismatch } from "./mismatch.ts";
import { fitsAddress } from "./patterns.ts";
import { mayBring, mayTakeBack, type Pending, unanswered } from "./pending.ts";
import { visibleText } from "./sight.ts";
import type { Traffic } from "./traffic.ts";

/** An expectation was judged, and did not hold. Any other error means that aiti could not tell. */
export class Unmet extends Error {}

/** Work that leaves no trace while it runs, such as an import, gets this long after an input. */
const GRACE_MS = 100;
const CONTENT = "img,svg,canvas,video,iframe,input,textarea,select,button";

/** The calls in whose present document something that they expected was there. */
const sawContent = new WeakSet<Traffic>();

const isAppsPage = () => location.protocol !== "chrome-error:";

function judgeUrl(pattern: string, { host }: Run): Mismatch | undefined {
  if (fitsAddress(pattern, location.href)) return;
  return { found: `Expected the url ${pattern}, but the page is at ${shortUrl(host.mask.url(location.href))}.` };
}

/** "é" may be one character or two, in the step and in the page. Else an absence would hold for words that are there. */
async function judgeEachSpelling(step: Step, run: Run): Promise<Mismatch | undefined> {
  const inForm = (form: string) =>
    JSON.stringify(step, (_, value) => (typeof value === "string" ? value.normalize(form) : value));
  const mismatches = [];
  for (const spelling of new Set([JSON.stringify(step), inForm("NFC"), inForm("NFD")]))
    mismatches.push(await judgeAnywhere(JSON.parse(spelling), run));
  if (expectsNoElement(step)) return mismatches.find(Boolean);
  return mismatches.every(Boolean) ? mismatches[0] : undefined;
}

async function judge(step: Step, run: Run, traffic: Traffic): Promise<Mismatch | undefined> {
  if (hasTarget(step) && !isAppsPage())
    return { found: "The page did not load: the browser shows its own error page.", isUnknown: expectsNoElement(step) };
  if (hasTarget(step)) return judgeEachSpelling(step, run);
  return (
    (step.errors == null ? undefined : traffic.judgeErrors()) ??
    (step.request == null ? undefined : traffic.judgeRequest(step.request)) ??
    (step.url == null ? undefined : judgeUrl(step.url, run))
  );
}

/** Everything is absent from an error page, and from the blank page of an app that crashed or never started. */
function judgeWholePage(run: Run, traffic: Traffic): Mismatch | undefined {
  const status = failedLoad()?.responseStatus;
  const hasContent = (root: Document | ShadowRoot) =>
    "body" in root ? root.querySelector(CONTENT) || (root.body && visibleText(root.body)) : root.firstElementChild;
  let fault = isAppsPage() ? undefined : "did not load";
  if (status && !sawContent.has(traffic)) fault ??= `came with HTTP ${status}`;
  if ((traffic.errors.length || (run.watch.isReplay && !traffic.lastInputAt)) && !appRoots(run).some(hasContent))
    fault ??= "is blank";
  if (fault) return { found: `The page ${fault}, so what it lacks proves nothing.`, isUnknown: true };
}

const labelsOf = (pending: Pending[]) => [...new Set(pending.map(({ label }) => label))].slice(0, 3).join(", ");

export async function expectation(step: Step, run: Run, traffic: Traffic): Promise<void> {
  const { watch } = run;
  const isAbsence = expectsNoElement(step) || step.errors != null;
  const pendingWork = () => (isAbsence ? mayBring(run, traffic.lastInputAt > 0) : mayTakeBack(run));
  let mismatch: Mismatch | undefined;
  let pending: Pending[] = [];
  let hasHeld = false;
  const deadline = performance.now() + run.timeout;

  async function look(): Promise<void> {
    const isLast = performance.now() >= deadline;
    // The page first renders what a response or a timer has just brought.
    await drainTasks(watch);
    await watch.waitOutNavigation();
    assertNoBuildOverlay("What is expected", run);
    // A look at a large page takes several tasks, so the work is read on both sides of it.
    const before = [...(await pendingInFrames(run, isAbsence)), ...pendingWork()];
    mismatch = (await judge(step, run, traffic)) ?? (isAbsence ? judgeWholePage(run, traffic) : undefined);
    pending = [...before, ...pendingWork()];
    if (watch.leaving) pending.push({ label: "a navigation", isDecisive: true });
    hasHeld ||= !mismatch;
    if (!isLast && !mismatch?.isFinal && (mismatch || pending.length)) throw new NotYet("The outcome is unknown.");
  }

  await watch.runHeldFrames();
  if (isAbsence) await watch.pause(traffic.lastInputAt + GRACE_MS - performance.now());
  await run.until(look);

  if (mismatch) {
    const waits = mismatch.isFinal ? [] : unanswered(run);
    const moment = hasHeld && !mismatch.isFinal && !isAbsence ? " It held for a moment only." : "";
    if (waits.length)
      throw new Error(
        `${mismatch.found} The page still waits for ${waits[0]}, so the outcome is unknown. Raise the timeout.`,
      );
    throw new (mismatch.isUnknown ? Error : Unmet)(mismatch.found + moment);
  }
  const decisive = pending.filter(({ isDecisive }) => isDecisive);
  if (decisive.length)
    throw new Error(
      `It holds for now, but after ${run.timeout} ms the page still waits for ${labelsOf(decisive)}, so the outcome is unknown. Raise the timeout.`,
    );
  if (step.request != null) traffic.noteMet(step.request);
  if (!isAbsence && hasTarget(step)) sawContent.add(traffic);
}
