import { beforeAll, expect, test } from "vitest";
import { until } from "../../support/bridge.js";
import { converse, eventually, PATIENCE, play, STARTUP, watchCockpit, world } from "../world.js";
import { configureMacp } from "./macp.js";
import { expectEveryTool } from "./tools.js";

export function restartedGateway() {
  const before = {};

  beforeAll(async () => {
    const { gateway, bridge, front } = world;
    before.idle = await converse("idle");
    before.busy = await converse("interrupted");
    before.begun = play("a long job", () => new Promise(() => {}));
    before.resumed = play("interrupted by a gateway restart", { text: "Resumed." });
    await before.busy.push("a long job");
    await until(() => before.begun.length, "the turn begins", PATIENCE);
    before.queued = play("queued behind it", { text: "My turn at last." });
    await before.busy.push("queued behind it");
    await before.busy.queued();

    await gateway.kill();
    before.missed = play("sent to a dead gateway", { text: "Alive again." });
    await before.idle.push("sent to a dead gateway");
    gateway.configure((config) => {
      config.tools = { profile: "coding" };
      const bridgeUrl = `${front}/aiti/t/${bridge.agentToken}`;
      config.plugins.entries["aiti-devtools"].config = { bridgeUrl, dataDir: "~/none", waitSeconds: 1, relay: "all" };
      config.plugins.entries.macp.config = configureMacp();
    });
    await gateway.start();
  }, STARTUP);

  test("conversations return by themselves, here through nginx, and take what they missed", async () => {
    await eventually(before.idle.answers).toEqual(["Alive again."]);
    expect(before.missed).toHaveLength(1);
  });

  test("the coding profile has every tool", async () => {
    await eventually(() => before.missed.length).toBe(1);
    await expectEveryTool(before.missed[0]);
  });

  test("the interrupted turn is reported, OpenClaw's resumption answers it, and the next message runs once", async () => {
    await eventually(before.busy.statuses).toEqual(["consumed", "consumed"]);
    expect(await before.busy.texts("agent_error")).toEqual([expect.stringContaining("restarted during")]);
    expect((await before.busy.answers()).sort()).toEqual(["My turn at last.", "Resumed."]);
    expect([before.begun, before.resumed, before.queued].map((seen) => seen.length)).toEqual([1, 1, 1]);
  });

  test("a question outlasts waitSeconds as pending, and the late answer starts a turn", async () => {
    const talk = await converse("patient");
    const requests = play("ask for a size", { tool: "aiti_user_input", args: { prompt: "Size?" } }, { text: "Later." });
    play("enormous", { text: "Large it is." });
    await talk.chat("ask for a size");
    const { id } = await (await watchCockpit()).question(talk.agentKey);
    expect(JSON.parse(requests[1].results[0])).toMatchObject({ status: "pending", questionId: id });
    await world.bridge.human("questions/reply", { id, reply: { status: "answered", value: { text: "enormous" } } });
    // The greeting is there because `relay` is now `all`.
    await eventually(talk.answers).toEqual(["Hello.", "Later.", "Large it is."]);
  });
}
