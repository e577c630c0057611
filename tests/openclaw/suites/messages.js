import { expect, onTestFinished, test } from "vitest";
import { agentKeyOf } from "../../../integrations/openclaw/identity.ts";
import { attached, GREEN, pixelsOf, png, RED } from "../../images/pictures.js";
import { converse, eventually, held, play, watchCockpit, world } from "../world.js";

const count = (text, part) => text.split(part).length - 1;

export function messages() {
  test("a message's images reach the model as image parts, also from behind a running turn", async () => {
    const talk = await converse("images");
    const slow = held({ text: "Seen one." });
    const requests = [play("the first mock-up", slow), play("the second mock-up", { text: "Seen two." })];
    const push = async (text, colour) =>
      world.bridge.human("push", {
        to: talk.agentKey,
        text,
        attachments: [await attached(world.bridge, 1, png(40, 30, colour))],
      });
    await push("the first mock-up", RED);
    await eventually(() => slow.reached).toBe(true);
    await push("the second mock-up", GREEN);
    await talk.queued();
    slow.release();
    await eventually(talk.answers).toEqual(["Seen one.", "Seen two."]);
    const lastColour = ([{ body }]) => {
      const { image_url } = body.messages.flatMap(({ content }) => content ?? []).findLast((part) => part.image_url);
      return pixelsOf({ data: image_url.url.split(",")[1] }).at(0.5, 0.5);
    };
    expect(requests.map(lastColour)).toEqual([RED, GREEN]);
  });

  test("a cockpit message with a picked element reaches the model once, expanded, and the reply streams", async () => {
    const { cockpit, app } = world;
    const talk = await converse("pick");
    const requests = play("is too high", { text: "It adds the discount." });
    const { frames } = await watchCockpit();
    await cockpit.bringToFront();
    await cockpit.getByRole("radio", { name: "OpenClaw · pick" }).check();
    await cockpit.getByRole("button", { name: "Pick element" }).click();
    const draft = cockpit.getByRole("textbox", { name: "Message" });
    await app.page.bringToFront();
    // A click before the picker is armed does nothing to a heading.
    const { x, y, height } = await app.page.getByRole("heading", { name: "Your basket" }).boundingBox();
    await eventually(async () => {
      await app.page.mouse.click(x + 5, y + height / 2);
      return draft.inputValue();
    }).toContain("[element1]");
    await cockpit.bringToFront();
    await draft.fill("[element1] is too high");
    await cockpit.getByRole("button", { name: "Send", exact: true }).click();

    await eventually(talk.answers).toEqual(["It adds the discount."]);
    await cockpit.getByText("It adds the discount.").waitFor();
    expect(requests).toHaveLength(1);
    expect(count(requests[0].prompt, '<h1> "Your basket"')).toBe(1);
    expect(requests[0].prompt).not.toContain("[element1]");
    expect(await talk.statuses()).toEqual(["consumed"]);
    const drafted = () => frames.find((frame) => frame.type === "draft" && frame.agentKey === talk.agentKey)?.text;
    await eventually(drafted).toMatch(/^It/);
  });

  test("a message sent during a turn gets its own turn, and each answer consumes its own message", async () => {
    const talk = await converse("busy");
    const [first, second] = [held({ text: "One." }), held({ text: "Two." })];
    const requests = [play("first order", first), play("second order", second)];
    await talk.push("first order");
    await eventually(() => first.reached).toBe(true);
    await talk.push("second order");
    await eventually(talk.statuses).toEqual(["delivered", "delivered"]);
    first.release();
    await eventually(talk.statuses).toEqual(["consumed", "delivered"]);
    second.release();
    await eventually(talk.statuses).toEqual(["consumed", "consumed"]);
    expect(await talk.answers()).toEqual(["One.", "Two."]);
    expect(requests.map((seen) => seen.length)).toEqual([1, 1]);
  });

  test("aiti_inbox does not show a message that has its own turn coming", async () => {
    const talk = await converse("inbox");
    const look = held({ tool: "aiti_inbox" });
    const looking = play("check your inbox", look, { text: "Checked." });
    const later = play("one more thing", { text: "Noted." });
    await talk.push("check your inbox");
    await eventually(() => look.reached).toBe(true);
    await talk.push("one more thing");
    look.release();
    await eventually(talk.answers).toEqual(["Checked.", "Noted."]);
    expect(JSON.parse(looking[1].results[0]).messages).toMatchObject([
      { text: expect.stringContaining("check your inbox") },
    ]);
    expect(later).toHaveLength(1);
  });

  test("a stop that empties OpenClaw's queue is reported for each message, and the next one runs", async () => {
    const talk = await converse("stopped");
    const endless = held({ text: "Too late." });
    play("endless order", endless);
    const dropped = play("dropped order");
    await talk.push("endless order");
    await eventually(() => endless.reached).toBe(true);
    await talk.push("dropped order");
    await talk.queued();
    await world.gateway.request("chat.abort", { sessionKey: talk.sessionKey });
    await eventually(async () => (await talk.texts("agent_error")).sort()).toEqual([
      "OpenClaw ended this message without a turn.",
      "The turn was stopped in OpenClaw.",
    ]);
    play("fresh order", { text: "Gladly." });
    await talk.push("fresh order");
    await eventually(talk.statuses).toEqual(["delivered", "delivered", "consumed"]);
    expect(dropped).toEqual([]);
  });

  test("commands in a message stay text, and a NUL does not keep it out", async () => {
    const talk = await converse("slash");
    const text = "/reset the form, then /status and /think high";
    const requests = play("the form", { text: "Which form?" });
    await talk.push(`${text}\0`);
    await eventually(talk.answers).toEqual(["Which form?"]);
    expect(requests[0].prompt).toContain(text);
    expect(JSON.stringify(requests[0].body.messages)).toContain("Good morning");
  });

  test("when the gateway refuses to start a turn, the message goes with the next one, once", async () => {
    const { gateway } = world;
    const talk = await converse("fallback");
    const requests = play("by the second path", { text: "Got it late." });
    await gateway.request("sessions.patch", { key: talk.sessionKey, sendPolicy: "deny" });
    await talk.push("by the second path");
    await eventually(() => talk.texts("agent_summary")).toEqual([expect.stringContaining("next turn")]);
    await gateway.request("sessions.patch", { key: talk.sessionKey, sendPolicy: "allow" });

    // The bridge replays the open message, and now the first path would work.
    await world.bridge.restart();
    await eventually(talk.statuses).toEqual(["delivered"]);
    play("a later message", () => ({ text: "Never mind." }));
    await eventually(async () => (await world.bridge.agent("agents")).agents).toContainEqual(
      expect.objectContaining({ agentKey: talk.agentKey, online: true }),
    );
    await talk.chat("Anything new?");
    await eventually(talk.answers).toEqual(["Got it late."]);
    expect(await talk.statuses()).toEqual(["consumed"]);

    await talk.push("a later message");
    await eventually(talk.answers).toEqual(["Got it late.", "Never mind."]);
    expect(requests).toHaveLength(1);
    expect(count(requests[0].prompt, "by the second path")).toBe(1);
    expect(requests[0].prompt).toContain("Anything new?");
  });

  test("a failed turn shows as failed, and does not consume the message", async () => {
    const talk = await converse("failure");
    play("doomed order", { status: 400 });
    await talk.push("doomed order");
    await eventually(() => talk.texts("agent_error")).toEqual([expect.stringContaining("The turn failed")]);
    play("happier order", { text: "Fine." });
    await talk.push("happier order");
    await eventually(talk.statuses).toEqual(["delivered", "consumed"]);
    expect(await talk.answers()).toEqual(["Fine."]);
  });

  // A message's context has the page's errors too. Without it, an error in a prompt came by the subscription.
  const NO_CONTEXT = { context: false };

  test("a page error starts no turn, and waits for one", async () => {
    const talk = await converse("errors");
    play("watch the page", { tool: "aiti_hello", args: { subEvents: ["page_error"] } }, { text: "Watching." });
    await talk.chat("watch the page");
    const unasked = play("kettle exploded");
    const asked = play("any news", { text: "Some." });
    const { frames } = await watchCockpit();
    await world.app.page.evaluate(() => reportError(new Error("kettle exploded")));
    await eventually(() => JSON.stringify(frames)).toContain("kettle exploded");
    await talk.push("any news", NO_CONTEXT);
    await eventually(talk.answers).toEqual(["Watching.", "Some."]);
    // The stream may put the error after that message, but not after another.
    await talk.push("any news", NO_CONTEXT);
    await eventually(talk.answers).toHaveLength(3);
    expect(asked.filter(({ prompt }) => prompt.includes("kettle exploded"))).toHaveLength(1);
    expect(unasked).toEqual([]);
  });

  test("a page error that waited in the inbox goes with one prompt, and not again when it is replayed", async () => {
    const { bridge, app } = world;
    const agentKey = agentKeyOf("agent:main:latecomer");
    await bridge.agent("agent/tools/call", { agentKey, tool: "aiti_hello", args: { subEvents: ["page_error"] } });
    await app.page.evaluate(() => reportError(new Error("boiler burst")));
    const stored = async () => (await bridge.agent(`inbox-status?agentId=${agentKey}`)).messages;
    await eventually(stored).toMatchObject([{ kind: "page_error", status: "pending" }]);

    const talk = await converse("latecomer");
    await talk.push("first look", NO_CONTEXT);
    await eventually(talk.answers).toHaveLength(1);
    await bridge.restart();
    await talk.push("second look", NO_CONTEXT);
    await eventually(talk.answers).toHaveLength(2);
    const told = world.model.requests.filter(({ prompt, tools }) => tools.length && prompt.includes("boiler burst"));
    expect(told.map(({ prompt }) => /Good morning|first look/.test(prompt))).toEqual([true]);
  });

  test("tags typed in OpenClaw's chat are expanded for the turn and in its history, then used up", async () => {
    const { bridge, gateway } = world;
    const talk = await converse("tags");
    const candidates = [
      { tag: "[element1]", describe: "<button> costs $& more than [element2]", context: "POST /cart → 422" },
      { tag: "[element2]", describe: "<input> never mentioned" },
    ];
    await bridge.human("picked", { to: talk.agentKey, candidates });
    // A round trip on the same stream, so that the plugin has heard of them.
    await talk.push("ping");
    await eventually(talk.answers).toHaveLength(1);

    const requests = play("look at", { text: "Seen." });
    await talk.chat("look at [元素1] and [element9]");
    expect(requests[0].prompt).toContain("<button> costs $& more");
    expect(requests[0].prompt).toContain("POST /cart → 422");
    expect(JSON.stringify(requests[0].body)).not.toContain("never mentioned");
    expect(JSON.stringify(await gateway.history(talk.sessionKey))).toContain(
      "look at <button> costs $& more than [element2] and [element9]\\nPOST /cart → 422",
    );
    await eventually(() => bridge.agent(`picked?agentKey=${talk.agentKey}`)).toMatchObject({
      candidates: [candidates[1]],
    });
  });

  test("tags are expanded in a conversation that was not online, new or old", async () => {
    const { bridge, gateway } = world;
    await gateway.request("sessions.create", { key: "agent:main:dormant" });
    const witness = await converse("witness");
    onTestFinished(() => bridge.human("picked", { candidates: [] }));
    await bridge.human("picked", { candidates: [{ tag: "[element7]", describe: "<a> to the till" }] });
    // Another conversation's turn shows that the plugin has heard of it.
    await eventually(async () => {
      await witness.chat("Do you know [element7]?");
      return JSON.stringify(await gateway.history(witness.sessionKey));
    }).toContain("know <a> to the till?");

    for (const name of ["dormant", "newborn"]) {
      const requests = play(`${name} sees`, { text: "Seen." });
      await gateway.chat(`agent:main:${name}`, `${name} sees [element7]`);
      expect(count(requests[0].prompt, "<a> to the till")).toBe(1);
      expect(JSON.stringify(await gateway.history(`agent:main:${name}`))).toContain(`${name} sees <a> to the till`);
    }
    await gateway.chat("agent:main:newborn", "Once more: [element7]");
    expect(JSON.stringify(await gateway.history("agent:main:newborn"))).toContain("Once more: [element7]");
  });
}
