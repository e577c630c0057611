// OpenClaw's ACP runtime interface, for sessions of one turn.

import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { AcpRuntimeError } from "openclaw/plugin-sdk/acp-runtime-backend";
import { expandPath, reasonOf } from "../openclaw/host.ts";
import type { Config } from "./config.ts";
import { Queue } from "./queue.ts";
import { MACP, readSpawn } from "./spawn.ts";
import { type AcpEvent, failure, type Job, runJob } from "./turn.ts";

interface Opening {
  sessionKey: string;
  agent: string;
  mode: string;
  cwd?: string;
  model?: string;
  modelExplicit?: boolean;
}

interface Session extends Opening {
  timeoutMs?: number;
  stopper: AbortController;
  /** When the session was opened. Cleared when its turn starts. */
  awaitsTurnSince?: number | undefined;
}

interface Request {
  handle: { sessionKey: string };
}

/**
 * Every minute OpenClaw closes the one-shot sessions that have no task, with this reason. A spawn registers its task
 * only after it has opened the session, so a sweep in between would end it with "ACP metadata is missing".
 */
const ORPHAN_SWEEP = "orphaned-parent-task-cleanup";
const MAX_SPAWN_MS = 60_000;

const fileSafe = (text: string) => text.replace(/[^\w-]+/g, "-").slice(-80);

export class Backend {
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly config: Config,
    private readonly binary: string,
    private readonly logDir: string,
    private readonly workspaceOf: (agentId: string) => string,
  ) {}

  async ensureSession(opening: Opening) {
    if (opening.mode !== "oneshot") {
      const refusal = 'The macp backend runs one task a session, so it has no persistent mode. Spawn with mode "run".';
      throw new AcpRuntimeError("ACP_SESSION_INIT_FAILED", refusal);
    }
    const { sessionKey, cwd } = opening;
    if (!this.sessions.has(sessionKey)) {
      this.sessions.set(sessionKey, { ...opening, stopper: new AbortController(), awaitsTurnSince: Date.now() });
    }
    // Without `backendSessionId`, OpenClaw discards a session without calling `close`.
    return { sessionKey, backend: MACP, runtimeSessionName: sessionKey, backendSessionId: sessionKey, cwd };
  }

  getCapabilities() {
    return { controls: ["session/set_config_option"] };
  }

  /** The model came with `ensureSession`, which alone tells whether the spawn chose it. */
  async setConfigOption({ handle, key, value }: Request & { key: string; value: string }): Promise<void> {
    const session = this.sessions.get(handle.sessionKey);
    if (session && key === "timeout" && Number(value) > 0) session.timeoutMs = Number(value) * 1000;
  }

  async *runTurn(turn: Request & { text: string; requestId: string; signal?: AbortSignal }): AsyncGenerator<AcpEvent> {
    try {
      const session = this.sessions.get(turn.handle.sessionKey);
      if (!session) throw new Error("This macp session has ended. Spawn a new one.");
      session.awaitsTurnSince = undefined;
      // OpenClaw stops a turn through the signal, through `cancel`, or both.
      const signal = AbortSignal.any([session.stopper.signal, turn.signal ?? session.stopper.signal]);
      yield* runJob(this.job(session, turn.text, turn.requestId, signal));
    } catch (error) {
      yield failure(reasonOf(error));
    }
  }

  async cancel({ handle }: Request): Promise<void> {
    this.sessions.get(handle.sessionKey)?.stopper.abort();
  }

  async close(request: Request & { reason: string }): Promise<void> {
    const since = this.sessions.get(request.handle.sessionKey)?.awaitsTurnSince;
    if (request.reason === ORPHAN_SWEEP && since && Date.now() - since < MAX_SPAWN_MS) {
      throw new Error("This macp session is no orphan: it was just spawned, and its turn is about to start.");
    }
    await this.cancel(request);
    this.sessions.delete(request.handle.sessionKey);
  }

  stop(): void {
    for (const { stopper } of this.sessions.values()) stopper.abort();
  }

  /** OpenClaw gives a spawn its agent's workspace only once that folder exists. */
  private newWorkspace({ sessionKey, agent }: Session): string {
    const folder = this.workspaceOf(sessionKey.split(":")[1] ?? agent);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  private job(session: Session, text: string, requestId: string, signal: AbortSignal): Job {
    const { config } = this;
    const root = config.repoRoot || session.cwd || this.newWorkspace(session);
    const { runtime = config.defaultRuntime, prompt } = readSpawn(session.agent, text);
    const id = `oc-${randomUUID().slice(0, 13)}`;
    return {
      queue: new Queue(expandPath(root), config, this.binary),
      task: {
        id,
        title: /[^\p{Cc}]{1,80}/u.exec(prompt.trim())?.[0] ?? id,
        runtime,
        dispatch: config.defaultDispatch,
        // A model that the spawn only inherited is one of OpenClaw's, and means nothing to the coding agent.
        model: session.modelExplicit ? session.model : config.defaultModel,
        timeoutMs: session.timeoutMs ?? config.timeoutMs,
        brief: expandPath(`~/.mosaic/macp-oc/${fileSafe(session.sessionKey)}-${fileSafe(requestId)}.md`),
      },
      prompt: config.systemPrompt ? `${config.systemPrompt}\n\n${prompt}` : prompt,
      controllerLog: join(this.logDir, `${id}.log`),
      signal,
    };
  }
}
