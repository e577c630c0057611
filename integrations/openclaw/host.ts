// OpenClaw's plugin API, as far as the two plugins use it.

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface Context {
  sessionKey?: string;
  runId?: string;
  inputProvenance?: { sourceTool?: string };
}

export interface Image {
  data: string;
  mimeType: string;
}

export type Part = { type: "text"; text: string } | ({ type: "image" } & Image);

export interface ChatMessage {
  role: string;
  content: string | Part[];
}

export interface AgentEvent extends Context {
  runId: string;
  stream: string;
  data: {
    phase?: string;
    text?: string;
    error?: string;
    aborted?: boolean;
    stopReason?: string;
    terminalReply?: { text?: string };
  };
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  catalogMode: "direct-only";
  execute(callId: string, args: object, signal?: AbortSignal): Promise<{ content: Part[]; details: object }>;
}

type Arguments = Record<string, unknown>;

interface Hooks {
  session_start(event: Context, context: Context): void;
  session_end(event: Context & { reason?: string }, context: Context): void;
  agent_turn_prepare(event: { prompt: string; queuedInjections: { text: string }[] }, context: Context): void;
  before_prompt_build(
    event: { prompt: string },
    context: Context,
  ): Promise<{ prependContext?: string; appendSystemContext?: string }>;
  before_message_write(event: { message: ChatMessage }, context: Context): { message: ChatMessage } | undefined;
  before_tool_call(event: {
    params: Arguments;
  }): { params?: Arguments; block?: boolean; blockReason?: string } | undefined;
}

export interface Api<Config> {
  rootDir: string;
  pluginConfig: Config;
  runtime: {
    config: { current(): { agents?: { entries?: Record<string, { runtime?: { acp?: { backend?: string } } }> } } };
    agent: { resolveAgentWorkspaceDir(config: object, agentId: string): string };
  };
  logger: { warn(text: string): void };
  on<Name extends keyof Hooks>(name: Name, handler: Hooks[Name], options?: { matcher: string[] }): void;
  registerTool(factory: (context: Context) => Tool, options: { name: string }): void;
  registerService(service: { id: string; start(context: { stateDir: string }): void; stop(): unknown }): void;
  agent: {
    events: { registerAgentEventSubscription(listener: { id: string; handle(event: AgentEvent): void }): void };
  };
  session: {
    workflow: {
      enqueueNextTurnInjection(injection: {
        sessionKey: string;
        text: string;
        idempotencyKey: string;
      }): Promise<{ enqueued: boolean }>;
    };
  };
}

/** What `aiti setup` wrote beside the plugin. OpenClaw runs a copy of the module, so only `rootDir` leads there. */
export function readGenerated<Generated>(api: { rootDir: string }): Generated {
  return JSON.parse(readFileSync(join(api.rootDir, "aiti.json"), "utf8"));
}

/** A path from the config, where `~` is the home directory. */
export function expandPath(path: string, base = "."): string {
  return resolve(base, path.replace(/^~(?=$|[/\\])/, homedir));
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
