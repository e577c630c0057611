import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { converse, eventually, held, play, watchCockpit, world } from "../world.js";

export function crashes() {
  test("while it is down, OpenClaw chats, tools say how to start it, and an answer waits", async () => {
    const { bridge } = world;
    const talk = await converse("outage");
    const slow = held({ text: "Written in the dark." });
    const orders = play("take your time", slow);
    await talk.push("take your time");
    await eventually(() => slow.reached).toBe(true);
    await bridge.kill();
    onTestFinished(() => bridge.child.signalCode && bridge.restart());
    slow.release();

    const requests = play("try a tool", { tool: "aiti_bridge_status" });
    expect(await world.gateway.chat("agent:main:dark", "try a tool on [element1]")).toMatchObject({ status: "ok" });
    expect(requests[1].results[0]).toContain("aiti serve");

    await bridge.restart();
    await eventually(talk.answers).toEqual(["Written in the dark."]);
    await talk.push("And now?");
    await eventually(talk.statuses).toEqual(["consumed", "consumed"]);
    expect(orders).toHaveLength(1);
  });

  test("an open question comes back, and its answer starts a turn", async () => {
    const { bridge } = world;
    const talk = await converse("question");
    const requests = play("ask for a colour", { tool: "aiti_user_input", args: { prompt: "Which colour?" } });
    const late = play("vermilion", { text: "Red it is." });
    const cockpit = await watchCockpit();
    const turn = talk.chat("ask for a colour");
    const { id } = await cockpit.question(talk.agentKey);
    await bridge.restart();
    await turn;
    expect(requests[1].results[0]).toContain("Do not repeat a question");
    await bridge.human("questions/reply", { id, reply: { status: "answered", value: { text: "vermilion" } } });
    await eventually(talk.answers).toEqual(["Done with 1 calls.", "Red it is."]);
    expect(late).toHaveLength(1);
  });

  test("under traffic, each message reaches the model once and is answered once", async () => {
    const talk = await converse("traffic");
    const numbers = Array.from({ length: 12 }, (_, index) => index + 10);
    const requests = numbers.map((number) => play(`parcel ${number}`, { text: `Receipt ${number}` }));
    for (const number of numbers) {
      await talk.push(`parcel ${number}`);
      if (number % 2) continue;
      // Not a wait for anything: it spreads the kills over sending, running and answering.
      await delay(Math.random() * 1200);
      await world.bridge.restart();
    }
    await eventually(talk.statuses).toEqual(numbers.map(() => "consumed"));
    expect((await talk.answers()).sort()).toEqual(numbers.map((number) => `Receipt ${number}`));
    expect(requests.map((seen) => seen.length)).toEqual(numbers.map(() => 1));
  });
}
