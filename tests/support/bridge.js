// The real binary, in a temporary home.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = process.env.AITI_BIN ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/aiti");

const folders = [];
const children = new Set();

/** Ends what this process started, and removes its folders. */
export function cleanUp() {
  for (const child of children) child.kill("SIGKILL");
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
process.on("exit", cleanUp);

export function tempDir(name = "test") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `aiti-${name}-`)));
  folders.push(folder);
  return folder;
}

export function cleanEnv(extra = {}) {
  const { PATH, AITI_ASSETS } = process.env;
  return {
    PATH,
    HOME: tempDir("home"),
    LANG: "C.UTF-8",
    DO_NOT_TRACK: "1",
    ...(AITI_ASSETS && { AITI_ASSETS }),
    ...extra,
  };
}

/** Starts a program whose output gathers in `child.output`. */
export function start(command, args, options = {}) {
  const child = spawn(command, args, { ...options, env: options.env ?? cleanEnv() });
  children.add(child);
  child.output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      child.output[name] += text;
    });
  }
  child.stdin?.on("error", () => {});
  child.ended = once(child, "close").then(([code, signal]) => {
    children.delete(child);
    return { code, signal, ...child.output };
  });
  return child;
}

export function run(command, args, { input, ...options } = {}) {
  const child = start(command, args, options);
  child.stdin.end(input);
  return child.ended;
}

export const aiti = (args, options) => run(BIN, args, options);

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check, what = String(check), timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Never came true: ${what}`);
    await delay(15);
  }
}

export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * `command` may be "demo". `env` of the result lets other aiti commands find this bridge. `wrap` is a command that
 * ends by running its arguments, and `seenAs(child)` gives the data directory as that process sees it.
 */
export async function startBridge({
  args = [],
  env = {},
  command = "serve",
  dataDir = tempDir("data"),
  port = 0,
  wrap = [],
  seenAs = () => dataDir,
} = {}) {
  const bridge = { dataDir, port, env: cleanEnv({ AITI_BRIDGE_DATA_DIR: dataDir, AITI_BRIDGE_PORT: "0", ...env }) };

  async function launch() {
    const [program, ...words] = [...wrap, BIN, command, "--no-open", "--port", String(bridge.port), ...args];
    const child = start(program, words, { env: bridge.env });
    await until(() => {
      if (child.exitCode !== null) throw new Error(`The bridge exited: ${child.output.stderr}`);
      return child.output.stdout.includes("#code=");
    }, "the bridge starts");
    const { url, agentToken, pid } = JSON.parse(readFileSync(join(seenAs(child), "bridge.json"), "utf8"));
    Object.assign(bridge, { child, url, agentToken, pid, port: Number(new URL(url).port) });
    bridge.ownerKey = readFileSync(join(seenAs(child), "owner.key"), "utf8");
  }

  /** GET without a body, POST with one. Throws unless the status is 2xx. */
  const as = (token) => async (path, body, init) => {
    const response = await bridge.fetch(path, bridge[token], body, init);
    const answer = await response.json();
    if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
    return answer;
  };

  const end = (signal) => async () => {
    bridge.child.kill(signal);
    await bridge.child.ended;
  };

  Object.assign(bridge, {
    fetch: (path, token, body, init = {}) =>
      fetch(
        bridge.url + (/^\/(bridge|aiti|t|mcp|healthz)\b/.test(path) ? path : `/bridge/${path.replace(/^\//, "")}`),
        {
          method: body === undefined ? "GET" : "POST",
          body: body === undefined ? undefined : JSON.stringify(body),
          ...init,
          headers: {
            "content-type": "application/json",
            ...(token && { authorization: `Bearer ${token}` }),
            ...init.headers,
          },
        },
      ),
    agent: as("agentToken"),
    human: as("humanToken"),
    owner: as("ownerKey"),
    async call(tool, args = {}, extra = {}, init = undefined) {
      const body = { agentId: "test", sessionId: "main", tool, args, ...extra };
      const { result, isError, image } = await bridge.agent("agent/tools/call", body, init);
      return { isError, text: result, json: parsed(result), image };
    },
    signInLink: async () => (await bridge.owner("login/code", {})).link,
    async newHumanToken() {
      const { code } = await bridge.owner("login/code", {});
      return (await (await bridge.fetch("login", undefined, { code })).json()).token;
    },
    kill: end("SIGKILL"),
    stop: end("SIGTERM"),
    /** Kills it if it runs, and starts it again on the same port. */
    async restart() {
      await bridge.kill();
      await launch();
    },
  });

  if (!existsSync(BIN)) throw new Error(`${BIN} is missing. Run scripts/test.`);
  await launch();
  bridge.humanToken = await bridge.newHumanToken();
  return bridge;
}
