// The engine: `page_snapshot`, `page_act`, and single inputs for the other parts.

import type { OpsOf } from "../core/parts.ts";
import { assertCoreMatches } from "../core/revision.ts";
import type { Host, Operations } from "../host.ts";
import { act } from "./act.ts";
import { recordAgentStep } from "./agent-steps.ts";
import { serveParent } from "./frames/serve.ts";
import { driverOf } from "./input/driver-of.ts";
import { compareEdits, watchLoadedFiles } from "./loaded-files.ts";
import { watchHotUpdates } from "./refs.ts";
import type { Finding } from "./report.ts";
import { printFindings } from "./report-text.ts";
import { dispatch, runOf } from "./run.ts";
import { snapshot } from "./snapshot.ts";
import { type InputStep, inputOn } from "./step-handlers.ts";
import { appRoots, prepare } from "./steps.ts";
import { Turn } from "./turns.ts";
import { settle } from "./watch/settle.ts";
import { Watch } from "./watch/watch.ts";

export { blur, focus } from "./input/focus.ts";

const SINGLE_INPUT_MS = 500;

/** One input on a known element, with the checks of a step but without its report. */
export function perform(host: Host, element: Element | null, step: InputStep, signal?: AbortSignal) {
  assertCoreMatches();
  const turn = new Turn(host);
  return turn.run(async () => {
    const watch = new Watch(host, driverOf(host), signal);
    const run = { ...runOf(host, watch, SINGLE_INPUT_MS), knowsValues: true };
    try {
      watch.cover(appRoots(run));
      const send = element ? await run.until(() => inputOn(element, step, run)) : (await prepare(step, run)).send;
      turn.announceInput();
      recordAgentStep(step, element, host);
      turn.answerDialogsWith("accept");
      const check = await dispatch(watch, send);
      // The answer must be on its way before the document goes.
      watch.outlastsNavigation = false;
      await settle(watch);
      check?.();
      const findings: Finding[] = [...watch.notes.values(), { kind: "consoleErrors", texts: [...watch.errors] }];
      const notes = findings.flatMap((each) => printFindings([each], host).map((text) => ({ kind: each.kind, text })));
      return { notes, dialogs: host.dialogs.take() };
    } catch (error) {
      // The dialogs of a failure are in the page's log.
      host.dialogs.take();
      throw error;
    } finally {
      watch.stop();
    }
  });
}

export const operations: Operations<OpsOf<"engine">> = {
  async snapshot(args, _call, host) {
    assertCoreMatches();
    watchHotUpdates(host);
    watchLoadedFiles();
    await host.closedRoots?.declared;
    return snapshot(args, host);
  },
  async inFrame(args, _call, host) {
    await host.closedRoots?.declared;
    return (await serveParent(args, host)) as never;
  },
  compareEdits: (args, _call, host) => compareEdits(args, host),
  act(args, call, host) {
    assertCoreMatches();
    watchHotUpdates(host);
    watchLoadedFiles();
    // While it waits for its turn, a navigation hands the call on as it came.
    call.carry(() => call.carried ?? { begun: 0, seen: [] });
    const turn = new Turn(host);
    return turn.run(() => act(args, call, host, turn));
  },
};
