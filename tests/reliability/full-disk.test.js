import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBridge, tempDir } from "../support/bridge.js";
import { humanPeer, pagePeer } from "../support/peers.js";

test("a full disk refuses writes clearly, keeps reads and pages working, and recovers", async () => {
  const dataDir = tempDir("data");
  // A small disk in a mount namespace of the bridge's own.
  const wrap = [
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"',
    dataDir,
  ];
  const seenAs = (child) => `/proc/${child.pid}/root${dataDir}`;
  const bridge = await startBridge({ dataDir, wrap, seenAs });
  onTestFinished(bridge.stop);
  const human = await humanPeer(bridge);
  await pagePeer(bridge, { answer: () => "the page" });
  await bridge.human("push", { text: "before", to: "test/main" });
  const { questionId } = (await bridge.call("user_input", { prompt: "Name?" }, { maxWaitSeconds: 0 })).json;

  const ballast = join(seenAs(bridge.child), "ballast");
  expect(() => writeFileSync(ballast, Buffer.alloc(3 << 20))).toThrow(/ENOSPC/);
  const refusal = { status: 503, message: expect.stringMatching(/not stored.*free space/) };
  const reply = { id: questionId, reply: { status: "answered", value: { text: "Heron" } } };
  await expect(bridge.human("push", { text: "refused", to: "test/main" })).rejects.toMatchObject(refusal);
  await expect(bridge.human("questions/reply", reply)).rejects.toMatchObject(refusal);
  await expect(bridge.agent("agent/answer", { agentKey: "test/main", text: "refused" })).rejects.toMatchObject(refusal);
  expect((await bridge.call("page_snapshot")).text).toMatch(/the page$/);
  expect((await bridge.human("history?q=before")).messages).toHaveLength(1);
  await human.card(({ id }) => id === questionId);

  rmSync(ballast);
  await bridge.human("push", { text: "after", to: "test/main" });
  await bridge.human("questions/reply", reply);
  expect((await bridge.call("aiti_inbox")).json.messages.map(({ text }) => text.split("\n")[0])).toEqual([
    "before",
    "after",
    expect.stringContaining("Heron"),
  ]);
});
