// Whose agent gets a message, what that agent may reach, and a project's earlier conversations.

import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { aiti, tempDir, until } from "../support/bridge.js";
import { pagePeer } from "../support/peers.js";
import { newProject, scripted, standIn, startAgentBridge, wordsOf } from "./support.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge();
});
afterAll(() => bridge.stop());

test("with no choice the message waits, and one press on an installed agent delivers it", async () => {
  const project = await newProject(bridge, { chosen: false });
  const message = await project.send("Hello");
  expect(message.agentKey).toBeNull();
  writeFileSync(join(bridge.bin, "opencode"), `#!/bin/sh\nexec ${project.command}\n`, { mode: 0o755 });
  const { agents } = await bridge.human("conversations/agents");
  expect(agents.filter(({ availability }) => availability.state === "installed")).toMatchObject([{ name: "opencode" }]);

  for (const [body, status] of [
    [{ agent: "sh" }, 400],
    [{ agent: "opencode", command: "sh" }, 400],
    [{ agent: "opencode", project: bridge.bin }, 404],
  ]) {
    await expect(project.post("choose", body)).rejects.toMatchObject({ status });
  }
  await project.post("choose", { agent: "opencode" });
  expect(wordsOf(await project.ended(message))).toBe("Heard: Hello");
});

test("a listening agent gets the message and nothing starts, but one that is only connected does not", async () => {
  const project = await newProject(bridge);
  const own = { agentKey: "own/shop", cwd: project.root };
  await bridge.agent("agent/register", { agentKey: "silent/shop", cwd: project.root });
  const waiting = bridge.call("aiti_inbox", { wait: 45 }, own);
  await until(async () => (await bridge.agent("agents")).agents.find((agent) => agent.agentId === "own")?.listening);
  await project.send("First");
  expect((await waiting).json.messages).toHaveLength(1);
  expect(await project.send("While it works on the first")).toMatchObject({ agentKey: "own/shop" });
  expect(await project.view()).toMatchObject({ state: { kind: "idle" } });

  await bridge.agent("agent/leave", own);
  await until(() => project.prompts().length === 1, "what it never read is handed over");
  await project.ask("Third");
  expect(project.prompts()).toEqual(["While it works on the first", "Third"]);
});

test("the agent's token reaches the sending page and no other project's, and ends with the process", async () => {
  const [project, other] = [await newProject(bridge), await newProject(bridge)];
  const stranger = await pagePeer(bridge, { origin: "http://stranger.localhost" });
  const sender = await pagePeer(bridge, { origin: project.origin, answer: () => ({ text: "the second tab" }) });
  const snapshot = (pageId) => ({ tool: { name: "page_snapshot", arguments: { pageId } } });
  await project.ask(scripted("One", snapshot(), snapshot(other.page.pageId), snapshot(stranger.pageId)));
  await project.ask(scripted("Two", snapshot(), { tool: { name: "bridge_status" } }), {
    payload: { pageId: sender.pageId },
  });
  expect(project.received("tool").map(({ result }) => result.content[0].text)).toEqual([
    expect.stringContaining(project.root),
    expect.stringContaining("not of this project"),
    expect.stringContaining("not of this project"),
    expect.stringContaining("the second tab"),
    expect.not.stringContaining(other.origin),
  ]);
  await bridge.human("push", { text: "From no project", payload: { pageId: stranger.pageId } });
  expect(await other.view()).toMatchObject({ state: { kind: "idle" } });

  const token = project.received("session/new")[0].params.mcpServers[0].headers[0].value.replace("Bearer ", "");
  expect(token).not.toBe(bridge.agentToken);
  expect((await bridge.fetch("conversations/stop", token, { project: project.root })).status).toBe(403);
  for (const route of ["agents", "sessions"]) {
    const answer = await (await bridge.fetch(route, token)).text();
    expect([answer.includes(project.root), answer.includes(other.root)]).toEqual([true, false]);
  }
  expect(project.received("tool").at(-1).result.content[0].text).not.toContain((await other.view()).agentKey);
  expect((await bridge.fetch("picked", token)).status).toBe(403);
  expect((await bridge.fetch("agent/leave", token, {})).status).toBe(403);
  await bridge.owner("conversations/end", { project: project.root });
  expect((await bridge.fetch("agents", token)).status).toBe(401);
});

test("a link to the project's folder names the same project, for an origin and for a listener", async () => {
  const [project, link] = [await newProject(bridge), join(tempDir("links"), "shop")];
  symlinkSync(project.root, link);
  await bridge.owner("sites/project", { origin: project.origin, root: link });
  expect(wordsOf(await project.ask("One"))).toBe("Heard: One");
  const waiting = bridge.call("aiti_inbox", { wait: 45 }, { agentKey: "linked/shop", cwd: link });
  await until(async () => (await bridge.agent("agents")).agents.find(({ agentId }) => agentId === "linked")?.listening);
  await project.send("Two");
  expect((await waiting).json.messages).toHaveLength(1);
});

test("a page with only a script tag reaches the one chosen agent whose project has no pages of its own", async () => {
  const own = await startAgentBridge();
  onTestFinished(own.stop);
  const served = await newProject(own);
  const page = await pagePeer(own, { origin: "http://tag.localhost", answer: () => ({ text: "the tagged page" }) });
  const fromPage = { origin: undefined, payload: { pageId: page.pageId } };
  expect((await served.send("Whose?", fromPage)).agentKey).toBeNull();

  const [root, agent] = [tempDir("tagged"), standIn()];
  await aiti(["agent", "use", "--command", agent.command], { cwd: root, env: own.env });
  await served.ask(scripted("Look", { tool: { name: "page_snapshot" } }), fromPage);
  expect(agent.received("tool")[0].result.content[0].text).toContain("the tagged page");
  expect(served.received("start")).toEqual([]);
});

test("tools that never connect are reported", async () => {
  const project = await newProject(bridge, { traits: { noTools: true } });
  expect((await project.ask("Hello")).turn.toolsMissing).toBe(true);
  expect(await project.view()).toMatchObject({ tools: "missing" });
});

test("an agent with no HTTP reaches the same page through aiti mcp, and its queue can still be withdrawn", async () => {
  const project = await newProject(bridge, { traits: { stdio: true } });
  await project.send(scripted("Look", { tool: { name: "page_snapshot" } }, { waitFor: join(project.root, "never") }));
  expect((await until(() => project.received("tool")[0])).result.content[0].text).toContain(project.root);
  await bridge.human("push/cancel", { id: (await project.send("Queued")).id });
  expect(await project.view()).toMatchObject({ tools: "connected" });
});

test("a repository's choice serves an app inside it, which has a conversation of its own", async () => {
  const repository = await newProject(bridge);
  const [root, origin] = [join(repository.root, "web"), "http://inner.localhost"];
  mkdirSync(root);
  await bridge.owner("sites/project", { origin, root });
  await repository.ask("Hello", { origin, payload: {} });
  expect(repository.received("start")).toMatchObject([{ cwd: root }]);
  expect((await repository.get("list")).conversations).toEqual([]);
});

test("conversations are begun, searched and reopened, each with its own session", async () => {
  const project = await newProject(bridge, { traits: { reopens: "resume" } });
  const texts = async (query) => (await project.get("history", query)).messages.map((row) => row.typed ?? row.text);
  const titles = async (q = "") => (await project.get("list", { q })).conversations.map(({ title }) => title);
  const first = (await project.ask("About the cart")).turn.conversationId;
  await project.post("new");
  expect(await texts()).toEqual([]);
  expect((await project.ask("About the menu")).turn.afresh).toBe(false);
  expect(await titles()).toEqual(["About the menu", "About the cart"]);
  expect(await titles("HEARD: about the CART")).toEqual(["About the cart"]);

  await expect(project.post("open", { id: "none" })).rejects.toMatchObject({ status: 404 });
  await project.post("open", { id: first });
  await project.ask("More");
  expect(await texts()).toEqual(["About the cart", "Heard: About the cart", "More", "Heard: More"]);
  const [cart, menu, more] = project.received("session/prompt").map(({ params }) => params.sessionId);
  expect(more).toBe(cart);
  expect(menu).not.toBe(cart);
});

test("another agent takes the conversation over afresh, and never gets the first one's session", async () => {
  const [project, next] = [await newProject(bridge), standIn({ reopens: "resume" })];
  await project.ask("One");
  await project.use(next.command);
  expect((await project.ask("Two")).turn.afresh).toBe(true);
  expect([next.received("session/resume").length, next.received("session/prompt").length]).toEqual([0, 1]);
});
