// OpenClaw spawns only with the runtime `acp`, and only agents that its config names. This lets `macp` take any.

import type { Api } from "../openclaw/host.ts";

/** The backend's id, and the agent that stands for every runtime without an entry of its own. */
export const MACP = "macp";

/** The task's text is the one thing that reaches the backend as it was given. */
const RUNTIME_LINE = /^\[macp runtime: ([\w.-]+)\]\n/m;

export function aliasSpawn(api: Api<unknown>, params: Record<string, unknown>) {
  if (params.runtime !== MACP) return undefined;
  const wanted = String(params.agentId || MACP).toLowerCase();
  // OpenClaw takes a change to its agents without a restart.
  const entries = Object.entries(api.runtime.config.current().agents?.entries ?? {});
  const workers = entries.filter(([, entry]) => entry.runtime?.acp?.backend === MACP).map(([id]) => id);
  if (workers.includes(wanted)) return { params: { ...params, runtime: "acp", agentId: wanted } };
  // Any agent of this backend can carry the task, which then names its runtime itself.
  const agentId = workers.includes(MACP) ? MACP : workers[0];
  if (!agentId) return { block: true, blockReason: "No agent uses the macp backend. Run `aiti setup openclaw-macp`." };
  const task = `[macp runtime: ${wanted.replace(/[^\w.-]/g, "_")}]\n${params.task}`;
  return { params: { ...params, runtime: "acp", agentId, task } };
}

/** `runtime` is undefined where the spawn leaves it to the default. */
export function readSpawn(agent: string, text: string): { runtime?: string; prompt: string } {
  const named = text.match(RUNTIME_LINE)?.[1] ?? agent;
  return { runtime: named === MACP ? undefined : named, prompt: text.replace(RUNTIME_LINE, "") };
}
