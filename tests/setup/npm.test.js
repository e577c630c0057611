// The npm package, packed around the binary under test and run by npx.

import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { BIN, cleanEnv, ROOT, run, start, startBridge, tempDir } from "../support/bridge.js";

const env = cleanEnv({ npm_config_offline: "true", npm_config_update_notifier: "false" });
const cwd = tempDir("project");
const npx = (...args) => run("npx", ["--yes", "--package", tarball, "aiti", ...args], { env, cwd });
let tarball, unpacked, version;

beforeAll(async () => {
  const packed = await run(process.execPath, [join(ROOT, "integrations/npm/pack.mjs"), tempDir("out"), BIN], { env });
  expect(packed.code, packed.stderr).toBe(0);
  tarball = packed.stdout.trim();
  version = await npx("--version");
  const cache = join(env.HOME, ".npm/_npx");
  unpacked = join(cache, readdirSync(cache)[0]);
});

test("npx runs the binary, whose version is the package's", () => {
  const manifest = JSON.parse(readFileSync(join(unpacked, "node_modules/aiti/package.json"), "utf8"));
  expect(version).toMatchObject({ code: 0, stdout: `aiti ${manifest.version}\n` });
});

test("binaryPath() gives the binary, or says that this system has none", async () => {
  const ask = (setup) => run(process.execPath, ["-p", `${setup}; require("aiti").binaryPath()`], { cwd: unpacked });
  expect((await run((await ask("")).stdout.trim(), ["--version"])).stdout).toBe(version.stdout);
  expect((await ask('Object.defineProperty(process, "arch", { value: "vax" })')).stderr).toMatch(
    /no binary for \w+-vax/,
  );
});

test("the wrapper passes on exit codes and signals", async () => {
  const cli = join(unpacked, "node_modules/aiti/cli.js");
  expect((await run(process.execPath, [cli, "no-such-command"])).code).toBe(2);
  const data = tempDir("data");
  const wrapper = start(process.execPath, [cli, "serve", "--port", "0", "--data-dir", data]);
  await once(wrapper.stdout, "data");
  expect(existsSync(join(data, "bridge.json"))).toBe(true);
  wrapper.kill("SIGTERM");
  expect((await wrapper.ended).code).toBe(0);
  expect(existsSync(join(data, "bridge.json"))).toBe(false);
});

test("a config written through npx still works once the npx cache is gone", async () => {
  const bridge = await startBridge({ dataDir: join(env.HOME, ".aiti") });
  expect((await npx("setup", "cursor", "--port", "0")).stdout).toContain("Agents run a copy");
  rmSync(join(env.HOME, ".npm"), { recursive: true });

  const { command } = JSON.parse(readFileSync(join(env.HOME, ".cursor/mcp.json"), "utf8")).mcpServers.aiti;
  const { checks } = JSON.parse(
    (await run(command, ["doctor", "--json"], { env: { HOME: env.HOME, PATH: cwd } })).stdout,
  );
  expect(checks.filter((check) => check.link === "agent config")).toMatchObject([{ status: "ok" }]);
  await bridge.stop();
});
