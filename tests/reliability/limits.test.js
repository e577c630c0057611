// Each limit on each way in, against a bridge whose memory is capped.

import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { aiti, BIN, parsed, start, startBridge, tempDir, until } from "../support/bridge.js";
import { connectMcp } from "../support/mcp.js";
import { cockpitPeer, pagePeer, streamPeer } from "../support/peers.js";

const MIB = 1 << 20;
const CAP = `--data=${512 * MIB}`;
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

let bridge;
beforeAll(async () => {
  bridge = await startBridge({ wrap: ["prlimit", CAP] });
  await pagePeer(bridge, { title: "calm", answer: () => "fine" });
});
afterAll(() => bridge.stop());

const refusal = async (response) => [response.status, (await response.json()).error];
const stillWorks = async () => expect((await bridge.call("page_snapshot", { pageId: "calm" })).text).toMatch(/fine$/);

test("a message of 1 MiB is kept whole, and one byte more is refused", async () => {
  const text = "é".repeat(MIB / 2);
  await bridge.human("push", { text, to: "big/main" });
  expect((await bridge.call("aiti_inbox", {}, { agentId: "big" })).json.messages[0].text.startsWith(text)).toBe(true);
  const { questionId } = (await bridge.call("user_input", { prompt: "?" }, { maxWaitSeconds: 0 })).json;
  for (const [path, token, body] of [
    ["push", bridge.humanToken, { text: `${text}!` }],
    [
      "push",
      bridge.humanToken,
      { text: "[answer1]".repeat(100_000), attachments: [{ tag: "[answer1]", content: { answer: text } }] },
    ],
    ["agent/answer", bridge.agentToken, { agentKey: "big/main", text: `${text}!` }],
    [
      "questions/reply",
      bridge.humanToken,
      { id: questionId, reply: { status: "answered", value: { text: `${text}!` } } },
    ],
  ]) {
    expect(await refusal(await bridge.fetch(path, token, body)), path).toEqual([
      413,
      expect.stringMatching(/limit is 1 MiB/),
    ]);
  }
});

test.each([
  ["push", "humanToken"],
  ["agent/tools/call", "agentToken"],
  ["/mcp", "agentToken"],
  ["login", "none"],
])("%s refuses a body over 16 MiB, announced or not, and deep nesting", async (path, token) => {
  const send = (body) => bridge.fetch(path, bridge[token], {}, { body, duplex: "half" });
  const large = Buffer.alloc(17 * MIB, " ");
  for (const body of [large, Readable.toWeb(Readable.from([large]))]) {
    expect(await refusal(await send(body))).toEqual([413, expect.stringMatching(/at most 16 MiB/)]);
  }
  expect(await refusal(await send(`{"extra":${nested(1_000_000)}}`))).toEqual([
    400,
    expect.stringMatching(/128 levels/),
  ]);
  await stillWorks();
});

describe.each(["stdio", "http"])("MCP over %s", (transport) => {
  test("names the limit that a call breaks, and goes on", async () => {
    const agent = await connectMcp(bridge, { transport });
    const failure = (tool, args) =>
      agent.call(tool, args).then(
        ({ isError, text }) => isError && text,
        ({ message }) => message,
      );
    const steps = (count) => ({ pageId: "calm", steps: Array(count).fill({ do: "click", ref: "e1" }) });
    expect(await failure("page_act", steps(100))).toBe(false);
    expect(await failure("page_act", steps(101))).toMatch(/100 steps/);
    expect(await failure("aiti_inbox", { ack: { ids: [], summary: "x".repeat(MIB + 1) } })).toMatch(/limit is 1 MiB/);
    expect(await failure("user_confirm", { prompt: "x".repeat(MIB + 1) })).toMatch(/limit is 1 MiB/);
    expect(await failure("user_confirm", { prompt: "x".repeat(17 * MIB) })).toMatch(/at most 16 MiB/);
    expect(await failure("page_exec", { cmd: "Page.getMeta", args: JSON.parse(nested(200)) })).toMatch(/128 levels/);
    expect(await failure("bridge_status")).toBe(false);
    await agent.close();
  });
});

test("aiti mcp outlives a line that is larger than its memory", async () => {
  const child = start("prlimit", [`--data=${256 * MIB}`, BIN, "mcp"], { env: bridge.env, cwd: tempDir() });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
  child.stdin.write(
    `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n{"jsonrpc":"2.0","id":2,"method":"ping","params":{"text":"`,
  );
  const piece = Buffer.alloc(MIB, "x");
  for (let count = 0; count < 270; count++) child.stdin.write(piece);
  child.stdin.write('"}}\n{"jsonrpc":"2.0","id":3,"method":"ping"}\n');
  const answer = (id) =>
    until(
      () =>
        child.output.stdout
          .split("\n")
          .map(parsed)
          .find((line) => line?.id === id),
      `answer ${id}`,
      100_000,
    );
  expect(await answer(2)).toHaveProperty("error");
  expect(await answer(3)).toHaveProperty("result");
  child.stdin.end();
});

test("aiti call names the limit too", async () => {
  const call = (input) => aiti(["call", "user_confirm", "-"], { env: bridge.env, input });
  expect((await call(JSON.stringify({ prompt: "x".repeat(17 * MIB) }))).stderr).toMatch(/at most 16 MiB/);
  expect((await call(nested(100_000))).stderr).toMatch(/128 levels/);
});

test("a socket that sends too much, too deep or nonsense is closed alone", async () => {
  for (const frame of ["x".repeat(17 * MIB), `{"type":"done","id":1,"value":${nested(100_000)}}`, "nonsense"]) {
    const page = await pagePeer(bridge);
    page.socket.send(frame);
    expect([1006, 1008, 1009]).toContain(await page.closed);
  }
  const cockpit = await cockpitPeer(bridge);
  cockpit.socket.send("x".repeat(17 * MIB));
  await cockpit.closed;
  await stillWorks();
});

test("a page keeps its last 1,000 logs and requests, and the rest are counted", async () => {
  const page = await pagePeer(bridge, { answer: () => null });
  const rows = (make) => Array.from({ length: 1250 }, (_, index) => make(index));
  const logs = rows((ts) => ({ type: "log", level: "log", text: `line ${ts}`, ts, count: 1 }));
  const requests = rows((ts) => ({ type: "request", id: `r${ts}`, kind: "fetch", method: "GET", url: `/r${ts}`, ts }));
  page.send({ type: "timeline", entries: [...logs, ...requests], dropped: { log: 5 } });
  const read = async (tool) => (await bridge.call(tool, { pageId: page.pageId })).json;
  expect(await read("page_logs")).toMatchObject({ dropped: 255 });
  expect(await read("page_network")).toMatchObject({ dropped: 250 });
});

test("clients that stop reading hold up nobody, and lose nothing", async () => {
  const cockpit = await cockpitPeer(bridge);
  cockpit.socket.pause();
  const stalled = await bridge.fetch("agent/sse?agentKey=slow/main", bridge.agentToken);
  const ids = [];
  for (let count = 0; count < 60; count++) {
    ids.push((await bridge.human("push", { text: "x".repeat(MIB / 2), to: "slow/main" })).messages[0].id);
  }
  await stillWorks();
  await stalled.body.cancel();
  cockpit.socket.terminate();
  const again = await streamPeer(bridge, "slow/main", "&replay=open");
  await expect.poll(() => again.events.map(({ id }) => id), { timeout: 90_000 }).toEqual(ids);
  again.close();
});
