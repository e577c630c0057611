// One repository's MACP queue. Only `aiti task` writes it; this reads logs and results.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { closeSync, createReadStream, existsSync, mkdirSync, openSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { expandPath } from "../openclaw/host.ts";
import type { Config } from "./config.ts";

export interface Task {
  id: string;
  title: string;
  runtime: string;
  dispatch: string;
  model?: string;
  timeoutMs: number;
  brief: string;
}

export interface Result {
  status: string;
  output?: string;
  summary?: string;
  error?: string;
  escalation_reason?: string;
}

export class Queue {
  private readonly folder: string;
  /** The binary that wrote the plugin, unless it has moved since. */
  private readonly binary: string;

  constructor(
    private readonly root: string,
    private readonly config: Config,
    binary: string,
  ) {
    if (!existsSync(root)) throw new Error(`The repository ${root} does not exist. Set the macp plugin's repoRoot.`);
    this.folder = config.orchDir ? expandPath(config.orchDir, root) : resolve(root, ".mosaic/orchestrator");
    this.binary = existsSync(binary) ? binary : "aiti";
  }

  add({ id, title, runtime, dispatch, model, timeoutMs, brief }: Task): Promise<void> {
    const flags = { id, title, runtime, dispatch, model, timeout: Math.ceil(timeoutMs / 1000), brief };
    const given = Object.entries(flags).filter(([, value]) => value);
    return this.aiti("add", ...given.map(([name, value]) => `--${name}=${value}`));
  }

  cancel(id: string): Promise<void> {
    return this.aiti("cancel", id);
  }

  /** Starts the controller, with its output going to `log`. */
  trigger(id: string, log: string): ChildProcess {
    const { controller } = this.config;
    const command = controller?.match(/[/\\]/) ? expandPath(controller) : controller || this.binary;
    const args = controller ? ["--once"] : this.arguments(["run", "--id", id]);
    mkdirSync(resolve(log, ".."), { recursive: true });
    const output = openSync(log, "a", 0o600);
    try {
      return spawn(command, args, { cwd: this.root, stdio: ["ignore", output, output], windowsHide: true });
    } finally {
      closeSync(output);
    }
  }

  /** Undefined until it is there in whole; another controller may not write it in one step. */
  result(id: string): Promise<Result | undefined> {
    return readFile(join(this.folder, "results", `${id}.json`), "utf8")
      .then((text) => JSON.parse(text.trimStart()))
      .catch(() => undefined);
  }

  /** Returns a reader of the lines that the task's log has gained. */
  follow(id: string): () => Promise<string> {
    let start = 0;
    return async () => {
      const log = createReadStream(join(this.folder, "logs", `${id}.log`), { start });
      const fresh = await buffer(log).catch(() => Buffer.alloc(0));
      const whole = fresh.lastIndexOf("\n") + 1;
      start += whole;
      return fresh.toString("utf8", 0, whole).trim();
    };
  }

  private arguments(rest: string[]): string[] {
    return ["task", "--root", this.root, "--orch-dir", this.folder, ...rest];
  }

  private async aiti(...rest: string[]): Promise<void> {
    await promisify(execFile)(this.binary, this.arguments(rest), { cwd: this.root, windowsHide: true }).catch(
      (error) => {
        const missing = error.code === "ENOENT" && "`aiti` was not found. Run `aiti setup openclaw-macp` again.";
        throw new Error(missing || error.stderr?.trim() || error.message);
      },
    );
  }
}
