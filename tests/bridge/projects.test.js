// A project's messages and pages stay in it.

import { cpSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { keepRunning, listen } from "../reach/support.js";
import { aiti, BIN, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { pagePeer, streamPeer } from "../support/peers.js";

let bridge;
beforeEach(async () => {
  bridge = await startBridge();
});
afterEach(() => bridge.stop());

const register = (name, cwd, more) => bridge.agent("agent/register", { agentKey: `${name}/main`, cwd, ...more });
const call = (name, tool, args, cwd) => bridge.call(tool, args, { agentId: name, cwd });
const inbox = async (name) => (await call(name, "aiti_inbox")).json.messages.map(({ text }) => text.split("\n")[0]);
const push = (text, { pageId }, more) => bridge.human("push", { text, payload: { pageId }, ask: true, ...more });
const projectOf = async ({ pageId }) => (await bridge.agent("sessions")).find((row) => row.pageId === pageId).project;
/** A page that answers each call with its title. */
const open = (title, origin, more) => pagePeer(bridge, { origin, title, answer: () => ({ text: title }), ...more });

async function pageOf(name) {
  const origin = `http://${name}.localhost:3000`;
  await bridge.owner("sites/project", { origin, root: `/projects/${name}` });
  return open(`${name} app`, origin);
}

async function proxyIn(cwd, port = 0) {
  const upstream = await listen(createServer((_, response) => response.end()));
  const program = keepRunning([BIN, "proxy", upstream.url, "--listen", `${port}`], { env: bridge.env, cwd });
  onTestFinished(() => program.stop().then(upstream.stop));
  return { ...program, url: new URL(await program.printed(/App: +(\S+)\n/)).origin };
}

test("an agent that has called any tool is present, and takes what waited for its project", async () => {
  const shop = await pageOf("shop");
  await push("first", shop);
  expect((await call("blog", "bridge_status", {}, "/projects/blog")).json.notice).toBeUndefined();
  expect((await call("shop", "bridge_status", {}, "/projects/shop")).json.notice).toMatch(/^1 unread/);
  expect((await push("second", shop)).to).toEqual(["shop/main"]);

  (await streamPeer(bridge, "shop/main")).close();
  const present = async () => (await bridge.agent("agents")).agents.find((row) => row.agentId === "shop").present;
  await expect.poll(present).toBe(false);
  await call("shop", "page_logs");
  expect(await present()).toBe(true);
});

test("the project's own agents come before one of unknown folder, also while the page is not connected", async () => {
  const shop = await pageOf("shop");
  await Promise.all([register("anywhere"), register("blog", "/projects/blog")]);
  expect((await push("one", shop)).to).toEqual(["anywhere/main"]);
  await register("above", "/projects");
  expect((await push("two", shop)).to).toEqual(["above/main"]);
  await Promise.all([register("claude", "/projects/shop"), register("codex", "/projects/shop")]);
  const own = ["claude/main", "codex/main"];
  expect((await push("three", shop)).to).toEqual(own);
  expect((await push("four", { pageId: "away/host" }, { origin: "http://shop.localhost:3000" })).to).toEqual(own);
  await register("codex", undefined, { pageId: shop.pageId });
  expect((await push("five", shop)).to).toEqual(["codex/main"]);
});

test("an `aiti call` keeps no message from the project's agent, unless the human chose the shell", async () => {
  const [root, origin] = [tempDir("shop"), "http://localhost:5173"];
  await bridge.owner("sites/project", { origin, root });
  const shop = await open("shop", origin);
  await push("before the call", shop);
  await aiti(["call", "bridge_status"], { env: bridge.env, cwd: root });
  const [shell] = (await push("after the call", shop)).to;
  await push("by hand", shop, { to: shell });
  await bridge.human("push/redirect", { id: (await push("redirected", shop)).messages[0].id, to: shell });
  await bridge.restart();

  await Promise.all([register("blog", "/projects/blog"), register("anywhere"), register("claude", join(root, "src"))]);
  expect((await push("beside the shell", shop, { origin })).to).toEqual(["claude/main"]);
  expect([await inbox("blog"), await inbox("anywhere")]).toEqual([[], []]);
  expect(await inbox("claude")).toEqual(["before the call", "after the call", "beside the shell"]);
  const { messages } = JSON.parse((await aiti(["call", "aiti_inbox"], { env: bridge.env, cwd: root })).stdout);
  expect(messages.map(({ text }) => text.split("\n")[0])).toEqual(["by hand", "redirected"]);
});

test("an agent of unknown folder does not stand in for a project's agent that has quit", async () => {
  const [shop, blog] = [await pageOf("shop"), await pageOf("blog")];
  await Promise.all([register("anywhere"), register("claude", "/projects/shop")]);
  await bridge.agent("agent/leave", { agentKey: "claude/main" });
  await push("for the shop", shop);
  await push("for the blog", blog);
  expect(await inbox("anywhere")).toEqual(["for the blog"]);
  expect(await inbox("claude")).toEqual(["for the shop"]);
});

test("a database of format 2 keeps what is cancelled, undecided, provisional or waiting", async () => {
  await bridge.stop();
  const dataDir = tempDir("data");
  cpSync(join(ROOT, "tests/fixtures/format-2/unread-messages"), dataDir, { recursive: true });
  bridge = await startBridge({ dataDir });
  await Promise.all([register("claude", "/projects/shop"), register("codex", "/projects/blog")]);
  const { messages } = await bridge.human("history?after=0");
  expect(messages.map(({ typed, text, status, agentKey }) => [typed ?? text, status, agentKey])).toEqual([
    ["cancelled", "cancelled", null],
    ["waiting", "pending", "codex/main"],
    ["provisional", "pending", "claude/main"],
    ["undecided", "pending", null],
  ]);
});

test("a message that several agents could take waits for the human, who can redirect or cancel it until it is read", async () => {
  const page = await open("App");
  await Promise.all([register("one"), register("two")]);
  const idOf = async (text) => (await push(text, page)).messages[0].id;
  const [moved, dropped, shared] = [await idOf("moved"), await idOf("dropped"), await idOf("shared")];
  await bridge.restart();
  expect([await inbox("one"), await inbox("two")]).toEqual([[], []]);

  for (const id of [moved, dropped]) await bridge.human("push/redirect", { id, to: "one/main" });
  await bridge.human("push/redirect", { id: moved, to: "two" });
  await bridge.human("push/redirect", { id: shared, to: "all" });
  expect((await bridge.human("push/cancel", { id: dropped })).message.status).toBe("cancelled");
  expect((await call("one", "bridge_status")).json.notice).toMatch(/^1 unread/);
  expect([await inbox("one"), await inbox("two")]).toEqual([["shared"], ["moved", "shared"]]);
  for (const id of [moved, dropped, "unknown"])
    await expect(bridge.human("push/cancel", { id })).rejects.toMatchObject({ status: 409 });
});

test("a part of a title or an address never finds another project's page; its id does, for that one call", async () => {
  const [shop, blog] = [await pageOf("shop"), await pageOf("blog")];
  const seen = async (pageId) => (await call("shop", "page_logs", { pageId }, "/projects/shop")).json;
  expect((await seen("app")).pageId).toBe(shop.pageId);
  expect((await seen("blog")).error).toMatch(/^No open page matches "blog" in this project/);
  expect((await seen(blog.pageId)).pageId).toBe(blog.pageId);
  expect((await seen()).pageId).toBe(shop.pageId);
});

test("an origin is its project's while the proxy runs, and the next project's tab is out of the old agent's reach", async () => {
  const [shop, blog] = [tempDir("shop"), tempDir("blog")];
  const first = await proxyIn(shop);
  const [tab, idle] = [await open("shop", first.url), await open("shop too", first.url)];
  await expect.poll(() => projectOf(tab)).toBe(shop);
  const logs = async (name, pageId) => (await call(name, "page_logs", { pageId }, shop)).json;
  await Promise.all([logs("one", tab.pageId), logs("two", idle.pageId)]);
  const closed = await open("closed", first.url);
  await closed.close();
  await expect.poll(async () => (await bridge.agent("sessions")).length).toBe(2);

  first.child.kill("SIGKILL");
  await expect.poll(() => projectOf(tab)).toBe(null);
  const tasks = ({ pageId }) => bridge.human(`tasks?pageId=${pageId}`);
  for (const page of [tab, closed]) await expect(tasks(page)).rejects.toThrow(/project is not known/);

  await proxyIn(blog, new URL(first.url).port);
  await expect.poll(() => projectOf(idle)).toBe(blog);
  await tab.close();
  const reloaded = await open("blog", first.url, { claim: tab.claim, epoch: 2 });
  expect(reloaded.pageId).not.toBe(tab.pageId);
  expect(await projectOf(reloaded)).toBe(blog);
  expect((await logs("two")).error).toContain(`has passed to another project, ${blog}`);
  await expect(tasks(closed)).rejects.toThrow(/project is not known/);
});

test("a plugin's origin stays its project's across a restart of the bridge, and ends with the plugin", async () => {
  const [root, origin] = [tempDir("shop"), "http://localhost:5173"];
  const plugin = keepRunning([BIN, "join", "--root", root, "--origin", origin], { env: bridge.env });
  onTestFinished(plugin.stop);
  await plugin.printed(/("url")/);
  const before = await open("shop", origin);
  await register("blog", "/projects/blog");
  // Suspended, the plugin can neither start a bridge of its own nor claim its origin again.
  plugin.child.kill("SIGSTOP");
  await bridge.restart();
  const page = await open("shop", origin, { claim: before.claim, epoch: 2 });
  const [sent, early] = [
    await push("hello", page),
    await bridge.fetch(`tasks?pageId=${page.pageId}`, bridge.humanToken),
  ];
  plugin.child.kill("SIGCONT");
  expect([page.pageId, sent.to, early.status]).toEqual([before.pageId, [], 409]);
  await expect
    .poll(async () => (await bridge.fetch(`tasks?pageId=${page.pageId}`, bridge.humanToken)).status)
    .toBe(200);
  plugin.child.stdin.end();
  await expect.poll(() => projectOf(page)).toBe(null);
});

test("the demo keeps its folder from one start to the next", async () => {
  const demo = await startBridge({ command: "demo" });
  onTestFinished(demo.stop);
  const folder = () => demo.child.output.stdout.match(/Files +(\S+)/)[1];
  const first = folder();
  await demo.restart();
  expect([first, folder()]).toEqual(Array(2).fill(join(demo.env.HOME, ".local/share/aiti-demo")));
});

test("a search matches what the cockpit shows", async () => {
  const page = await open("App");
  await register("one");
  await push("the total is wrong", page);
  const answer = (text) => bridge.agent("agent/answer", { agentKey: "one/main", text });
  await answer("I **fixed** the `sum` in [the\nbasket](https://example.com/hidden) &amp; <b>more</b>");
  await answer("请**注意：**先保存\n\n- one\n  - two_three");
  const { questionId } = (await call("one", "user_confirm", { prompt: "Deploy?", async: true })).json;
  await bridge.human("questions/reply", {
    id: questionId,
    reply: { status: "answered", value: { approved: false, comment: 'say "no"' } },
  });
  const found = async (q, more) =>
    (await bridge.human(`history?${new URLSearchParams({ q, ...more })}`)).messages.length;
  for (const q of ["page", "localhost", "hidden", "status", "approved", "**"]) expect(await found(q), q).toBe(0);
  const shown = ["TOTAL is", "fixed the sum in the basket & <b>", "注意：先", "one two_three", "deploy?", 'say "no"'];
  for (const q of shown) expect(await found(q), q).toBe(1);
  expect(await found("sent from this page", { stored: true })).toBe(1);
});
