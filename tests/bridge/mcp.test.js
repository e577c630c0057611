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

describe.each(["stdio", "http"])("over %s", (transport) => {
  test("half an emoji does not cost a reply", async () => {
    const agent = await connectMcp(bridge, { transport });
    const { agentKey } = (await agent.call("aiti_inbox", { ack: { ids: [], summary: "cut \ud83d" } })).json;
    expect((await bridge.agent(`messages?agentId=${agentKey}`)).messages).toMatchObject([{ text: "cut \ufffd" }]);
    await agent.close();
  });

  test("17 tools with flat schemas, and a prompt that listens", async () => {
    const { client, close } = await connectMcp(bridge, { transport });
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(17);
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
    expect((await client.listTools()).tools).toHaveLength(17);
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

test("an HTTP client's URL carries its identity", async () => {
  const agent = await connectMcp(bridge, { transport: "http", query: "?agent=named&project=/projects/shop&slot=2" });
  expect(await keyOf(agent)).toMatch(/^named\/shop-.{6}-2$/);
  await agent.close();
});

test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
  "a %s client is rung, which consumes nothing, and the server ends with it",
  async (protocolVersion) => {
    const child = start(BIN, ["mcp"], { env: bridge.env, cwd: tempDir() });
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const heard = (wanted) =>
      until(() =>
        child.output.stdout
          .split("\n")
          .map(parsed)
          .find((line) => line && wanted(line)),
      );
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

test("a hand-written client needs no special headers, and no more than a method to initialize", async () => {
  for (const params of [undefined, { clientInfo: { name: "script" } }]) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
    const response = await fetch(mcpUrl(), { method: "POST", body });
    expect((await response.json()).result).toMatchObject({ protocolVersion: "2024-11-05" });
  }
});
