// Writing the plugins, which needs no OpenClaw.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aliasSpawn } from "../../integrations/openclaw-macp/spawn.ts";
import { aiti, cleanEnv, run, startBridge, tempDir } from "../support/bridge.js";

const read = (folder, name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

test("--out writes the adapter from the tool table, and nothing else", async () => {
  const [out, env, bridge] = [join(tempDir(), "my plugin"), cleanEnv(), await startBridge()];
  const { version, tools } = await bridge.agent("tools");
  await bridge.stop();
  expect(await aiti(["setup", "openclaw", "--out", out], { env })).toMatchObject({ code: 0 });

  const generated = read(out, "aiti.json").tools;
  expect(generated).toMatchObject(
    tools.map(({ name, description, inputSchema }) => ({ tool: name, description, parameters: inputSchema })),
  );
  const manifest = read(out, "openclaw.plugin.json");
  expect(manifest).toMatchObject({
    id: "aiti-devtools",
    version,
    contracts: { tools: generated.map((it) => it.name) },
  });
  expect(manifest.contracts.tools).toEqual(expect.arrayContaining(["aiti_page_exec", "aiti_inbox"]));
  expect(read(out, "package.json").version).toBe(version);
  expect(readdirSync(env.HOME)).toEqual([]);
});

test("--out overwrites its own plugin, but no other package", async () => {
  const [own, foreign] = [tempDir(), tempDir()];
  for (const _ of [1, 2]) expect(await aiti(["setup", "openclaw-macp", "--out", own])).toMatchObject({ code: 0 });
  expect(read(own, "openclaw.plugin.json").id).toBe("macp");

  writeFileSync(join(foreign, "package.json"), '{"name":"shop"}');
  const refused = await aiti(["setup", "openclaw-macp", "--out", foreign]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("another package") });
  expect(readdirSync(foreign)).toEqual(["package.json"]);
});

test.each(["openclaw", "openclaw-macp"])("the commands that %s --out prints do what setup does", async (target) => {
  const [bin, dataDir] = [tempDir("bin"), join(tempDir(), "my data's")];
  const recorder = `#!/bin/sh\n[ "$2" = get ] && echo {} || { printf '%s\\n' "$@"; cat; } >> "$CALLS"\n`;
  writeFileSync(join(bin, "openclaw"), recorder, { mode: 0o755 });
  const recording = (name) => ({ env: cleanEnv({ PATH: `${bin}:${process.env.PATH}`, CALLS: join(bin, name) }) });
  await aiti(["setup", target, "--data-dir", dataDir], recording("by-setup"));

  const out = join(dataDir, "plugins", readdirSync(join(dataDir, "plugins"))[0]);
  const { message } = JSON.parse((await aiti(["setup", target, "--out", out, "--json"])).stdout);
  await run("/bin/sh", ["-c", message.slice(message.indexOf("\n\n"))], recording("by-hand"));
  const calls = (name) => readFileSync(join(bin, name), "utf8").replace(/\s/g, "");
  expect(calls("by-hand")).toContain("--link");
  expect(calls("by-hand")).toBe(calls("by-setup"));
});

test("a spawn in a config that setup has not prepared is told to run it", () => {
  const api = { runtime: { config: { current: () => ({ agents: { entries: { main: {} } } }) } } };
  expect(aliasSpawn(api, { runtime: "macp", task: "Count" }).blockReason).toContain("aiti setup openclaw-macp");
});

test("without OpenClaw, setup says so; a dry run says what it would ask for", async () => {
  const env = cleanEnv({ PATH: tempDir() });
  expect(await aiti(["setup", "openclaw"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--out"),
  });
  expect((await aiti(["setup", "openclaw", "--dry-run"], { env })).stdout).toContain("allowConversationAccess");
  expect(existsSync(join(env.HOME, ".aiti"))).toBe(false);
});
