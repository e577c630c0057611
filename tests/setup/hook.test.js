import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { attached, png, RED } from "../images/pictures.js";
import { aiti, startBridge, tempDir } from "../support/bridge.js";
import { connectMcp } from "../support/mcp.js";
import { makeHome } from "./home.js";

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

async function session(name, cwd = tempDir("project")) {
  const mcp = await connectMcp(bridge, { name, cwd });
  onTestFinished(mcp.close);
  const { agentKey } = (await mcp.call("aiti_hello")).json;
  return {
    cwd,
    send: (text, attachments) => bridge.human("push", { text, attachments, to: agentKey }),
    statuses: async () => (await bridge.agent(`inbox-status?agentId=${agentKey}`)).messages.map((row) => row.status),
  };
}

async function hook(cwd, { agent = "claude", event = "UserPromptSubmit", env = bridge.env } = {}) {
  const input = JSON.stringify({ hook_event_name: event, cwd, prompt: "cut \ud83d" });
  const { code, stdout, stderr } = await aiti(["hook", agent], { env, input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  if (!stdout) return "";
  const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
  expect(hookEventName).toBe(event);
  return additionalContext;
}

test.each([
  ["claude-code", "claude", "UserPromptSubmit"],
  ["gemini-cli-mcp-client", "gemini", "BeforeAgent"],
])(
  "attaches a message for %s once, from anywhere in the repository, without consuming it",
  async (name, agent, event) => {
    const root = tempDir("project");
    for (const folder of [".git", "src"]) mkdirSync(join(root, folder));
    const own = await session(name, root);
    const { messages } = await own.send("按钮 is red");
    const context = await hook(join(root, "src"), { agent, event });
    expect(context).toContain("按钮 is red");
    expect(context).toContain(messages[0].id);
    expect(await hook(root, { agent, event })).toBe("");
    expect(await own.statuses()).toEqual(["delivered"]);
  },
);

test("serves an agent that was started in the home folder, and has no project", async () => {
  const own = await session("codex-mcp-client", bridge.env.HOME);
  await own.send("from anywhere");
  expect(await hook(tempDir("other"), { agent: "codex" })).toBe("");
  expect(await hook(own.cwd, { agent: "codex" })).toContain("from anywhere");
});

test("takes nothing for another project, another agent, a task or another editor", async () => {
  const own = await session("claude-code");
  await own.send("mine");
  expect(await hook(tempDir("other"))).toBe("");
  expect(await hook(own.cwd, { agent: "codex" })).toBe("");
  expect(await hook(own.cwd, { env: { ...bridge.env, AITI_TASK_ID: "t1" } })).toBe("");
  expect(await hook(own.cwd, { event: "beforeSubmitPrompt" })).toBe("");
  expect(await own.statuses()).toEqual(["pending"]);
});

test("with two sessions in one project, only points at the inbox", async () => {
  const first = await session("claude-code");
  const second = await session("claude-code", first.cwd);
  await second.send("for the second");
  const context = await hook(first.cwd);
  expect(context).toContain("aiti_inbox");
  expect(context).not.toContain("for the second");
  expect(await second.statuses()).toEqual(["pending"]);
});

test("cuts a long message, and says where the rest is", async () => {
  const own = await session("claude-code");
  await own.send("😀".repeat(50_000));
  const context = await hook(own.cwd);
  expect(context.length).toBeLessThan(10_000);
  expect(context).toContain("aiti_inbox returns the rest");
});

test("says where a message's images are", async () => {
  const own = await session("claude-code");
  await own.send("Like this", [await attached(bridge, 1, png(2, 2, RED))]);
  expect(await hook(own.cwd)).toContain("call aiti_inbox to see them");
});

test("is silent without a bridge, and starts none", async () => {
  const home = makeHome();
  expect(await hook(home.root, { env: home.env })).toBe("");
  expect(await home.aiti(["hook", "claude"], { input: "not JSON" })).toMatchObject({ code: 0, stdout: "" });
  expect(home.files()).toEqual({});
});

test("a bad setting does not end in status 2, which would block the prompt", async () => {
  const home = makeHome({}, { AITI_BRIDGE_PORT: "eighty" });
  expect(await home.aiti(["hook", "claude"])).toMatchObject({ code: 1, stdout: "" });
});
