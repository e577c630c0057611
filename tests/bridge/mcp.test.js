import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { HOSTS_BIN } from "../support/agents.js";
import { BIN, parsed, run, start, startBridge, tempDir, until } from "../support/bridge.js";
import { connectMcp } from "../support/mcp.js";
import { humanPeer, pagePeer } from "../support/peers.js";

let bridge;
beforeEach(async () => {
  bridge = await startBridge();
});
afterEach(() => bridge.stop());

const keyOf = async (agent) => (await agent.call("aiti_hello")).json.agentKey;
const texts = async (agent) => (await agent.call("aiti_inbox")).json.messages.map(({ text }) => text);
const online = async () =>
  (await bridge.agent("agents")).agents.filter((agent) => agent.online).map((agent) => agent.agentKey);
const mcpUrl = () => `${bridge.url}/t/${bridge.agentToken}/mcp`;

/** `aiti mcp`, for a client that writes the lines itself. */
function rawStdio(cwd = tempDir()) {
  const child = start(BIN, ["mcp"], { env: bridge.env, cwd });
  const lines = () => child.output.stdout.split("\n").map(parsed);
  const heard = (wanted) => until(() => lines().find((line) => line && wanted(line)));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = (message) => {
    send(message);
    return heard(({ id }) => id === message.id);
  };
  return { child, send, heard, ask };
}

describe.each(["stdio", "http"])("over %s", (transport) => {
  test("half an emoji does not cost a reply", async () => {
    const agent = await connectMcp(bridge, { transport });
    const { agentKey } = (await agent.call("aiti_inbox", { ack: { ids: [], summary: "cut \ud83d" } })).json;
    expect((await bridge.agent(`messages?agentId=${agentKey}`)).messages).toMatchObject([{ text: "cut \ufffd" }]);
    await agent.close();
  });

  test("20 tools with flat schemas, and a prompt that listens", async () => {
    const { client, close } = await connectMcp(bridge, { transport });
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(20);
    expect(JSON.stringify(tools)).not.toMatch(/\$ref|anyOf|oneOf|"null"/);
    expect((await client.getPrompt({ name: "listen" })).messages[0].content.text).toMatch(/aiti_inbox/);
    await close();
  });

  test("an agent keeps its identity when the bridge restarts", async () => {
    const agent = await connectMcp(bridge, { transport, name: "Some Client" });
    const key = await keyOf(agent);
    expect(key).toMatch(/^Some_Client\//);
    await bridge.human("push", { text: "before" });
    await bridge.restart();
    if (transport === "stdio") await expect.poll(online).toEqual([key]);
    expect(await texts(agent)).toEqual(["before"]);
    await agent.close();
  });

  test("cancelling a call, or losing its client, frees its wait", async () => {
    const [agent, human] = [await connectMcp(bridge, { transport }), await humanPeer(bridge)];
    const abort = new AbortController();
    for (const end of [() => abort.abort(), () => agent.close()]) {
      const asked = agent
        .call("user_confirm", { prompt: "Sure?" }, abort.signal.aborted ? {} : { signal: abort.signal })
        .catch(() => {});
      await human.card((card) => card.awaited);
      await end();
      await asked;
      await expect.poll(() => human.open()).toMatchObject([{ awaited: false }]);
    }
  });

  test("a 2026-07-28 client works", async () => {
    const client = new Client({ name: "modern", version: "1" }, { versionNegotiation: { mode: "auto" } });
    const stdio = () => new StdioClientTransport({ command: BIN, args: ["mcp"], env: bridge.env, cwd: tempDir() });
    await client.connect(transport === "stdio" ? stdio() : new StreamableHTTPClientTransport(new URL(mcpUrl())));
    expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
    expect((await client.listTools()).tools).toHaveLength(20);
    expect((await client.callTool({ name: "aiti_hello", arguments: {} })).content[0].text).toMatch(
      /"agentKey":"modern\//,
    );
    await client.close();
  });
});

test("aiti mcp carries many calls at once, large ones both ways, beside one that waits", async () => {
  const page = await pagePeer(bridge, { answer: ({ args }) => ({ echo: args.args.expression }) });
  const [agent, human] = [await connectMcp(bridge), await humanPeer(bridge)];
  const asked = agent.call("user_confirm", { prompt: "Sure?" });
  const card = await human.card((card) => card.awaited);
  const sent = Array.from({ length: 9 }, (_, index) => `${index} `.repeat(index % 4 ? 1 : 1_000_000));
  const echo = (expression) =>
    agent.call("page_exec", { pageId: page.pageId, cmd: "Runtime.evaluate", args: { expression } });
  const answers = await Promise.all(sent.map(echo));
  expect(answers.map(({ json }, index) => json.echo === sent[index])).toEqual(sent.map(() => true));
  await human.reply(card, { approved: true });
  expect((await asked).json.status).toMatch(/answered|pending/);
  await agent.close();
});

test("two projects never get each other's messages, and a restarted agent inherits its inbox", async () => {
  const [shop, blog] = [await connectMcp(bridge), await connectMcp(bridge)];
  const twin = await connectMcp(bridge, { cwd: shop.cwd });
  const key = await keyOf(shop);
  expect(await keyOf(twin)).toBe(`${key}-2`);
  await bridge.human("push", { text: "for the shop", to: key });
  expect([await texts(blog), await texts(twin)]).toEqual([[], []]);
  await shop.close();
  await expect.poll(online).not.toContain(key);
  const again = await connectMcp(bridge, { cwd: shop.cwd });
  expect(await texts(again)).toEqual(["for the shop"]);
  await Promise.all([blog, twin, again].map((agent) => agent.close()));
});

test("a restarted agent does not look for the page that it used before", async () => {
  const [first, page] = [await connectMcp(bridge), await pagePeer(bridge, { answer: () => "old" })];
  await first.call("page_snapshot");
  await Promise.all([first.close(), page.close()]);
  await expect.poll(online).toEqual([]);
  await pagePeer(bridge, { answer: () => "new" });
  const again = await connectMcp(bridge, { cwd: first.cwd });
  expect((await again.call("page_snapshot")).text).toMatch(/new$/);
  await again.close();
});

test("a question whose call a restart broke says where its answer comes", async () => {
  const agent = await connectMcp(bridge);
  const asked = agent.call("user_confirm", { prompt: "Sure?" });
  const card = await (await humanPeer(bridge)).card();
  await bridge.restart();
  expect(await asked).toMatchObject({ isError: true, text: expect.stringMatching(/not approval.*aiti_inbox/) });
  await (await humanPeer(bridge)).reply(card, { approved: true });
  expect(await texts(agent)).toEqual([expect.stringContaining('"approved":true')]);
  await agent.close();
});

test("a wait on the inbox that a restart broke says that nothing is lost", async () => {
  const agent = await connectMcp(bridge);
  const waited = agent.call("aiti_inbox", { wait: 45 });
  await until(async () => (await bridge.agent("agents")).agents.some(({ listening }) => listening));
  await bridge.restart();
  expect(await waited).toMatchObject({ isError: true, text: expect.stringMatching(/No message is lost/) });
  await agent.close();
});

test("a client that leaves ends its waits, which would hold its slot and take the next message", async () => {
  const [{ child, ask }, human] = [rawStdio(), await humanPeer(bridge)];
  await ask({ id: 1, method: "initialize" });
  const call = async (id, name, args) =>
    parsed((await ask({ id, method: "tools/call", params: { name, arguments: args } })).result.content[0].text);
  const waits = [call(2, "aiti_inbox", { wait: 45 }), call(3, "user_confirm", { prompt: "Sure?" })];
  const card = await human.card();
  child.stdin.end();
  expect(await Promise.all(waits)).toMatchObject([{ messages: [] }, { status: "pending", questionId: card.id }]);
  expect((await child.ended).code).toBe(0);
});

test("an HTTP client's URL carries its identity", async () => {
  const agent = await connectMcp(bridge, { transport: "http", query: "?agent=named&project=/projects/shop&slot=2" });
  expect(await keyOf(agent)).toMatch(/^named\/shop-.{6}-2$/);
  await agent.close();
});

test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
  "a %s client is rung, which consumes nothing, and the server ends with it",
  async (protocolVersion) => {
    const { child, send, heard } = rawStdio();
    send({
      id: 1,
      method: "initialize",
      params: { protocolVersion, capabilities: {}, clientInfo: { name: "old", version: "1" } },
    });
    expect((await heard(({ id }) => id === 1)).result).toMatchObject({
      protocolVersion,
      capabilities: { experimental: { "claude/channel": {} } },
    });
    send({ method: "notifications/initialized" });
    const { delivered } = await bridge.human("push", { text: "ring" });
    const ring = await heard(({ method }) => method === "notifications/claude/channel");
    expect(ring.params.meta.message_id).toMatch(delivered[0]?.id ?? /./);
    expect((await bridge.agent("inbox-status?agentId=old")).messages).toMatchObject([{ status: "pending" }]);
    child.stdin.end();
    expect((await child.ended).code).toBe(0);
  },
);

test("over MCP a wait on the human returns pending before the client's own limit", async () => {
  const agents = await Promise.all(["stdio", "http"].map((transport) => connectMcp(bridge, { transport })));
  const human = await humanPeer(bridge);
  const results = await Promise.all(agents.map((agent) => agent.call("user_confirm", { prompt: "Sure?" })));
  for (const [index, { json }] of results.entries()) {
    expect(json.status).toBe("pending");
    await human.reply({ id: json.questionId }, { approved: true });
    expect((await agents[index].call("user_confirm", { questionId: json.questionId })).json.value).toEqual({
      approved: true,
    });
    await agents[index].close();
  }
});

test.each([
  "server-initialize",
  "ping",
  "tools-list",
  "prompts-list",
  "dns-rebinding-protection",
  "http-header-validation",
  "input-required-result-unsupported-methods",
  "input-required-result-validate-input",
])("conformance: %s", async (scenario) => {
  const args = [join(HOSTS_BIN, "conformance"), "server", "--url", mcpUrl(), "--scenario", scenario];
  const { code, stdout, stderr } = await run(join(HOSTS_BIN, "node"), args, { cwd: tempDir() });
  expect(stdout + stderr).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/);
  expect(code).toBe(0);
});

test.each(["stdio", "http"])("a hand-written client on %s may leave out all that has a default", async (transport) => {
  const post = async (message) =>
    (await fetch(mcpUrl(), { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", ...message }) })).json();
  for (const params of [undefined, { clientInfo: { name: "script" } }]) {
    const { ask, child } = transport === "stdio" ? rawStdio() : { ask: post };
    expect((await ask({ id: 1, method: "initialize", params })).result.protocolVersion).toBe("2024-11-05");
    expect((await ask({ id: 2, method: "tools/list", params: null })).result.tools).toHaveLength(20);
    const called = await ask({ id: 3, method: "tools/call", params: { name: "bridge_status", arguments: null } });
    expect(called.result.isError).toBe(false);
    child?.stdin.end();
  }
});

test("a line that is not JSON gets a parse error, and the next one its answer", async () => {
  const { child, ask, heard } = rawStdio();
  child.stdin.write("\n{broken\n");
  expect(await heard(({ error }) => error)).toMatchObject({ id: null, error: { code: -32700 } });
  expect(await ask({ id: 1, method: "initialize" })).toHaveProperty("result");
  child.stdin.end();
  expect((await child.ended).stdout.trim().split("\n")).toHaveLength(2);
});
