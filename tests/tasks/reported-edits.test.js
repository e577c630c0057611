// Each runtime says which files its agent changed. Undo shows it: it leaves a file that the user saved meanwhile,
// unless something ran that could have written that file unseen.

import { afterAll, beforeAll, expect, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { startModel } from "../support/model.js";
import { newProject } from "./project.js";
import { ACP_AGENT, bareProject, CLAUDE_SUCCESS, claudeCall, installClaude } from "./stand-ins.js";

let model;
let env;
beforeAll(async () => {
  model = await startModel();
  env = agentEnv(model);
});
afterAll(() => model.stop());

async function statusAfterUndo(project) {
  expect(project.git("status", "--porcelain")).toContain("app.txt");
  await project.json("undo", "t");
  return project.git("status", "--porcelain");
}

const shell = (cmd) => ({ tool: "exec_command", args: { cmd } });
const patch = (text) => shell(`apply_patch <<'END'\n*** Begin Patch\n${text}\n*** End Patch\nEND`);
const MOVE = patch("*** Update File: app.txt\n*** Move to: moved.txt\n@@\n-one\n+two");
const opencodeMoves = [
  { tool: "edit", args: { filePath: "saved.txt", oldString: "absent", newString: "x" } },
  { tool: "write", args: { filePath: "app.txt", content: "two" } },
];

test.each([
  ["codex", [], [shell("cat app.txt | sed -n '1,5p' && git status 2>/dev/null"), MOVE]],
  [
    "pi",
    ["--runtime", "pi"],
    [
      { tool: "edit", args: { path: "saved.txt", edits: [{ oldText: "absent", newText: "x" }] } },
      { tool: "write", args: { path: "app.txt", content: "two" } },
    ],
  ],
  ["opencode", ["--runtime", "opencode"], opencodeMoves],
  ["opencode over ACP", ["--dispatch", "acp", "--runtime", "opencode"], opencodeMoves],
])("%s names its edits", async (_, options, moves) => {
  const project = newProject({ env });
  model.script = ({ results, tools }) => {
    project.write("saved.txt", "the user's");
    return (tools.length && moves[results.length]) || { text: "Done." };
  };
  await project.complete("t", ...options, "Fix it");
  expect(await statusAfterUndo(project)).toBe("?? saved.txt\n");
});

test("codex cannot tell after a command that its sandbox stopped half-way, for which it has no event", async () => {
  const project = newProject({ env });
  const moves = [MOVE, shell(`echo x > made.txt; echo x > '${project.outside("out")}'`)];
  model.script = ({ results }) => moves[results.length] ?? { text: "Done." };
  expect((await project.complete("t", "Fix it")).files_changed).toContain("made.txt");
  expect(await statusAfterUndo(project)).toBe("");
});

const bash = (command) => claudeCall("2", "Bash", { command });

test.each([
  ["nothing else", claudeCall("2", "Grep", { pattern: "x" }), true],
  ["a tool of the page", claudeCall("2", "mcp__aiti_page__page_act", {}), true],
  ["a search", bash("cd src && rg -n 'a|b>c$' . | head -5; ls"), true],
  ["a redirection", bash("cat a > other.txt"), false],
  ["a substitution", bash('echo "$(touch other.txt)"'), false],
  ["a second command", bash("ls & npm run build"), false],
  ["sed in place", bash("sed -n 1p -i other.txt"), false],
  ["find with an action", bash("find . -name x -delete"), false],
  ["a subagent", claudeCall("2", "Agent", {}), false],
  ["a tool of the user's", claudeCall("2", "mcp__files__write", {}), false],
])("whether claude's list of edits is whole, with %s", async (_, call, isWhole) => {
  const project = bareProject();
  const events = [claudeCall("1", "Write", { file_path: project.path("app.txt") }), call, CLAUDE_SUCCESS];
  installClaude(project, { events, work: "echo two > app.txt; echo x > other.txt" });
  const { files_changed } = await project.complete("t", "--runtime", "claude", "Fix it");
  expect(files_changed).toEqual(isWhole ? ["app.txt"] : ["app.txt", "other.txt"]);
});

test("an ACP agent that reports no edit is not believed to have made none", async () => {
  const project = bareProject();
  const command = `/bin/sh -c 'echo two > app.txt; exec "$@"' - ${ACP_AGENT}`;
  await project.complete("t", "--dispatch", "acp", "--command", command, "{}");
  expect(await statusAfterUndo(project)).toBe("");
});
