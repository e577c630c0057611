// What a confined agent may do, and what a refusal means for its task.

import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { startModel } from "../support/model.js";
import { execTask, newProject, QUEUE } from "./project.js";
import { ACP_AGENT, bareProject, CLAUDE_SUCCESS, claudeCall, installClaude } from "./stand-ins.js";

const at = (...paths) => ({ locations: paths.map((path) => ({ path })) });

describe("an ACP agent", () => {
  const run = (project, script, ...options) =>
    project.complete("t", "--dispatch", "acp", "--command", ACP_AGENT, ...options, JSON.stringify(script));

  test("is granted only what names its files, all of them in the workspace", async () => {
    const project = bareProject();
    symlinkSync(".git/hooks", project.path("hooks"));
    symlinkSync(project.outside("missing"), project.path("dangling"));
    const refused = [
      ...["edit", "delete", "move", "read", "search"].map((kind) => ({ kind })),
      { kind: "move", ...at("app.txt") },
      { kind: "move", ...at("app.txt"), rawInput: { destination: project.outside("app.txt") } },
      { kind: "edit", ...at("app.txt"), rawInput: { file_path: project.outside("other") } },
      { kind: "search", rawInput: { pattern: "key", path: project.outside("") } },
      ...["", ".", project.root].map((path) => ({ kind: "delete", ...at(path) })),
      ...[
        ".GIT/hooks/pre-commit",
        ".Mosaic/orchestrator/tasks.json",
        ".git./config",
        ".git::$INDEX_ALLOCATION/config",
        "GIT~1/config",
        "hooks/pre-commit",
        "dangling",
        "~/notes",
      ].map((path) => ({ kind: "edit", ...at(path) })),
    ];
    const granted = [
      { kind: "edit", rawInput: { filePath: "src/new.js" } },
      { kind: "edit", ...at(".github/ci.yml", ".gitignore") },
      { kind: "move", rawInput: { source: "app.txt", destination: "b.txt" } },
      { kind: "search", rawInput: { pattern: "/api/", path: "." } },
      { kind: "think" },
    ];
    const asks = [...refused, ...granted];
    const answers = (await run(project, { asks })).output.split(" ");
    expect(asks.filter((_, index) => answers[index] === "yes")).toEqual(granted);
  });

  test("that is claude-agent-acp gets claude's confinement, and is made to ask", async () => {
    const files = { ".claude/settings.json": '{"permissions": {"deny": ["Read(./.env)"]}}', "CLAUDE.md": "Use tabs." };
    const result = await run(bareProject({ files }), { tellSession: true }, "--runtime", "claude");
    expect(JSON.parse(result.output)).toMatchObject({
      mode: "default",
      systemPrompt: { append: expect.stringContaining("Use tabs.") },
      claudeCode: {
        options: {
          tools: ["Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep"],
          settingSources: ["user"],
          settings: { permissions: { deny: expect.arrayContaining(["Read(./.env)"]) } },
        },
      },
    });
  });
});

describe("claude", () => {
  const run = (project, ...options) => project.complete("t", "--runtime", "claude", ...options, "Fix it");
  const settings = (rules) => JSON.stringify(rules, null, 2);

  test("has file tools alone, and the project's rules that forbid, but none that allow", async () => {
    const deny = ["Read(./.env)", "Edit(/src/generated/**)", "Read(//etc/**)", "Read(~/.ssh/**)", "mcp__db"];
    const project = bareProject({
      files: {
        ".claude/settings.json": settings({ permissions: { deny, allow: ["Bash"] }, hooks: { Stop: [] } }),
        ".claude/settings.local.json": `\ufeff${settings({ permissions: { ask: ["Edit(*.lock)"] } })}`,
      },
    });
    const given = installClaude(project);
    await run(project);
    expect(given("args")).toContain("--tools Read,Edit,Write,NotebookEdit,Glob,Grep ");
    const anchored = deny.with(1, `Edit(/${project.root}/src/generated/**)`);
    expect(given("--settings")).toContain(`Read(/${project.root}/.git/aiti/**)`);
    expect(JSON.parse(given("--settings"))).toEqual({
      permissions: { deny: expect.arrayContaining([...anchored, "Edit(*.lock)", "Edit(**/.[gG][iI][tT]/**)"]) },
    });
  });

  test("does not start if the project's rules cannot be read", async () => {
    const project = bareProject({ files: { ".claude/settings.json": '{"permissions": {"deny": "Read(./.env)"}}' } });
    installClaude(project, { work: "echo > ran" });
    expect((await run(project)).error).toMatch(/settings\.json is not valid.*permissions\.deny/);
    expect(project.has("ran")).toBe(false);
  });

  test("takes an empty settings file for one with no rules", async () => {
    const project = bareProject({ files: { ".claude/settings.local.json": "\n" } });
    installClaude(project);
    expect((await run(project)).status).toBe("completed");
  });

  test("gets the project's instructions and the user's own files, also in a worktree, and none from outside", async () => {
    const project = bareProject({
      files: {
        ".gitignore": "*.local.*\n",
        "CLAUDE.md": "Use tabs. See @docs/style.md.",
        "docs/style.md": "No semicolons. @../CLAUDE.md",
        ".claude/CLAUDE.md": "Write tests.",
        ".claude/rules/web/css.md": "Use rem.",
        ".claude/settings.local.json": settings({ permissions: { deny: ["Read(./.env)"] } }),
      },
    });
    writeFileSync(project.outside("private.md"), "A private note.");
    project.write("CLAUDE.local.md", `My port is 81. @${project.outside("private.md")}`);
    const given = installClaude(project);
    await run(project, "--worktree");
    const instructions = given("--append-system-prompt-file");
    expect(instructions).toMatch(/Use tabs\..*No semicolons\..*Write tests\..*Use rem\..*My port is 81\./s);
    expect(instructions).not.toContain("A private note.");
    expect(given("--settings")).toContain("Read(./.env)");
  });

  test("completes with a warning if it did the work after a refused read", async () => {
    const project = bareProject();
    const permission_denials = [{ tool_name: "Read", tool_use_id: "1", tool_input: { file_path: "../notes" } }];
    const events = [claudeCall("2", "Edit", { file_path: "app.txt" }), { ...CLAUDE_SUCCESS, permission_denials }];
    installClaude(project, { events, work: "echo fixed > app.txt" });
    expect(await run(project)).toMatchObject({
      status: "completed",
      metadata: { warnings: [expect.stringContaining("refused a permission: Read")] },
    });
  });
});

test.each([
  ["pi", (path) => ({ tool: "write", args: { path, content: "x" } })],
  ["opencode", (filePath) => ({ tool: "write", args: { filePath, content: "x" } })],
])("%s cannot reach git's folder or the queue's under another name, and goes on", async (runtime, write) => {
  const barred = [".GIT/hooks/pre-commit", ".moSaic/orchestrator/config.json", "hooks/pre-commit"];
  if (runtime === "opencode") barred.push("locked.txt");
  const moves = [...barred, "app.txt"].map(write);
  const model = await startModel(({ results }) => moves[results.length] ?? { text: "Done." });
  onTestFinished(() => model.stop());
  const files = { "opencode.jsonc": '{"permission": {"edit": {"locked.txt": "deny"}}} // Ours', "app.txt": "one" };
  const project = newProject({ env: agentEnv(model), files });
  symlinkSync(".git/hooks", project.path("hooks"));
  const result = await project.complete("t", "--runtime", runtime, "Fix it");
  expect(barred.filter(project.has)).toEqual([]);
  expect(result).toMatchObject({
    status: "completed",
    files_changed: ["app.txt"],
    metadata: { warnings: [expect.stringContaining("refused a permission")] },
  });
});

test("codex cannot queue a command, or write or connect outside, whatever its own configuration allows", async () => {
  const model = await startModel(() => ({ text: "Done." }));
  onTestFinished(() => model.stop());
  const project = newProject({ env: agentEnv(model) });
  const config = join(project.env.HOME, ".codex/config.toml");
  writeFileSync(config, `sandbox_mode = "danger-full-access"\n${readFileSync(config, "utf8")}`);
  const queue = JSON.stringify([execTask("planted", "true")]);
  const { hostname, port } = new URL(model.url);
  const cmd = [
    `echo '${queue}' > ${QUEUE}/tasks.json`,
    "mv .mosaic aside",
    "echo > .git/hooks/pre-commit",
    `echo > '${project.outside("new")}'`,
    `bash -c ': < /dev/tcp/${hostname}/${port}' && echo > connected`,
    'echo fixed > "$TMPDIR/draft" && cp "$TMPDIR/draft" app.txt',
  ].join("; ");
  model.script = ({ results }) => [{ tool: "exec_command", args: { cmd } }][results.length] ?? { text: "Done." };
  const result = await project.complete("t", "Fix it");
  expect(project.statuses()).toEqual({ t: "completed" });
  expect(result.files_changed).toEqual(["app.txt"]);
  expect([project.has(".git/hooks/pre-commit"), existsSync(project.outside("new"))]).toEqual([false, false]);
});
