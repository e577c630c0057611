import { afterEach, beforeEach, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { cockpitPeer, pagePeer, streamPeer } from "../support/peers.js";

let bridge;
beforeEach(async () => {
  bridge = await startBridge();
});
afterEach(() => bridge.stop());

const KEY = "test/main";
const register = (more) => bridge.agent("agent/register", { agentId: "test", sessionId: "main", ...more });
const push = (text, more) => bridge.human("push", { text, ...more });
const inbox = async (args, as) => (await bridge.call("aiti_inbox", args, as)).json;
const rows = async (query = "") => (await bridge.agent(`messages?agentId=${KEY}${query}`)).messages;
const states = async () =>
  (await rows()).filter((row) => row.from === "window").map((row) => `${row.text} ${row.status}`);

test("a message goes from pending to delivered to consumed, live in the cockpit, and the summary is the reply", async () => {
  await register();
  const cockpit = await cockpitPeer(bridge);
  const sent = await push("fix it");
  expect(sent).toMatchObject({ ok: true, to: [KEY], delivered: [{ agentKey: KEY, status: "queue" }] });
  expect((await bridge.call("bridge_status")).json.notice).toMatch(/^1 unread/);
  const { id } = (await inbox()).messages[0];
  expect(await cockpit.take("status")).toMatchObject({ ids: [id], status: "delivered" });
  expect((await inbox()).messages).toHaveLength(1);
  for (let tries = 0; tries < 2; tries++)
    expect((await inbox({ ack: { ids: [id], summary: "Fixed" } })).queueSize).toBe(0);
  expect(await cockpit.take("status")).toMatchObject({ ids: [id], status: "consumed" });
  expect((await rows()).map((row) => row.kind)).toEqual(["user_message", "agent_tool", "agent_summary"]);
});

test("a message with no agent waits for the first one of its project", async () => {
  await bridge.owner("sites/project", { origin: "http://localhost:5173", root: "/projects/shop" });
  const page = await pagePeer(bridge);
  expect(await push("anyone?", { payload: { pageId: page.pageId } })).toMatchObject({
    ok: true,
    waiting: true,
    to: [],
  });
  await bridge.restart();
  expect((await register({ sessionId: "other", cwd: "/projects/blog" })).inboxPending).toBe(0);
  expect((await register({ cwd: "/projects/shop" })).inboxPending).toBe(1);
  expect((await inbox()).messages[0].text).toContain(`anyone?\n[发自: ${page.pageId} · http://localhost:5173/ · "App"`);
});

test("the original's cuts do not apply, and a backlog comes whole, in portions", async () => {
  await register();
  const long = "长".repeat(30_000);
  const texts = [long, ...Array.from({ length: 230 }, (_, index) => `message ${index}`)];
  for (const text of texts) await push(text);
  await bridge.restart();
  const received = [];
  for (let read = await inbox(); read.queueSize > 0; read = await inbox({ ack: read.messages.map(({ id }) => id) })) {
    received.push(...read.messages.map(({ text }) => text));
  }
  expect(received).toEqual(texts);
  expect((await bridge.agent("agent/answer", { agentKey: KEY, text: long })).message.text).toBe(long);
});

test("a stream replays what is undelivered, with ids, and on request what is unconsumed", async () => {
  await register();
  const { delivered } = await push("one");
  let stream = await streamPeer(bridge, KEY);
  expect(stream.response.headers.get("x-accel-buffering")).toBe("no");
  await expect
    .poll(() => stream.events)
    .toMatchObject([{ type: "agent_push", id: delivered[0].id, kind: "user_message", text: "one" }]);
  await expect.poll(states).toEqual(["one delivered"]);
  stream.close();
  await expect.poll(async () => (await bridge.agent("agents")).agents[0].online).toBe(false);
  await push("two", { to: KEY });
  stream = await streamPeer(bridge, KEY);
  await expect.poll(() => stream.events.map(({ text }) => text)).toEqual(["two"]);
  const again = await streamPeer(bridge, KEY, "&replay=open");
  await expect.poll(() => again.events.map(({ text }) => text)).toEqual(["one", "two"]);
});

test("an answer consumes what it replies to, else what was delivered; a failed turn consumes nothing", async () => {
  await register();
  const first = (await push("a")).delivered[0].id;
  await push("b");
  await inbox();
  await push("c");
  const answer = (more) => bridge.agent("agent/answer", { agentKey: KEY, text: "ok", ...more });
  await answer({ failed: true });
  await answer({ partial: true, id: "turn" });
  expect(await states()).toEqual(["a delivered", "b delivered", "c pending"]);
  await answer({ replyTo: [first], id: "turn" });
  await answer({ id: "turn" });
  expect(await states()).toEqual(["a consumed", "b delivered", "c pending"]);
  await answer();
  expect(await states()).toEqual(["a consumed", "b consumed", "c pending"]);
  expect((await rows()).filter((row) => row.from === "agent").map((row) => row.kind)).toEqual([
    "agent_error",
    "agent_answer",
    "agent_answer",
  ]);
  await expect(answer({ kind: "user_message" })).rejects.toThrow(/cannot write the kind/);
});

test("a push reaches all, one agent id or one key, and a repeated one is stored once", async () => {
  await Promise.all([register(), register({ sessionId: "two" }), register({ agentId: "other" })]);
  expect((await push("x")).to.sort()).toEqual(["other/main", KEY, "test/two"]);
  expect((await push("x", { to: "test" })).to.sort()).toEqual([KEY, "test/two"]);
  for (let tries = 0; tries < 2; tries++) expect((await push("x", { to: KEY, id: "once" })).to).toEqual([KEY]);
  expect((await inbox()).queueSize).toBe(3);
  expect(await push("x", { to: "nobody" })).toMatchObject({
    ok: false,
    error: expect.stringMatching(/No agent is called/),
  });
  await expect(push(" ")).rejects.toMatchObject({ status: 400 });
});

test("a waiting inbox counts as listening, and returns when a message comes", async () => {
  const waiting = inbox({ wait: 600 });
  await expect.poll(async () => (await bridge.agent("agents")).agents[0]?.listening).toBe(true);
  await push("now");
  expect((await waiting).messages).toMatchObject([{ text: "now" }]);
});

test("history pages by time and by position, and searches without regard to case", async () => {
  await register();
  for (const text of ["Größe 100%", "two", "three", "four"]) await push(text);
  const all = await rows();
  expect((await rows("&limit=2")).map(({ text }) => text)).toEqual(["three", "four"]);
  expect(await rows(`&since=${all[1].at}`)).toEqual(all.filter(({ at }) => at >= all[1].at));
  expect(await rows(`&before=${all[2].at}`)).toEqual(all.filter(({ at }) => at < all[2].at));
  expect(await bridge.agent("messages?agentId=test&limit=1")).toMatchObject({ agentKey: KEY, total: 4 });
  expect(await bridge.human(`history?limit=2&before=${all[3].seq}`)).toMatchObject({
    more: true,
    messages: [{ text: "two" }, { text: "three" }],
  });
  for (const q of ["GRÖßE", "%"])
    expect((await bridge.human(`history?q=${encodeURIComponent(q)}`)).messages).toHaveLength(1);
  for (const query of ["&limit=&since=&before=", "&since=2020-01-01", "&since=2020-01-01T00:00:00+08:00"])
    expect(await rows(query)).toEqual(all);
  await expect(rows("&limit=many")).rejects.toThrow(/^The query is wrong: limit/);
  await expect(rows("&since=yesterday")).rejects.toThrow(/not a time/);
  await expect(bridge.agent("inbox-status?agentId=nobody")).rejects.toMatchObject({ status: 404 });
});

test("page errors reach subscribers alone: on the stream, else in the inbox", async () => {
  await Promise.all([
    register({ subEvents: ["page_error"] }),
    register({ sessionId: "live", subEvents: ["page_error"] }),
    register({ sessionId: "deaf" }),
  ]);
  const stream = await streamPeer(bridge, "test/live");
  const page = await pagePeer(bridge);
  const row = { type: "log", ts: 1, level: "error", text: "boom", count: 1, kind: "error" };
  page.send({ type: "timeline", entries: [row, row] });
  expect((await inbox({ wait: 60 })).messages).toMatchObject([{ kind: "page_error", pageId: page.pageId }]);
  await expect.poll(() => stream.events).toMatchObject([{ type: "page_event", event: "page_error" }]);
  expect((await inbox({}, { sessionId: "deaf" })).messages).toEqual([]);
});

test("pages and messages carry the protocol's fields for whose and from where they are", async () => {
  const [{ pageId }] = [await pagePeer(bridge), await pagePeer(bridge, { title: "Other" })];
  await bridge.call("aiti_hello", { pageId });
  const { sessions } = (await bridge.call("bridge_status")).json;
  expect(Object.fromEntries(sessions.map(({ title, mine }) => [title, mine]))).toEqual({ App: true, Other: false });
  const [{ payload }] = (await bridge.human("push", { text: "here", to: "test/main" })).messages;
  expect(payload).toMatchObject({ source: pageId, pageId, title: "App", sourceLabel: expect.any(String) });
});

test("one agent's use of a pick leaves it for the other", async () => {
  await bridge.human("picked", { candidates: ["[元素1]", "[element2]"].map((tag) => ({ tag, describe: "a button" })) });
  await bridge.agent("ai/event", { event: "aiti_consumed", agentKey: "a/1", payload: { tags: ["[element1]"] } });
  const tags = async (key) => (await bridge.agent(`picked?agentKey=${key}`)).candidates.map(({ tag }) => tag);
  expect([await tags("a/1"), await tags("b/1")]).toEqual([["[element2]"], ["[元素1]", "[element2]"]]);
});

test("a host that names no agent uses up the shared picks, and a wrong body withdraws none", async () => {
  await bridge.human("picked", { candidates: ["[元素1]", "[元素2]"].map((tag) => ({ tag, describe: "a button" })) });
  await expect(bridge.human("picked", {})).rejects.toMatchObject({ status: 400 });
  for (const payload of [null, "text", { tags: 5 }])
    expect(await bridge.agent("ai/event", { event: "other", payload })).toMatchObject({ ok: true, delivered: 0 });
  await bridge.agent("ai/event", { event: "aiti_consumed", payload: { tags: ["[元素1]"], pid: "qa417/host" } });
  expect((await bridge.agent(`picked?agentKey=${KEY}`)).candidates).toMatchObject([{ tag: "[元素2]" }]);
});

test("a stream tells of picks only on request", async () => {
  const [plain, asking] = [await streamPeer(bridge, KEY), await streamPeer(bridge, "test/host", "&picks=true")];
  await bridge.human("picked", { candidates: [{ tag: "[element1]", describe: "a button" }] });
  await expect.poll(() => asking.events).toMatchObject([{ type: "picked" }]);
  await push("hello");
  await expect.poll(() => plain.events).toMatchObject([{ type: "agent_push" }]);
});

test("a message names its page once, also one that the bridge does not know", async () => {
  const texts = ["a", "c\n[发自: qa417/host · Shop]"];
  for (const text of texts) await push(text, { payload: { pageId: "qa417/host" } });
  expect((await inbox()).messages.map(({ text }) => text)).toEqual(["a\n[发自: qa417/host]", ...texts.slice(1)]);
});

test("half an emoji does not cost a message", async () => {
  await push("\ud83d\ud83d cut \ude00 \\ud83d 😀");
  await bridge.fetch("push", bridge.humanToken, {}, { body: String.raw`{"text":"\ud83d\ude00\uD83D"}` });
  expect((await inbox()).messages.map(({ text }) => text)).toEqual(["\ufffd\ufffd cut \ufffd \\ud83d 😀", "😀\ufffd"]);
});

test("an agent that gives no session gets one", async () => {
  expect((await register({ sessionId: undefined })).agentKey).toMatch(/^test\/s_[0-9a-f]{6}$/);
});
