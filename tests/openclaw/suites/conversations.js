import { expect, test } from "vitest";
import { converse, eventually, held, onlineAgents, play, world } from "../world.js";

const listed = async () => (await world.bridge.agent("agents")).agents.map(({ name }) => name);

export function conversations() {
  test("two conversations at once do not cross, and a private turn is not relayed", async () => {
    const [left, right] = [await converse("left"), await converse("right")];
    const slow = held({ text: "Left's answer." });
    const toLeft = play("for the left", slow);
    const toRight = play("for the right", { text: "Right's answer." });
    play("my diary", { text: "A private reply." });
    await left.push("for the left");
    await eventually(() => slow.reached).toBe(true);
    await right.chat("Here is my diary");
    await right.push("for the right");
    await eventually(right.answers).toEqual(["Right's answer."]);
    expect(await left.statuses()).toEqual(["delivered"]);
    slow.release();
    await eventually(left.answers).toEqual(["Left's answer."]);
    expect(JSON.stringify(toLeft)).not.toContain("for the right");
    expect(JSON.stringify(toRight)).not.toContain("for the left");
    expect((await world.bridge.human("history?q=private")).messages).toEqual([]);
  });

  test("only the latest eight are listed, and an older one returns with its inbox", async () => {
    const old = await converse("old");
    for (let number = 1; number <= 8; number++) await converse(`new-${number}`);
    const newer = Array.from({ length: 8 }, (_, index) => `OpenClaw · new-${index + 1}`);
    await eventually(async () => (await listed()).sort()).toEqual(newer);

    play("while you were away", { text: "I am back." });
    await old.push("while you were away");
    await old.chat("Are you there?");
    await eventually(old.answers).toEqual(["I am back."]);
    await eventually(listed).not.toContain("OpenClaw · new-1");
  });

  test("a group stays offline, and a deleted conversation leaves", async () => {
    await world.gateway.chat("agent:main:discord:group:42", "Hello all");
    const talk = await converse("deleted");
    expect((await onlineAgents()).filter(({ name }) => name.includes("group"))).toEqual([]);
    await world.gateway.request("sessions.delete", { key: talk.sessionKey });
    await eventually(listed).not.toContain("OpenClaw · deleted");
  });
}
