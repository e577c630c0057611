import { beforeAll, expect, test } from "vitest";
import { until } from "../../support/bridge.js";
import { startLine } from "../line.js";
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
      // Another of the backend's agents then has to carry a spawn that names none.
      delete config.agents.entries.macp;
    });
    const { port, auth } = gateway.config().gateway;
    world.line = await startLine(port);
    Object.assign(gateway.env, { OPENCLAW_GATEWAY_URL: world.line.url, OPENCLAW_GATEWAY_TOKEN: auth.token });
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

  test("a message whose receipt is lost runs once", async () => {
    const talk = await converse("receipt");
    const requests = play("without a receipt", { text: "Only once." });
    const cut = world.line.cut("without a receipt", "after");
    await talk.push("without a receipt");
    // Messages keep their order, so this one is sent when the first is settled.
    play("and then this", { text: "That too." });
    await talk.push("and then this");
    await eventually(talk.statuses).toEqual(["consumed", "consumed"]);
    expect(await talk.answers()).toEqual(["Hello.", "Only once.", "That too."]);
    expect([cut.sends > 0, requests.length]).toEqual([true, 1]);
  });

  test("a message in doubt that is then refused does not take the second path, and the cockpit is told", async () => {
    const talk = await converse("doubt");
    const setPolicy = (sendPolicy) => world.gateway.request("sessions.patch", { key: talk.sessionKey, sendPolicy });
    world.line.cut("perhaps taken", "before", () => setPolicy("deny"));
    await talk.push("perhaps taken");
    await eventually(() => talk.texts("agent_error")).toEqual([expect.stringContaining("did not confirm")]);
    await setPolicy("allow");
    const requests = play("anything else", { text: "No." });
    await talk.chat("anything else");
    expect(requests[0].prompt).not.toContain("perhaps taken");
    expect(await talk.statuses()).toEqual(["delivered"]);
  });
}
