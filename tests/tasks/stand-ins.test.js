// Programs that stand in for an agent: claude's documented output, and ACP behaviour that opencode does not show.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { ACP_AGENT, bareProject, installClaude, CLAUDE_SUCCESS as SUCCESS } from "./stand-ins.js";

async function withClaude(events, exitCode = 0) {
  const project = bareProject();
  installClaude(project, { events, exitCode });
  return { project, result: await project.complete("t", "--runtime", "claude", "Fix the total") };
}

const ASSISTANT = {
  type: "assistant",
  message: {
    content: [
      { type: "text", text: "Looking." },
      { type: "tool_use", name: "Edit", input: { file_path: "app.txt" } },
    ],
  },
};

test("claude's documented output makes a completed task", async () => {
  const { project, result } = await withClaude([{ type: "system", subtype: "init" }, ASSISTANT, SUCCESS]);
  expect(result).toMatchObject({ status: "completed", output: "Fixed." });
  expect(project.log("t")).toBe("Looking.\n> Edit app.txt\n");
  expect(readFileSync(project.outside("prompt"), "utf8")).toBe("Fix the total");
  const args = readFileSync(project.outside("args"), "utf8");
  expect(args).toContain("-p --output-format stream-json --verbose --permission-mode acceptEdits");
  expect(args).toContain("--setting-sources user");
  expect(args).not.toMatch(/total|dangerously/);
});

test.each([
  ["an API error", [{ ...SUCCESS, is_error: true, result: "Invalid API key" }], 0, "Invalid API key"],
  ["a turn limit", [{ type: "result", subtype: "error_max_turns", is_error: true }], 0, "error_max_turns"],
  ["a denial", [{ ...SUCCESS, permission_denials: [{ tool_name: "Write", tool_input: {} }] }], 0, "permission: Write"],
  ["no result", [ASSISTANT], 0, "did not finish"],
  ["an exit code", [SUCCESS], 7, "code 7"],
])("claude fails the task on %s", async (_, events, exitCode, cause) => {
  expect((await withClaude(events, exitCode)).result).toMatchObject({
    status: "failed",
    error: expect.stringContaining(cause),
  });
});

test("a missing or unknown agent ends the task with that cause", async () => {
  const project = bareProject();
  expect((await project.complete("a", "Fix it")).error).toContain("`codex` was not found on PATH");
  expect((await project.complete("b", "--runtime", "codx", "Fix it")).error).toContain("There is no runtime `codx`");
  expect((await project.task("add", "--runtime", "codx", "Fix it")).stderr).toContain("will fail here");
  expect((await project.complete("c", "--dispatch", "acp", "Fix it")).error).toContain("`codex-acp` was not found");
});

const editing = (path) => ({
  sessionUpdate: "tool_call",
  toolCallId: "1",
  title: "Edit",
  kind: "edit",
  locations: [{ path }],
});
const systemError = {
  sessionUpdate: "session_info_update",
  _meta: { codex: { threadStatus: { type: "systemError" } } },
};

test.each([
  [
    "asks to edit in the workspace",
    { ask: { kind: "edit", locations: [{ path: "src/new.js" }] } },
    { status: "completed", output: "yes" },
  ],
  [
    "asks to edit through a link",
    { ask: { kind: "edit", locations: [{ path: "out/x" }] } },
    { status: "failed", output: "no" },
  ],
  [
    "asks about a call that it announced",
    { update: editing("app.txt"), ask: {} },
    { status: "completed", output: "yes" },
  ],
  [
    "asks about an announced call outside",
    { update: editing("../x"), ask: { kind: "edit" } },
    { error: expect.stringContaining("refused a permission: Edit ../x"), output: "no" },
  ],
  ["asks to edit git's settings", { update: editing(".git/config"), ask: {} }, { status: "failed", output: "no" }],
  ["takes codex-acp's modes is told to ask for each edit", { tellMode: true }, { output: "read-only" }],
  [
    "says half an emoji",
    { update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Cut \ud83d" } } },
    { output: "Cut \ufffd" },
  ],
  ["prints a line that is no message", { print: { text: "Welcome", times: 1 } }, { status: "completed" }],
  ["sends an update of a later version", { update: { sessionUpdate: "novelty" } }, { status: "completed" }],
  [
    "prints a line without end",
    { print: { text: "x", times: 17 << 20 } },
    { error: expect.stringContaining("line length") },
  ],
  [
    "asks for a shell",
    { ask: { kind: "execute", title: "ls" } },
    { error: expect.stringContaining("refused a permission") },
  ],
  ["hides a model error", { update: systemError }, { error: expect.stringContaining("model returned an error") }],
  ["runs out of tokens", { stopReason: "max_tokens" }, { error: expect.stringContaining("max_tokens") }],
  ["crashes", { crash: "out of memory" }, { reason: null, error: expect.stringContaining("out of memory") }],
])("an ACP agent that %s", async (_, behaviour, expected) => {
  const project = bareProject();
  mkdirSync(project.path("src"));
  symlinkSync(project.outside(""), project.path("out"));
  expect(
    await project.complete("t", "--dispatch", "acp", "--command", ACP_AGENT, JSON.stringify(behaviour)),
  ).toMatchObject(expected);
});

test("a secret in an agent's command stays out of the log", async () => {
  const project = bareProject();
  const command = "curl -H 'Authorization: Bearer a1b2c3d4e5f6' /api/orders";
  const update = { sessionUpdate: "tool_call", toolCallId: "1", title: command, kind: "execute" };
  await project.complete("t", "--dispatch", "acp", "--command", ACP_AGENT, JSON.stringify({ update }));
  expect(project.log("t")).toContain("/api/orders");
  expect(project.log("t")).not.toContain("a1b2c3d4e5f6");
});

test("an ACP agent of another version, or without the model, is not prompted", async () => {
  const project = bareProject();
  const errorOf = async (id, ...args) => (await project.complete(id, "--dispatch", "acp", ...args, "{}")).error;
  expect(await errorOf("a", "--command", `${ACP_AGENT} 0`)).toContain("protocol version 0");
  expect(await errorOf("b", "--command", ACP_AGENT, "--model", "m")).toContain("no choice of model");
});
