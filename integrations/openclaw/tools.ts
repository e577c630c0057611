// The bridge's tools, as OpenClaw's.

import { randomUUID } from "node:crypto";
import { type Bridge, Refused, Unreachable } from "./bridge.ts";
import type { Config, Definition } from "./config.ts";
import { type Image, type Part, reasonOf, type Tool } from "./host.ts";
import { agentKeyOf } from "./identity.ts";
import { backOff } from "./retry.ts";
import type { Service } from "./service.ts";

interface Result {
  result: string;
  isError: boolean;
  image?: Image;
  images?: Image[];
}

/** A dropped request leaves a question open, so the call is cancelled first. The cancel may overtake the call. */
async function cancel(bridge: Bridge, cancelId: string, request: AbortController): Promise<void> {
  for (let attempt = 0; attempt < 4 && !request.signal.aborted; attempt++) {
    const reply = await bridge.call<{ cancelled: boolean }>("cancel", { cancelId }).catch(() => undefined);
    if (reply?.cancelled !== false) break;
    await backOff(attempt, request.signal);
  }
  request.abort();
}

async function call(bridge: Bridge, body: object, signal?: AbortSignal): Promise<Result> {
  signal?.throwIfAborted();
  const cancelId = randomUUID();
  const request = new AbortController();
  const onAbort = () => cancel(bridge, cancelId, request);
  signal?.addEventListener("abort", onAbort);
  try {
    return await bridge.call<Result>("agent/tools/call", { ...body, cancelId }, request.signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Unreachable || (error instanceof Refused && error.status < 500)) throw error;
    throw new Error(
      `The aiti bridge went away during the call (${reasonOf(error)}), so its effect is unknown. Check the page before ` +
        "you repeat an action. Do not repeat a question: it stays open, and its answer will come as a message.",
    );
  } finally {
    signal?.removeEventListener("abort", onAbort);
    request.abort();
  }
}

export function hostTool(
  definition: Definition,
  bridge: Bridge,
  config: Config,
  sessionKey: string,
  service: () => Service | undefined,
): Tool {
  const { name, tool, description, parameters } = definition;
  return {
    name,
    label: name,
    description,
    parameters,
    // Behind Tool Search, an image would reach the model as base64 text.
    catalogMode: "direct-only",
    async execute(_callId, args, signal) {
      service()?.conversations.touch(sessionKey);
      service()?.turns.usedTool(sessionKey);
      const caller = { agentKey: agentKeyOf(sessionKey), cwd: config.project };
      const body = { ...caller, tool, args, maxWaitSeconds: config.waitSeconds, imagePart: true };
      const { result, isError, image, images = image ? [image] : [] } = await call(bridge, body, signal);
      if (isError) throw new Error(result);
      const whole = { result, images };
      const shown = (tool === "aiti_inbox" && service()?.screenInbox(sessionKey, whole)) || whole;
      const content: Part[] = [{ type: "text", text: shown.result }];
      for (const part of shown.images) content.push({ type: "image", ...part });
      return { content, details: { tool, ok: true } };
    },
  };
}
