// Seeded runs of the bridge against simple models of it.

import { afterEach, beforeEach, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { humanPeer, seeded, streamPeer } from "../support/peers.js";

const SEEDS = [1, 2, 3];
const KEYS = ["one/main", "two/main"];

let bridge;
beforeEach(async () => {
  bridge = await startBridge();
});
afterEach(() => bridge.stop());

const stored = async (kind) =>
  (await bridge.human("history?limit=1000&after=0")).messages.filter((row) => row.kind === kind);

test.each(SEEDS)("inboxes, seed %i", async (seed) => {
  const random = seeded(seed);
  const [model, streams] = [[], new Map()];
  const ofAgent = (key, ...states) => model.filter((row) => row.key === key && states.includes(row.status));
  const ids = (rows) => rows.map(({ id }) => id);
  const move = (rows, status) => {
    for (const row of rows) row.status = status;
  };
  const inbox = async (agentKey, args) => (await bridge.call("aiti_inbox", args, { agentKey })).json;
  const some = () => model.filter(() => random.next() < 0.3);
  const consume = (key, rows) =>
    move(
      rows.filter((row) => row.key === key),
      "consumed",
    );
  const checkPull = (key, { messages }) => {
    expect(ids(messages)).toEqual(ids(ofAgent(key, "pending", "delivered")));
    move(ofAgent(key, "pending"), "delivered");
  };
  const push = async (key) => {
    const { messages } = await bridge.human("push", { text: `message ${model.length}`, to: key });
    model.push({ id: messages[0].id, key, status: "pending" });
  };
  const moves = {
    push,
    pushAgain: push,
    pull: async (key) => checkPull(key, await inbox(key)),
    async ack(key) {
      const rows = some();
      const result = await inbox(key, { ack: { ids: ids(rows) } });
      consume(key, rows);
      checkPull(key, result);
    },
    async answer(key) {
      const [rows, failed] = [random.pick([some(), undefined]), random.next() < 0.2];
      await bridge.agent("agent/answer", { agentKey: key, text: "done", replyTo: rows && ids(rows), failed });
      if (!failed) consume(key, rows ?? ofAgent(key, "delivered"));
    },
    async toggleStream(key) {
      const open = streams.get(key);
      if (!open) return streams.set(key, { peer: await streamPeer(bridge, key), due: [] });
      open.peer.close();
      streams.delete(key);
      const streaming = async () =>
        (await bridge.agent("agents")).agents.find((row) => row.agentKey === key).agentStream;
      await expect.poll(streaming).toBe(false);
    },
    async restart() {
      if (random.next() < 0.6) return;
      await bridge.restart();
      streams.clear();
    },
  };

  for (let step = 0; step < 120; step++) {
    const name = random.pick(Object.keys(moves));
    await moves[name](random.pick(KEYS));
    for (const [key, { peer, due }] of streams) {
      due.push(...ids(ofAgent(key, "pending")));
      move(ofAgent(key, "pending"), "delivered");
      await expect.poll(() => ids(peer.events), { message: `step ${step}: ${name}` }).toEqual(due);
    }
    const actual = async () =>
      (await stored("user_message")).map(({ id, agentKey, status }) => ({ id, key: agentKey, status }));
    await expect.poll(actual, { message: `step ${step}: ${name}` }).toEqual(model);
    for (const { agentKey, inboxPending } of (await bridge.agent("agents")).agents) {
      expect(inboxPending).toBe(ofAgent(agentKey, "pending", "delivered").length);
    }
  }
  expect(ofAgent(KEYS[0], "consumed").length).toBeGreaterThan(2);
});

test.each(SEEDS)("questions, seed %i", async (seed) => {
  const random = seeded(seed);
  const model = [];
  let human = await humanPeer(bridge);
  const call = (agentKey, args, maxWaitSeconds) => bridge.call("user_input", args, { agentKey, maxWaitSeconds });
  const card = (row) => human.open().find(({ id }) => id === row.id);
  const ask = async () => {
    const key = random.pick(KEYS);
    const { json } = await call(key, { prompt: `question ${model.length}` }, 0);
    model.push({ id: json.questionId, key });
  };
  const moves = {
    ask,
    async reply(row) {
      const reply = random.pick([
        { status: "answered", value: { text: row.id } },
        { status: "rejected", reason: row.id },
      ]);
      const { status } = await bridge.fetch("questions/reply", bridge.humanToken, { id: row.id, reply });
      expect(status).toBe(row.reply ? 409 : 200);
      if (row.reply) return;
      Object.assign(row, { reply, inbox: row.waiting ? "consumed" : "pending" });
      if (row.waiting) expect((await row.waiting).json).toMatchObject(reply);
      row.waiting = undefined;
    },
    async wait(row) {
      if (row.reply || row.waiting) return;
      row.waiting = call(row.key, { questionId: row.id }).catch(() => {});
      await expect.poll(() => card(row)?.awaited).toBe(true);
    },
    async resume(row) {
      const key = random.pick(KEYS);
      const { json, isError } = await call(key, { questionId: row.id }, 0);
      expect(isError).toBe(key !== row.key);
      if (isError) return;
      expect(json).toMatchObject(row.reply ?? { status: "pending" });
      if (row.reply) row.inbox = "consumed";
    },
    async restart() {
      if (random.next() < 0.6) return;
      await bridge.restart();
      human = await humanPeer(bridge);
      for (const row of model) row.waiting = undefined;
    },
  };

  await ask();
  for (let step = 0; step < 100; step++) {
    const name = random.pick(Object.keys(moves));
    await moves[name](random.pick(model.slice(-4)));
    const message = `step ${step}: ${name}`;
    const open = model.filter((row) => !row.reply).map((row) => [row.id, !!row.waiting]);
    await expect
      .poll(
        () =>
          human
            .open()
            .map(({ id, awaited }) => [id, awaited])
            .sort(),
        { message },
      )
      .toEqual(open.sort());
    const told = async () => (await stored("user_answer")).map((row) => [row.ref, row.agentKey, row.status]).sort();
    await expect.poll(told, { message }).toEqual(
      model
        .filter((row) => row.reply)
        .map((row) => [row.id, row.key, row.inbox])
        .sort(),
    );
  }
  expect(model.filter((row) => row.reply).length).toBeGreaterThan(5);
});

test.each(SEEDS)("placeholders, seed %i", async (seed) => {
  const random = seeded(seed);
  const tag = (number) => `[${random.pick(["answer", "回答"])}${number}]`;
  const plain = () =>
    random.pick([" and ", "$1", "$&", "\\", "😀", "\n", "[answer]", "[[", " ]", "[element1]", "价格"]);
  for (let round = 0; round < 100; round++) {
    const known = [1, 2, 11].filter(() => random.next() < 0.7);
    // An answer may itself hold a tag, which stays text.
    const answers = new Map(known.map((number) => [number, plain() + tag(random.pick([1, 2]))]));
    let [text, expected] = ["", ""];
    for (let piece = random.below(12); piece >= 0; piece--) {
      const number = random.pick([undefined, 1, 2, 11]);
      const typed = number ? tag(number) : plain();
      text += typed;
      expected += answers.get(number) ?? typed;
    }
    const attachments = [...answers].map(([number, answer]) => ({ tag: tag(number), content: { answer } }));
    expect((await bridge.human("expand", { text, attachments })).text).toBe(expected);
  }
});
