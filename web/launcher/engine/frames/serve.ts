// In a frame of another origin: answers the engine of the document around it.

import type { FrameTask, InFrameRequest } from "../../../protocol/index.ts";
import type { Host } from "../../host.ts";
import { judgeAnywhere } from "../expect/frames.ts";
import { liveElement } from "../refs.ts";
import { runOf } from "../run.ts";
import { linesInScope } from "../snapshot.ts";
import type { Answer, Values } from "./answers.ts";
import { FrameCall } from "./frame-call.ts";
import { toSentLines } from "./lines.ts";
import { abandonStep, resumeStep, startStep } from "./parent.ts";
import { findAnywhere, isForeignRef } from "./targets.ts";

const calls = new Map<string, FrameCall>();

async function doInCall(
  task: FrameTask,
  call: FrameCall,
  isFirst: boolean,
  host: Host,
): Promise<Values[FrameTask["do"]]> {
  const { watch } = call;
  switch (task.do) {
    case "outline":
      return toSentLines(await call.outline(isFirst), host, false);
    case "report":
      await call.report(task);
      return null;
    case "find": {
      const { target, onlyShown } = task;
      const hasGone = onlyShown && target.ref && !isForeignRef(target.ref, host) && !liveElement(target.ref, host);
      return hasGone ? { fit: "exact", count: 0, listed: [] } : findAnywhere(target, runOf(host, watch, 0), onlyShown);
    }
    case "judge":
      return host.mask.all((await judgeAnywhere(task.step, runOf(host, watch, 0))) ?? null);
    case "pending":
      return host.mask.all(await call.pending(task.isAbsence, task.timeout));
    case "step":
      return startStep(() => call.runStep(task));
    case "resume":
      return resumeStep(task.refusal) ?? { wants: "nothing" };
    case "settle":
      await call.settle(task.isLast);
      return null;
    case "end":
      return null;
  }
}

export async function serveParent({ task, watch }: InFrameRequest, host: Host): Promise<Answer<unknown>> {
  if (!watch) {
    const lines = task.do === "outline" ? await linesInScope(task.scope, host) : undefined;
    return { value: lines ? toSentLines(lines, host, true) : null };
  }
  if (task.do === "end") {
    calls.get(watch.id)?.stop();
    calls.delete(watch.id);
    if (!calls.size) abandonStep();
    return { value: null };
  }
  const call = calls.get(watch.id) ?? new FrameCall(watch, host);
  calls.set(watch.id, call);
  const value = await doInCall(task, call, !watch.hasBegun, host);
  // The bridge adds to the report what lies behind its requests and errors.
  host.browser?.flush();
  return { value, sightings: call.sightings() };
}
