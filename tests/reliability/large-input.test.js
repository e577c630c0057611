// Input that is large beside a short text, or has no end.

import { once } from "node:events";
import { symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listen } from "../reach/support.js";
import { BIN, cleanEnv, start, startBridge, tempDir } from "../support/bridge.js";

const MIB = 1 << 20;
const LARGE = "x".repeat(MIB + 1);

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

test.each([
  ["payload", "push", "humanToken", { text: "Hi", to: "one/main", payload: { rows: [LARGE] } }],
  ["ref", "push", "humanToken", { text: "Hi", to: "one/main", ref: LARGE }],
  ["payload", "agent/answer", "agentToken", { agentKey: "one/main", text: "Hi", payload: LARGE }],
  ["candidates", "picked", "humanToken", { candidates: [{ tag: LARGE, describe: "A button" }] }],
  ["url", "sites/ai-url", "humanToken", { origin: "http://localhost", url: `http://localhost/${LARGE}` }],
])("`%s` in %s is held to 1 MiB, and nothing is stored", async (field, path, token, body) => {
  const response = await bridge.fetch(path, bridge[token], body);
  expect(response.status).toBe(413);
  expect((await response.json()).error).toMatch(new RegExp(`^\`${field}\` has .* limit is 1 MiB`));
  expect((await bridge.human("history")).messages).toEqual([]);
});

/** With too little memory to hold what it is offered. */
const startCapped = (args, env) => start("prlimit", [`--data=${256 * MIB}`, BIN, ...args], { env });

test.each([
  [["call", "bridge_status", "-"], 1, /at most 16 MiB/],
  [["hook", "claude"], 0, /^$/],
])("aiti %s ends without waiting for the end of a huge input", async (args, code, said) => {
  const child = startCapped(args, bridge.env);
  child.stdin.write(Buffer.alloc(17 * MIB, " "));
  expect(await child.ended).toMatchObject({ code, stderr: expect.stringMatching(said) });
});

test("an endless answer at the bridge's old address, or an endless bridge.json, is no bridge", async () => {
  const endless = await listen(
    http.createServer(async (_, response) => {
      for (;;) response.write(LARGE) || (await once(response, "drain"));
    }),
  );
  onTestFinished(endless.stop);
  const [moved, linked] = [tempDir(), tempDir()];
  writeFileSync(join(moved, "bridge.json"), JSON.stringify({ url: endless.url, agentToken: "old", pid: process.pid }));
  symlinkSync("/dev/zero", join(linked, "bridge.json"));
  for (const data of [moved, linked]) {
    const { stdout } = await startCapped(["status"], cleanEnv({ AITI_BRIDGE_DATA_DIR: data })).ended;
    expect(stdout).toMatch(/^No bridge is running/);
  }
});
