// AITI_KILLS sets how often the bridge is killed.

import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startBridge, until } from "../support/bridge.js";
import { signIn, useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { humanPeer, seeded } from "../support/peers.js";

const KILLS = Number(process.env.AITI_KILLS ?? 20);
const stage = useStage();

/** A client's part of the promise: it repeats a request whose response was lost. */
async function insist(request) {
  const lost = (error) => (error.status ? Promise.reject(error) : undefined);
  return until(() => request().catch(lost), "the bridge answers");
}

async function wholeHistory(bridge) {
  const all = [];
  for (let more = true; more; ) {
    const page = await bridge.human(`history?limit=1000&after=${all.at(-1)?.seq ?? 0}`);
    all.push(...page.messages);
    more = page.more;
  }
  return all;
}

test(`${KILLS} kills under traffic lose nothing and double nothing`, { timeout: 60_000 + KILLS * 5000 }, async () => {
  const bridge = await startBridge();
  onTestFinished(bridge.stop);
  const call = (tool, args, extra) => insist(() => bridge.call(tool, args, extra));
  const [pushed, answered, replied, left] = [[], [], [], []];
  const asker = { agentId: "asker", maxWaitSeconds: 0 };
  let running = true;

  async function consume() {
    const { messages, queueSize } = (await call("aiti_inbox", {})).json;
    for (const [index, { id, text }] of messages.entries()) {
      const reply = `re ${text}`;
      if (index % 2) await call("aiti_inbox", { ack: { ids: [id], summary: reply } });
      else await insist(() => bridge.agent("agent/answer", { agentKey: "test/main", id, text: reply, replyTo: [id] }));
      answered.push(reply);
    }
    return queueSize;
  }
  async function push(count) {
    const text = `message ${count}`;
    await insist(() => bridge.human("push", { id: text, text, to: "test/main" }));
    pushed.push(text);
  }
  async function ask(count) {
    if (count % 5 === 0 && left.length < 30) {
      left.push((await call("user_confirm", { prompt: `left ${count}` }, asker)).json.questionId);
    }
    const id = (await call("user_input", { prompt: `question ${count}` }, asker)).json.questionId;
    const reply = { status: "answered", value: { text: `reply ${count}` } };
    // 409 means that the lost request had arrived.
    const closed = (error) => (error.status === 409 ? true : Promise.reject(error));
    await insist(() => bridge.human("questions/reply", { id, reply }).catch(closed));
    replied.push(reply.value.text);
  }
  const traffic = Promise.all(
    [push, consume, ask].map(async (step) => {
      for (let count = 0; running; count++) await step(count);
    }),
  );

  const random = seeded(1);
  for (let kill = 0; kill < KILLS; kill++) {
    const before = pushed.length;
    await Promise.race([traffic, until(() => pushed.length > before)]);
    // The random moment of the kill, not a wait.
    await delay(random.below(120));
    await bridge.restart();
  }
  running = false;
  await traffic;
  await until(async () => (await consume()) === 0);

  const history = await wholeHistory(bridge);
  const rows = (pattern) => history.filter(({ kind }) => pattern.test(kind));
  expect(rows(/user_message/).map(({ text, status }) => [text, status])).toEqual(
    pushed.map((text) => [text, "consumed"]),
  );
  expect(answered.toSorted()).toEqual(pushed.map((text) => `re ${text}`).sort());
  expect(rows(/agent_answer|agent_summary/).map(({ text }) => text)).toEqual(answered);
  expect(rows(/user_answer/).map(({ payload }) => payload.value.text)).toEqual(replied);
  const human = await humanPeer(bridge);
  await expect
    .poll(() =>
      human
        .open()
        .map(({ id }) => id)
        .sort(),
    )
    .toEqual(left.sort());
});

test("a page, a cockpit and aiti mcp come back by themselves, and a lost action is unknown and not repeated", async () => {
  const { bridge } = stage;
  const cockpit = await signIn(stage.context, bridge);
  const { page, pageId } = await stage.open(`<button onclick="window.clicks = (window.clicks ?? 0) + 1">Pay</button>`);
  const agent = await connectMcp(bridge);
  onTestFinished(agent.close);
  const { questionId } = (await bridge.call("user_confirm", { prompt: "Still there?" }, { maxWaitSeconds: 0 })).json;
  const steps = [
    { do: "click", text: "Pay" },
    { do: "wait", text: "Never shown", timeout: 100_000 },
  ];
  const lost = agent.call("page_act", { pageId, steps });
  await page.waitForFunction("window.clicks === 1");

  await bridge.restart();
  expect(await lost).toMatchObject({ isError: true, text: expect.stringMatching(/result is unknown/) });
  await expect.poll(async () => (await bridge.agent("sessions")).map((row) => row.pageId)).toEqual([pageId]);
  await expect.poll(async () => (await bridge.agent("agents")).agents.some((row) => row.online)).toBe(true);
  const clicks = await agent.call("page_exec", {
    cmd: "Runtime.evaluate",
    args: { expression: "'clicks: ' + clicks" },
  });
  expect(clicks.text).toContain("clicks: 1");

  await bridge.agent("agent/answer", { agentKey: "test/main", text: "Back again." });
  await cockpit.bringToFront();
  await cockpit.getByText("Back again.").waitFor();
  await cockpit.getByRole("button", { name: "Approve" }).click();
  expect((await bridge.call("user_confirm", { questionId })).json.value).toMatchObject({ approved: true });
});
