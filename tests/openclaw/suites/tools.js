import { expect, test } from "vitest";
import { converse, eventually, play, watchCockpit, world } from "../world.js";

export async function expectEveryTool(request) {
  const { tools } = await world.bridge.agent("tools");
  const offered = request.tools.map(({ name }) => name).filter((name) => name.startsWith("aiti_"));
  expect(offered.sort()).toEqual(tools.map(({ name }) => (name.startsWith("aiti_") ? name : `aiti_${name}`)).sort());
}

/** The model asks, and the human approves in the cockpit that the app's page frames. */
export async function confirmInPage(name, app) {
  const talk = await converse(name);
  const prompt = `Empty the basket for ${name}?`;
  const requests = play(`ask as ${name}`, { tool: "aiti_user_confirm", args: { prompt } }, { text: "Emptied." });
  await app.page.bringToFront();
  await app.page.getByRole("button", { name: "Open aiti" }).click();
  const cockpit = app.page.frameLocator('iframe[title="aiti"]');
  await cockpit.getByRole("textbox", { name: "Message" }).waitFor();
  await talk.push(`ask as ${name}`);
  await cockpit.getByText(prompt).first().waitFor();
  await cockpit.getByRole("button", { name: "Approve" }).click();
  await eventually(talk.answers).toContain("Emptied.");
  expect(JSON.parse(requests[1].results[0])).toMatchObject({ status: "answered", value: { approved: true } });
}

export function tools() {
  test("setup says which permission it asked for", () => {
    expect(world.setUp.openclaw).toContain("allowConversationAccess");
    expect(world.gateway.config().plugins.entries["aiti-devtools"].hooks).toEqual({ allowConversationAccess: true });
  });

  test("a conversation comes online, gets the prompt hook, calls a tool, and answers in the cockpit", async () => {
    const talk = await converse("status");
    await world.cockpit.getByText("OpenClaw · status").first().waitFor();
    expect(await talk.texts("agent_tool")).toEqual([]);

    const requests = play("which page", { tool: "aiti_bridge_status" }, ({ results }) => ({
      text: `You have ${JSON.parse(results[0]).sessions[0].title} open.`,
    }));
    await talk.chat("Tell me which page is open");
    await world.cockpit.getByText("You have Fernwood Coffee · aiti demo open.").waitFor();
    expect(await talk.answers()).toHaveLength(1);
    expect(JSON.stringify(requests[0].body.messages[0])).toContain("aiti_* tools see and drive");
    await expectEveryTool(requests[0]);
  });

  test("aiti_user_confirm shows a card behind nginx, and Approve returns answered", () =>
    confirmInPage("confirm", world.app));

  test("a screenshot reaches the model as an image", async () => {
    const talk = await converse("shot");
    const args = { pageId: world.app.pageId, cmd: "Page.captureScreenshot", args: { reason: "See the total" } };
    const requests = play("take a picture", { tool: "aiti_page_exec", args });
    const cockpit = await watchCockpit();
    const turn = talk.chat("take a picture");
    const { id, card } = await cockpit.question(talk.agentKey);
    const { pageId } = world.app;
    const { value } = await world.bridge.human("page/assist", { pageId, op: "redraw", args: card.options });
    await world.bridge.human("questions/reply", { id, reply: { status: "answered", value } });
    await turn;
    const parts = requests[1].body.messages.flatMap((message) => message.content);
    expect(parts.filter((part) => part?.type === "image_url")).toMatchObject([
      { image_url: { url: expect.stringMatching(/^data:image\/\w+;base64,.{1000}/) } },
    ]);
  });

  test("a tool's failure reaches the model with its cause", async () => {
    const requests = play("read a lost page", { tool: "aiti_page_snapshot", args: { pageId: "no-such-page" } });
    await world.gateway.chat("agent:main:shot", "read a lost page");
    expect(JSON.parse(requests[1].results[0])).toMatchObject({
      status: "error",
      error: expect.stringContaining("no-such-page"),
    });
  });

  test("stopping the turn withdraws its question, and leaves the message open", async () => {
    const talk = await converse("abort");
    play("ask and be stopped", { tool: "aiti_user_input", args: { prompt: "Your name?" } });
    const cockpit = await watchCockpit();
    await talk.push("ask and be stopped");
    await cockpit.question(talk.agentKey);
    await world.gateway.request("chat.abort", { sessionKey: talk.sessionKey });
    await eventually(cockpit.questions).toEqual([]);
    await eventually(() => talk.texts("agent_error")).toEqual(["The turn was stopped in OpenClaw."]);
    expect(await talk.statuses()).toEqual(["delivered"]);
  });
}
