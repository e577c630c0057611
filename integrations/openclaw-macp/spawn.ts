// OpenClaw spawns only with the runtime `acp`, and only agents that its config names. This lets `macp` take any.

import type { Api } from "../openclaw/host.ts";

/** The backend's id, and the agent that stands for every runtime without an entry of its own. */
export const MACP = "macp";

/** The task's text is the one thing that reaches the backend as it was given. */
const RUNTIME_LINE = /^\[macp runtime: ([\w.-]+)\]\n/m;

export function aliasSpawn(api: Api<unknown>, params: Record<string, unknown>) {
  if (params.runtime !== MACP) return undefined;
  const agentId = String(params.agentId || MACP);
  if (api.config.agents?.entries?.[agentId]?.runtime?.acp?.backend === MACP) {
    return { params: { ...params, runtime: "acp", agentId } };
  }
  const task = `[macp runtime: ${agentId.replace(/[^\w.-]/g, "_")}]\n${params.task}`;
  return { params: { ...params, runtime: "acp", agentId: MACP, task } };
}

/** `runtime` is undefined where the spawn leaves it to the default. */
export function readSpawn(agent: string, text: string): { runtime?: string; prompt: string } {
  if (agent !== MACP) return { runtime: agent, prompt: text };
  const named = text.match(RUNTIME_LINE)?.[1];
  return { runtime: named === MACP ? undefined : named, prompt: text.replace(RUNTIME_LINE, "") };
}
