// The real OpenClaw gateway, in a temporary home, on loopback, with a scripted model.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { HOSTS_BIN } from "../support/agents.js";
import { start, tempDir } from "../support/bridge.js";
import { sparePort } from "./ports.js";
import { connect } from "./rpc.js";

const QUIET = ["NO_AUTO_UPDATE", "DISABLE_BONJOUR", "OFFLINE", "SKIP_CHANNELS", "NO_RESPAWN"];

const firstConfig = ({ port, token, model, home }) => ({
  gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token } },
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  cron: { enabled: false },
  browser: { enabled: false },
  logging: { file: join(home, "openclaw.log") },
  models: {
    mode: "replace",
    catalogRefresh: { enabled: false },
    providers: {
      mock: {
        baseUrl: model.url,
        apiKey: "none",
        api: "openai-completions",
        models: [{ id: "m", name: "m", input: ["text", "image"], contextWindow: 200_000, maxTokens: 4096 }],
      },
    },
  },
  agents: { defaults: { model: { primary: "mock/m" }, skipBootstrap: true, heartbeat: { every: "0m" } } },
  // An allowlist keeps the bundled plugins out. Setup has to add its own to it.
  plugins: { allow: ["device-pair"], slots: { memory: "none" } },
});

/** Writes the config; `start` runs it. */
export async function prepareGateway(model, baseEnv) {
  const env = {
    ...baseEnv,
    TMPDIR: tempDir("openclaw"),
    ...Object.fromEntries(QUIET.map((name) => [`OPENCLAW_${name}`, "1"])),
  };
  const [port, token] = [await sparePort(), randomUUID()];
  const file = join(env.HOME, ".openclaw/openclaw.json");
  mkdirSync(join(file, ".."));
  writeFileSync(file, JSON.stringify(firstConfig({ port, token, model, home: env.HOME })));
  let child;

  const gateway = {
    env,
    config: () => JSON.parse(readFileSync(file, "utf8")),
    configure(change) {
      const config = gateway.config();
      change(config);
      writeFileSync(file, JSON.stringify(config));
    },
    output: () => child.output.stdout + child.output.stderr,

    async start() {
      child = start(join(HOSTS_BIN, "openclaw"), ["gateway", "run"], { env, cwd: env.HOME, detached: true });
      const ready = () =>
        fetch(`http://127.0.0.1:${port}/readyz`).then(
          (response) => response.ok,
          () => false,
        );
      while (!(await ready())) {
        if (child.exitCode !== null) throw new Error(`The gateway exited: ${gateway.output()}`);
        await delay(250);
      }
      Object.assign(gateway, await connect(port, token));
    },

    /** With its helper processes, which share its group. */
    async kill() {
      gateway.close?.();
      if (child?.exitCode !== null || child.signalCode) return;
      process.kill(-child.pid, "SIGKILL");
      await once(child, "exit");
    },

    /** Types into OpenClaw's own chat. Resolves with the turn's outcome. */
    async chat(sessionKey, message) {
      const { runId } = await gateway.request("chat.send", { sessionKey, message, idempotencyKey: randomUUID() });
      return gateway.request("agent.wait", { runId, timeoutMs: 240_000 });
    },

    history: async (sessionKey) => (await gateway.request("chat.history", { sessionKey })).messages,
  };
  return gateway;
}
