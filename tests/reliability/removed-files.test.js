// The data directory or the binary goes away under a running aiti.

import { copyFileSync, mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { aiti, BIN, cleanEnv, startBridge, tempDir } from "../support/bridge.js";

test.each([
  ["its data directory is deleted", (data) => rmSync(data, { recursive: true })],
  ["its write-ahead log is deleted", (data) => rmSync(join(data, "aiti.db-wal"))],
  [
    "its database is replaced",
    (data) => {
      copyFileSync(join(data, "aiti.db"), join(data, "copy"));
      renameSync(join(data, "copy"), join(data, "aiti.db"));
    },
  ],
])("when %s, a bridge accepts no message, says why and frees its port", async (_, remove) => {
  const bridge = await startBridge();
  onTestFinished(bridge.stop);
  remove(bridge.dataDir);
  await expect(bridge.human("push", { text: "Keep me", to: "one/main" })).rejects.toThrow();
  const { code, stderr } = await bridge.child.ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/aiti\.db was deleted, moved or replaced/)]);
});

test("a bridge puts its bridge.json back", async () => {
  const bridge = await startBridge();
  onTestFinished(bridge.stop);
  rmSync(join(bridge.dataDir, "bridge.json"));
  await expect.poll(async () => (await aiti(["status"], { env: bridge.env })).stdout).toContain(bridge.url);
});

function install(folder) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(BIN, join(folder, "new"));
  renameSync(join(folder, "new"), join(folder, "aiti"));
  return join(folder, "aiti");
}

test.each([
  ["replaced in place", (root) => install(join(root, "1"))],
  [
    "moved to another version's folder",
    (root) => {
      for (const old of ["1", "aiti"]) rmSync(join(root, old), { recursive: true });
      symlinkSync(install(join(root, "2")), join(root, "aiti"));
      return join(root, "2/aiti");
    },
  ],
  [
    "removed",
    (root) => {
      rmSync(join(root, "1/aiti"));
      return join(root, "1/aiti (deleted)");
    },
  ],
])("a running `aiti mcp` starts a bridge after its binary was %s", async (_, upgrade) => {
  const [root, data] = [tempDir(), tempDir()];
  const env = cleanEnv({ AITI_BRIDGE_DATA_DIR: data, AITI_BRIDGE_PORT: "0" });
  symlinkSync(install(join(root, "1")), join(root, "aiti"));
  const client = new Client({ name: "test-agent", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: join(root, "aiti"), args: ["mcp"], env, cwd: root }));
  onTestFinished(async () => {
    await client.close();
    await aiti(["stop"], { env });
  });
  const status = () => client.callTool({ name: "bridge_status", arguments: {} });
  await status();

  const expected = upgrade(root);
  await aiti(["stop"], { env });
  expect(await status()).toMatchObject({ isError: false });
  const { pid } = JSON.parse(readFileSync(join(data, "bridge.json"), "utf8"));
  expect(readlinkSync(`/proc/${pid}/exe`)).toBe(expected);
});
