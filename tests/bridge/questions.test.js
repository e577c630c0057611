import { afterEach, beforeEach, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { humanPeer, pagePeer } from "../support/peers.js";

let bridge;
let human;
beforeEach(async () => {
  bridge = await startBridge();
  human = await humanPeer(bridge);
});
afterEach(() => bridge.stop());

const AT_ONCE = { maxWaitSeconds: 0 };
const inbox = async (args) => (await bridge.call("aiti_inbox", args)).json.messages;
const choices = ["red", "green", "blue"];

test.each([
  ["user_confirm", {}, { approved: false, comment: "no" }, { approved: false, comment: "no" }],
  ["user_choose", { choices }, { index: 1 }, { index: 1, label: "green" }],
  ["user_choose", { choices, multiple: true }, { indexes: [0, 2] }, { indexes: [0, 2], labels: ["red", "blue"] }],
  ["user_choose", { choices }, { custom: "teal" }, { index: -1, label: "teal", custom: true }],
  ["user_input", { defaultValue: "x" }, { text: "hello" }, { text: "hello" }],
  ["user_presence", {}, { present: true }, { present: true }],
])("%s %j is answered in one shape, and not told twice", async (tool, args, answer, value) => {
  const asked = bridge.call(tool, { prompt: "Well?", ...args });
  const card = await human.card();
  await expect(human.reply(card, { index: 9 })).rejects.toMatchObject({ status: 400 });
  await human.reply(card, answer);
  expect((await asked).json).toEqual({ status: "answered", value, tookMs: expect.any(Number) });
  await expect(human.reply(card, answer)).rejects.toMatchObject({ status: 409 });
  expect(await inbox()).toEqual([]);
});

test("a pending question survives a restart, is not asked twice, and resumes for its own agent alone", async () => {
  const { status, questionId } = (await bridge.call("user_confirm", { prompt: "Sure?" }, AT_ONCE)).json;
  expect(status).toBe("pending");
  await bridge.restart();
  human = await humanPeer(bridge);
  expect(await human.card()).toMatchObject({ id: questionId, awaited: false, clock: { state: "unlimited" } });
  expect((await bridge.call("user_confirm", { prompt: "Sure?" }, AT_ONCE)).json.questionId).toBe(questionId);
  expect((await bridge.call("user_confirm", { questionId }, { agentId: "other" })).isError).toBe(true);
  const resumed = bridge.call("user_confirm", { questionId });
  await human.reply(await human.card(), { status: "rejected", reason: "later" });
  expect(await resumed).toMatchObject({ isError: false, json: { status: "rejected", reason: "later" } });
});

test("an answer that nobody waited for goes to the inbox once, and resuming consumes it", async () => {
  const { questionId } = (await bridge.call("user_input", { prompt: "Name?", async: true })).json;
  await human.reply(await human.card(), { text: "Ada" });
  expect(await inbox({ wait: 60 })).toMatchObject([
    { kind: "user_answer", payload: { questionId, value: { text: "Ada" } } },
  ]);
  await bridge.restart();
  expect(await inbox()).toHaveLength(1);
  expect((await bridge.call("user_input", { questionId })).json.value).toEqual({ text: "Ada" });
  expect(await inbox()).toEqual([]);
});

test("a lost client frees its wait and leaves the card; a cancel withdraws the card", async () => {
  const abort = new AbortController();
  const lost = bridge.call("user_confirm", { prompt: "One?" }, {}, { signal: abort.signal }).catch(() => {});
  await human.card((card) => card.awaited);
  abort.abort();
  await lost;
  await human.card((card) => !card.awaited);

  const asked = bridge.call("user_confirm", { prompt: "Two?" }, { cancelId: "c1" });
  await human.card((card) => card.prompt === "Two?");
  await expect.poll(() => bridge.agent("cancel", { cancelId: "c1" })).toEqual({ ok: true, cancelled: true });
  expect(await asked).toMatchObject({ isError: true, json: { status: "cancelled" } });
  await expect.poll(() => human.open().map(({ prompt }) => prompt)).toEqual(["One?"]);
  expect(await bridge.agent("cancel", { cancelId: "c1" })).toMatchObject({ ok: false, cancelled: false });
});

test("a timeout is an error and never approval; a paused clock does not run", async () => {
  const { questionId } = (await bridge.call("user_confirm", { prompt: "Paused?", timeout: 5000 }, AT_ONCE)).json;
  await bridge.human("questions/pause", { id: questionId, paused: true });
  const late = await bridge.call("user_confirm", { prompt: "Running?", timeout: 1 });
  expect(late).toMatchObject({ isError: true, json: { status: "timeout", timeoutMs: 5000, pausedMs: 0 } });
  await expect.poll(() => human.open()).toMatchObject([{ id: questionId, clock: { state: "paused" } }]);
});

test("a foreign origin is admitted once, is read-only, and a granted call runs once", async () => {
  const origin = "https://staging.example";
  const ran = [];
  const page = await pagePeer(bridge, { origin, answer: ({ op }) => ran.push(op) && "done" });
  await page.take("unadmitted");
  expect(await bridge.agent("sessions")).toEqual([]);
  await human.reply(await human.card((card) => card.origin === origin), { approved: true });
  await page.take("welcome");
  expect((await bridge.call("page_snapshot")).isError).toBe(false);

  const act = () => bridge.call("page_act", { steps: [{ do: "click", ref: "e1" }] }, AT_ONCE);
  const refused = (await act()).json.questionId;
  await human.reply(await human.card(), { status: "rejected" });
  expect(await bridge.call("page_act", { questionId: refused })).toMatchObject({
    isError: true,
    json: { status: "rejected" },
  });
  const { questionId } = (await act()).json;
  await human.reply(await human.card(), { approved: true, always: true });
  expect(ran).toEqual(["snapshot"]);
  expect((await bridge.call("page_act", { questionId })).text).toMatch(/done$/);
  expect((await bridge.call("page_act", { questionId })).text).toMatch(/has run already/);
  expect(ran).toEqual(["snapshot", "act"]);

  await bridge.human("sites/revoke", { origin, capability: "control" });
  expect((await bridge.call("page_exec", { cmd: "Page.getMeta" }, AT_ONCE)).json.status).toBe("pending");
  await bridge.human("sites/revoke", { origin, capability: "connect" });
  await page.closed;
});

test("on loopback, clearing storage asks each time until it is always allowed", async () => {
  await pagePeer(bridge, { answer: () => true });
  for (const always of [false, true]) {
    const cleared = bridge.call("page_exec", { cmd: "Storage.localStorageClear" });
    await human.reply(await human.card((card) => card.card.capability === "storage"), { approved: true, always });
    expect((await cleared).json.result).toBe(true);
  }
  expect((await bridge.call("page_exec", { cmd: "Storage.localStorageClear" }, AT_ONCE)).json.result).toBe(true);
});

test("notices that nobody dismissed never block a question, and reach no inbox", async () => {
  for (let index = 0; index < 55; index++)
    expect((await bridge.call("user_notify", { body: `n${index}` })).json.status).toBe("sent");
  expect((await bridge.call("user_confirm", { prompt: "Still?" }, AT_ONCE)).json.status).toBe("pending");
  await human.reply(await human.card((card) => card.prompt === "n54"), {});
  expect(await inbox()).toEqual([]);
});

test("the same words with another timeout, or no way to reject, are another question", async () => {
  const ask = async (more) =>
    (await bridge.call("user_confirm", { prompt: "Sure?", ...more }, AT_ONCE)).json.questionId;
  expect(new Set([await ask(), await ask({ timeout: 600_000 }), await ask({ rejectable: false })]).size).toBe(3);
});

test("numbers, booleans and lists may come as text, and text stays text", async () => {
  await bridge.call("user_choose", {
    prompt: "1",
    choices: '["2","true"]',
    multiple: "true",
    timeout: "600000",
    async: "true",
  });
  expect(await human.card()).toMatchObject({
    prompt: "1",
    card: { choices: ["2", "true"], multiple: true },
    timeoutMs: 600_000,
  });
});
