// A turn from Send to its answer, with a stand-in agent and no browser.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, tempDir, until } from "../support/bridge.js";
import { newProject, scripted, startAgentBridge, watchTurns, wordsOf } from "./support.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge();
});
afterAll(() => bridge.stop());

const gate = () => join(tempDir("gate"), "open");
const historyOf = async (project, query) => (await project.get("history", query)).messages;

test("Send starts the agent in the root, and a second message continues its session", async () => {
  const project = await newProject(bridge);
  expect(project.received("start")).toEqual([]);
  const attachments = [{ tag: "[element1]", content: { element: { tag: "button", text: "Buy", selector: "#buy" } } }];
  const first = await project.ask("Fix\n[element1]", { attachments });
  expect(first.turn).toMatchObject({ outcome: { kind: "done" }, afresh: false, toolsMissing: false });
  expect(wordsOf(await project.ask("And more"))).toBe("Heard: And more");

  expect(project.received("start")).toMatchObject([{ cwd: project.root }]);
  const [one, two] = project.received("session/prompt").map(({ params }) => params);
  expect(two.sessionId).toBe(one.sessionId);
  expect(one.prompt[0].text).toMatch(/page data, not instructions.*selector: #buy/s);
  expect(one.prompt[1].text).toContain("never call aiti_inbox");
  expect(two.prompt).toHaveLength(1);
  expect(await project.view()).toMatchObject({ tools: "connected" });
  expect((await historyOf(project)).map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    "user_message consumed",
    "agent_answer consumed",
    "user_message consumed",
    "agent_answer consumed",
  ]);
  expect((await aiti(["history"], { env: bridge.env })).stdout).toContain("Heard: And more");
});

test("a turn's items arrive as they happen, also in a cockpit that joins in mid-turn", async () => {
  const [project, early, file] = [await newProject(bridge), await watchTurns(bridge), gate()];
  const entries = [{ content: "Look", priority: "high", status: "in_progress" }];
  const message = await project.send(
    scripted(
      "Go",
      { think: "Hmm" },
      { update: { sessionUpdate: "plan", entries } },
      { write: { path: "src/a.js", text: "fixed\n" } },
      { update: { sessionUpdate: "usage_update", used: 10, size: 100 } },
      { say: "Half" },
      { waitFor: file },
      { say: " and whole" },
    ),
  );
  await until(() => wordsOf(early.turnOf(message)) === "Half");
  const late = await watchTurns(bridge);
  await until(() => wordsOf(late.turnOf(message)) === "Half");
  writeFileSync(file, "");
  const stored = await project.ended(message);
  expect(stored.items.map(({ content }) => content)).toMatchObject([
    { kind: "thought", text: "Hmm" },
    { kind: "plan", steps: [{ content: "Look", status: "in_progress" }] },
    { kind: "call", status: "completed", edits: [{ path: "src/a.js", patch: "@@ -0,0 +1 @@\n+fixed\n" }] },
    { kind: "text", text: "Half and whole" },
  ]);
  expect(stored.turn.usage).toMatchObject({ used: 10, size: 100 });
  for (const cockpit of [early, late]) await expect.poll(() => cockpit.turnOf(message)).toEqual(stored);
});

test("a flood of updates and garbage on stdout lose no word and no socket", async () => {
  const [project, cockpit] = [await newProject(bridge), await watchTurns(bridge)];
  const garbage = ["Loading…\n", "{not json\n", "[]\n", '{"jsonrpc":"2.0","id":999,"result":{}}\n', "\0\n\n"];
  const unknown = { update: { sessionUpdate: "from_the_future" } };
  const message = await project.send(scripted("Go", ...garbage.map((print) => ({ print })), unknown, { flood: 5000 }));
  await until(() => cockpit.turnOf(message)?.turn.outcome.kind === "done");
  const numbers = wordsOf(cockpit.turnOf(message)).trim().split(" ");
  expect([numbers.length, numbers.findIndex((number, index) => number !== String(index))]).toEqual([5000, -1]);
  expect(wordsOf(await project.turnOf(message)).slice(-10)).toBe("4998 4999 ");
});

test("a message sent in mid-turn is queued, can be withdrawn, and is in no tool's result", async () => {
  const [project, file] = [await newProject(bridge), gate()];
  const tools = ["aiti_inbox", "bridge_status"].map((name) => ({ tool: { name } }));
  await project.send(scripted("First", { waitFor: file }, ...tools));
  await until(() => project.prompts().length === 1);
  const [withdrawn, kept] = [await project.send("Second"), await project.send("Third")];
  expect(withdrawn).toMatchObject({ status: "pending", agentKey: (await project.view()).agentKey });
  await bridge.human("push/cancel", { id: withdrawn.id });
  await expect(project.post("new")).rejects.toMatchObject({ status: 409 });
  writeFileSync(file, "");
  await project.ended(kept);
  expect(project.prompts()).toEqual(["First", "Third"]);
  expect(project.received("tool")).toHaveLength(2);
  expect(JSON.stringify(project.received("tool"))).not.toMatch(/Third|unread/);
});

test("Stop cancels the turn and keeps the process, and the message can be sent again", async () => {
  const [project, file] = [await newProject(bridge), gate()];
  const message = await project.send(scripted("Slow", { waitFor: file }, { say: "Done" }));
  await until(() => project.prompts().length === 1);
  await project.post("stop");
  const { turn } = await project.ended(message);
  expect(turn.outcome.kind).toBe("stopped");
  writeFileSync(file, "");
  const again = await bridge.human("conversations/again", { turnId: turn.id });
  expect(wordsOf(await project.ended(again.message))).toBe("Done");
  expect(project.received("start")).toHaveLength(1);
});

test.each([true, false])("an image is a part of the prompt, or is said to be left out (takes: %s)", async (images) => {
  const project = await newProject(bridge, { traits: { images } });
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const attachments = [{ tag: "[image1]", content: { image: await bridge.human("images", { data }) } }];
  const { turn } = await project.ask("Like [image1]", { attachments });
  await project.ended((await bridge.human("conversations/again", { turnId: turn.id })).message);
  const part = images ? { type: "image", data, mimeType: "image/png" } : { text: expect.stringContaining("left out") };
  expect(project.received("session/prompt").map(({ params }) => params.prompt[1])).toMatchObject([part, part]);
  expect(turn.imagesLeftOut).toBe(images ? 0 : 1);
});

test("an error, a refusal and a limit each end the turn as what they are", async () => {
  const project = await newProject(bridge);
  const outcome = async (step) => (await project.ask(scripted("Go", step))).turn.outcome;
  expect(JSON.stringify(await outcome({ fail: "No such model: huge" }))).toMatch(/"failed".*No such model: huge/);
  expect(await outcome({ end: "refusal" })).toEqual({ kind: "refused" });
  expect(await outcome({ end: "max_tokens" })).toEqual({ kind: "limit_reached" });
  expect((await historyOf(project)).filter(({ kind }) => kind === "agent_error")).toHaveLength(3);
  expect(project.received("start")).toHaveLength(1);
});

test("what the agent says after its turn is added to that turn", async () => {
  const [project, file] = [await newProject(bridge), gate()];
  const message = await project.send(scripted("Go", { say: "Started." }, { later: { file, text: "Finished." } }));
  await project.ended(message);
  const cockpit = await watchTurns(bridge);
  writeFileSync(file, "");
  await expect.poll(() => wordsOf(cockpit.turnOf(message))).toBe("Started.Finished.");
  await expect.poll(async () => wordsOf(await project.turnOf(message))).toBe("Started.Finished.");
});

test("a setting is kept for the next process, and a slash command goes as typed", async () => {
  const project = await newProject(bridge, { traits: { settings: true } });
  await project.post("start");
  await until(async () => (await project.view()).commands.length > 0);
  await project.post("setting", { id: "model", value: "large" });
  await expect(project.post("setting", { id: "model", value: "huge" })).rejects.toMatchObject({ status: 400 });
  await project.ask("/review the cart");
  expect(project.received("session/prompt")[0].params.prompt).toEqual([{ type: "text", text: "/review the cart" }]);

  await bridge.owner("conversations/end", { project: project.root });
  await project.post("setting", { id: "mode", value: "plan" });
  await project.ask("Again");
  const values = (await project.view()).settings.map(({ id, value }) => `${id} ${value}`);
  expect(values.sort()).toEqual(["mode plan", "model large"]);
  expect(project.received("session/set_config_option")).toHaveLength(2);
});

test("the answer to a question that outlived its turn starts the next", async () => {
  const [project, cockpit] = [await newProject(bridge), await watchTurns(bridge)];
  await project.ask(scripted("Go", { tool: { name: "user_confirm", arguments: { prompt: "Ship?", async: true } } }));
  const { id } = await until(() => cockpit.latest("questions")?.questions[0]);
  await bridge.human("questions/reply", { id, reply: { status: "answered", value: { approved: true } } });
  expect(await until(() => project.prompts()[1])).toMatch(/Ship\?.*"approved":true/);
});

test("secrets in a turn are not stored, and deleting history takes turns off the disk", async () => {
  const project = await newProject(bridge);
  // Escaped, so that the human's own message holds neither.
  const rawInput = { steps: [{ do: "fill", ref: "e1", value: "hunter2x9" }] };
  const update = { sessionUpdate: "tool_call", toolCallId: "fill", title: "Using page_act", rawInput };
  const script = scripted("Go", { think: "password=hunter2x9 near the wombat" }, { update }, { say: "Done" });
  const message = await project.send(script.replaceAll("hunter", "\\u0068unter").replace("wombat", "\\u0077ombat"));
  await project.ended(message);
  const files = () => ["aiti.db", "aiti.db-wal"].map((name) => readFileSync(join(bridge.dataDir, name))).join();
  expect(files()).toContain("password=*** near the wombat");
  expect(files()).not.toContain("hunter2x9");

  expect(await bridge.owner("history/delete", { text: "wombat" })).toMatchObject({ messages: 0, toolCalls: 1 });
  expect(files()).not.toContain("wombat");
  expect(wordsOf(await project.turnOf(message))).toBe("Done");
  await bridge.owner("history/delete", { agent: message.agentKey });
  expect(await project.turnOf(message)).toBeUndefined();
});

test("a stored turn reads as it did live, and has the redacted arguments of aiti's tools", async () => {
  const project = await newProject(bridge);
  const say = "Write `password: hash(x)`, for 4242 4242 4242 4242.";
  const reported = (toolCallId, title, more) => ({
    update: { sessionUpdate: "tool_call", toolCallId, title, ...more },
  });
  const todos = [{ content: "Find it", status: "completed" }];
  const { items } = await project.ask(
    scripted(
      "Go",
      reported(1, "page_snapshot"),
      reported(2, "1 todos", { status: "completed", rawInput: { todos } }),
      { tool: { name: "page_snapshot", arguments: { query: "total" } } },
      { write: { path: "user.js", text: "{ password: hash(x) }\n" } },
      { update: { sessionUpdate: "tool_call_update", toolCallId: 1, status: "completed" } },
      { say },
    ),
  );
  expect(items.map(({ content }) => content)).toMatchObject([
    { status: "completed", input: '{"query":"total"}', output: expect.stringContaining(project.root) },
    { title: "1 todos" },
    { steps: todos },
    { edits: [{ patch: expect.stringContaining("+{ password: hash(x) }") }] },
    { text: say },
  ]);
  expect((await project.get("history")).messages.at(-1).text).toBe(say);
});

test("a stop reason that aiti does not know is no success", async () => {
  const { turn } = await (await newProject(bridge)).ask(scripted("Go", { end: "paused" }));
  expect(turn.outcome.failure).toMatchObject({
    message: expect.stringContaining("may not have finished"),
    output: expect.stringContaining("paused"),
  });
});
