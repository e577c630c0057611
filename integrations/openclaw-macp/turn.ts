// One turn as one task: write the brief, queue it, trigger the controller, follow it to its result.

import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf } from "../openclaw/host.ts";
import type { Queue, Result, Task } from "./queue.ts";

const POLL_MS = 100;

export type AcpEvent =
  | { type: "status"; text: string }
  | { type: "text_delta"; stream: "output"; text: string }
  | { type: "done"; status: "completed" | "cancelled"; stopReason: string }
  | { type: "error"; code: "ACP_TURN_FAILED"; message: string };

export interface Job {
  queue: Queue;
  task: Task;
  prompt: string;
  controllerLog: string;
  signal: AbortSignal;
}

export function failure(message: string): AcpEvent {
  return { type: "error", code: "ACP_TURN_FAILED", message };
}

function* report(id: string, result: Result): Generator<AcpEvent> {
  const text = result.output || result.summary;
  if (result.status === "completed") {
    yield { type: "text_delta", stream: "output", text: text || `Task ${id} completed without output.` };
    yield { type: "done", status: "completed", stopReason: "end_turn" };
  } else {
    yield failure(`Task ${id} ${result.status}: ${result.error || result.escalation_reason || text}`);
  }
}

/** Resolves with the cause if the controller cannot start or fails. One that exits with 0 may have handed work on. */
async function control({ queue, task, controllerLog }: Job): Promise<string | undefined> {
  try {
    const [code, signal] = await once(queue.trigger(task.id, controllerLog), "exit");
    const said = (await readFile(controllerLog, "utf8")).trim().slice(-2000);
    return code === 0 ? undefined : `The controller ended (${code ?? signal}) without a result: ${said}`;
  } catch (error) {
    return `The controller could not start (${reasonOf(error)}). Check the macp plugin's controller and logDir.`;
  }
}

export async function* runJob(job: Job): AsyncGenerator<AcpEvent> {
  const { queue, task, prompt, signal } = job;
  const deadline = AbortSignal.timeout(task.timeoutMs);
  await mkdir(dirname(task.brief), { recursive: true, mode: 0o700 });
  await writeFile(task.brief, prompt, { mode: 0o600 });
  await queue.add(task);

  // Not left to the loop, which stands still while OpenClaw takes no events.
  let cancelled: Promise<void> | undefined;
  const cancel = () => {
    cancelled ??= queue.cancel(task.id).catch(() => {});
  };
  const over = AbortSignal.any([signal, deadline]);
  over.addEventListener("abort", cancel);
  let result: Result | undefined;
  let broken: string | undefined;
  try {
    if (!over.aborted) void control(job).then((cause) => (broken = cause));
    yield { type: "status", text: `Queued task ${task.id} for ${task.runtime}.` };
    const newLines = queue.follow(task.id);
    for (let last = false; !result && !last && !over.aborted; ) {
      await sleep(POLL_MS);
      last = broken !== undefined;
      result = await queue.result(task.id);
      const text = await newLines();
      if (text) yield { type: "status", text };
    }
  } finally {
    over.removeEventListener("abort", cancel);
    if (!result) cancel();
    await cancelled;
  }

  if (signal.aborted) yield { type: "done", status: "cancelled", stopReason: "cancelled" };
  else if (result) yield* report(task.id, result);
  else yield failure(broken ?? `Task ${task.id} timed out after ${task.timeoutMs / 1000} s, and was cancelled.`);
}
