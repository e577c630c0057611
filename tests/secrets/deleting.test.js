import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, startBridge, until } from "../support/bridge.js";
import { cockpitPeer, streamPeer } from "../support/peers.js";
import { historyOf, onDisk } from "./disk.js";

let bridge;
const remove = (...args) => aiti(["history", "--delete", ...args], { env: bridge.env });
const push = (text, more) => bridge.human("push", { text, to: "bot/one", ...more });
const texts = async () => (await historyOf(bridge)).map(({ text }) => text);
const ask = async (prompt) => (await bridge.call("user_input", { prompt }, { maxWaitSeconds: 0 })).json.questionId;
const answer = (id, text) => bridge.human("questions/reply", { id, reply: { status: "answered", value: { text } } });

beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

test("by text: it goes from messages, payloads, tool calls and answers, and from the file", async () => {
  const secret = 'Été "plum"';
  for (let index = 0; index < 20; index++) await push(`kept ${index} ${"x".repeat(300)}`);
  await push(`${"y".repeat(9000)} ${secret}`);
  await push("in the payload", { payload: { note: [secret] } });
  await bridge.call("page_snapshot", { query: secret, wrong: 1 });
  await answer(await ask("Which fruit?"), secret);
  await bridge.call("aiti_inbox", {}, { agentKey: "bot/one" });
  await historyOf(bridge);

  expect((await remove("--dry-run", 'ÉTÉ "PLUM"')).stdout).toMatch(
    /^Would delete 3 messages, 1 tool call and 1 closed/,
  );
  expect(onDisk(bridge, "plum")).toEqual(["plum"]);
  expect(await remove("ÉTÉ", '"PLUM"')).toMatchObject({
    code: 0,
    stdout: "Deleted 3 messages, 1 tool call and 1 closed question.\nNo agent had handled 3 of the messages.\n",
  });
  expect(onDisk(bridge, "plum", "yyyy", "in the payload", "kept 19")).toEqual(["kept 19"]);
  expect((await bridge.human("messages?agentKey=bot/one")).total).toBe(20);
  expect((await bridge.human("inbox-status?agentKey=bot/one")).queueSize).toBe(20);
});

test("an open question stays, and the command fails while it holds the text", async () => {
  const id = await ask("Is it damson?");
  expect(await remove("damson")).toMatchObject({ code: 1, stdout: expect.stringContaining("Not deleted: 1 open") });
  await answer(id, "yes");
  expect((await remove("damson")).code).toBe(0);
  expect(onDisk(bridge, "damson")).toEqual([]);
});

test.each([
  [[], /Say what to delete/],
  [[" "], /blank/],
  [["--all", "kept"], /cannot be used with/],
  [["--older-than", "30"], /like 30d/],
  [["--older-than=-1d"], /like 30d/],
  [["--older-than", "6m"], /mo for months/],
  [["--before", "soon"], /not a time/],
  [["kept", "--limit", "1"], /cannot be used with/],
])("%j deletes nothing, and says why", async (args, message) => {
  const before = await texts();
  const { code, stderr } = await remove(...args);
  expect([code > 0, stderr, await texts()]).toEqual([true, expect.stringMatching(message), before]);
});

test("by age and by agent", async () => {
  const before = await texts();
  expect((await remove("--older-than", "30d")).stdout).toMatch(/^Deleted 0 messages, 0 tool calls/);
  expect(await texts()).toEqual(before);
  const last = Date.parse((await historyOf(bridge)).at(-1).at);
  await until(() => Date.now() > last + 1);
  await push("recent");
  await push("another's", { to: "other/two" });
  await remove("--before", new Date(last + 1).toISOString());
  expect(await texts()).toEqual(["recent", "another's"]);
  await remove("--agent", "other");
  expect(onDisk(bridge, "kept", "Which fruit", "another's", "recent")).toEqual(["recent"]);
});

test("everything: the cockpit is told, and an agent that was listening gets the next message", async () => {
  const [cockpit, stream] = await Promise.all([cockpitPeer(bridge), streamPeer(bridge, "bot/one")]);
  await push("the last");
  await until(() => stream.events.some(({ text }) => text === "the last"));
  const { seq } = (await historyOf(bridge)).at(-1);
  expect(JSON.parse((await remove("--all", "--json")).stdout)).toMatchObject({ messages: 2 });
  await cockpit.take("historyDeleted");
  expect([await texts(), onDisk(bridge, "recent", "the last")]).toEqual([[], []]);

  await push("afresh");
  await expect.poll(() => stream.events.at(-1).text).toBe("afresh");
  expect((await historyOf(bridge))[0].seq).toBeGreaterThan(seq);
  stream.close();
});
