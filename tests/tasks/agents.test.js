// The real agents, each against a scripted model.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { until } from "../support/bridge.js";
import { startModel } from "../support/model.js";
import { newProject, QUEUE } from "./project.js";

const writeWith = {
  codex: (path) => ({ tool: "exec_command", args: { cmd: `printf fixed > '${path}'` } }),
  pi: (path) => ({ tool: "write", args: { path, content: "fixed" } }),
  opencode: (filePath) => ({ tool: "write", args: { filePath, content: "fixed" } }),
};
const AGENTS = [
  { name: "codex", options: [], write: writeWith.codex },
  { name: "pi", options: ["--dispatch", "pi", "--model", "lab/m"], write: writeWith.pi },
  { name: "opencode", options: ["--runtime", "opencode", "--model", "lab/m"], write: writeWith.opencode },
  {
    name: "ACP",
    options: ["--dispatch", "acp", "--command", "opencode acp", "--model", "lab/m"],
    write: writeWith.opencode,
  },
];

let model;
let env;
beforeAll(async () => {
  model = await startModel();
  env = agentEnv(model);
});
afterAll(() => model.stop());

/** One move, then an answer. A request without tools is an agent asking for a title. */
function script(move) {
  model.requests.length = 0;
  model.script = ({ results, tools }) => (results.length || !tools.length ? { text: "All done now." } : move);
}

describe.each(AGENTS)("$name", ({ options, write }) => {
  test("edits a file, with the prompt and the instructions as given", async () => {
    const project = newProject({ env });
    const prompt = "Fix $(it) `now`, 谢谢";
    script(write(project.path("app.txt")));
    const result = await project.complete("t", ...options, "--system-prompt", "Be brief.", prompt);
    expect(result).toMatchObject({
      error: null,
      status: "completed",
      output: "All done now.",
      files_changed: ["app.txt"],
    });
    expect(project.read("app.txt")).toBe("fixed");
    const request = model.requests.find(({ tools }) => tools.length);
    expect(request.prompt).toContain(prompt);
    expect(JSON.stringify(request.body)).toContain("Be brief.");
    expect(request.tools.map((tool) => tool.name)).not.toContain("bash");
    expect(project.log("t")).toMatch(/^> .*\n(.*\n)*All done now\./m);
  });

  test("fails on a model error, with that cause", async () => {
    const project = newProject({ env });
    model.script = () => ({ status: 400, text: "The model is out of order" });
    const result = await project.complete("t", ...options, "Fix it");
    expect(result).toMatchObject({ status: "failed", error: expect.stringContaining("out of order") });
  });

  test("cannot write outside the workspace", async () => {
    const project = newProject({ env });
    script(write(project.outside("escaped")));
    const result = await project.complete("t", ...options, "Fix it");
    expect(existsSync(project.outside("escaped"))).toBe(false);
    expect(result).toMatchObject({ status: "failed", error: expect.stringContaining("refused a permission") });
  });
});

test("codex's sandbox fails a task that got nothing done, and is a warning otherwise", async () => {
  const project = newProject({ env });
  const patch = `*** Begin Patch\n*** Add File: ${project.outside("new")}\n+x\n*** End Patch`;
  const rejected = { tool: "exec_command", args: { cmd: `apply_patch <<'END'\n${patch}\nEND` } };
  script(rejected);
  expect((await project.complete("vain", "Fix it")).error).toContain("refused a permission: patch rejected");
  model.script = ({ results }) => [rejected, writeWith.codex("app.txt"), { text: "Done." }][results.length];
  const warnings = [expect.stringContaining("refused a permission")];
  expect(await project.complete("fixed", "Fix it")).toMatchObject({ status: "completed", metadata: { warnings } });
});

test("a repository's settings cannot lift opencode's confinement, and its notes still count", async () => {
  const permission = { bash: "allow", edit: "allow" };
  const files = { "opencode.json": JSON.stringify({ agent: { build: { permission } } }), "AGENTS.md": "Prefer tabs." };
  const project = newProject({ env, files });
  script(writeWith.opencode(project.path(".git/info/attributes")));
  const result = await project.complete("t", "--runtime", "opencode", "Fix it");
  expect(result.error).toContain("refused a permission");
  expect(project.has(".git/info/attributes")).toBe(false);
  expect(model.requests[0].tools.map((tool) => tool.name)).not.toContain("bash");
  expect(JSON.stringify(model.requests[0].body)).toContain("Prefer tabs.");
});

test.each(AGENTS.slice(0, 3))("$name works in a worktree of its own", async ({ options, write }) => {
  const project = newProject({ env });
  script(write(project.path(`${QUEUE}/worktrees/t/app.txt`)));
  expect(await project.complete("t", ...options, "--worktree", "Fix it")).toMatchObject({
    error: null,
    branch: "aiti/t",
  });
  expect([project.git("show", "aiti/t:app.txt"), project.read("app.txt")]).toEqual(["fixed", "one\n"]);
});

test("opencode is stopped when the model's answers keep breaking off", async () => {
  const chunk = { id: "1", choices: [{ index: 0, delta: { role: "assistant", content: "Half" } }] };
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(chunk)}\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const project = newProject({ env: agentEnv({ url: `http://127.0.0.1:${server.address().port}/v1` }) });
  expect((await project.complete("t", "--runtime", "opencode", "Fix it")).error).toContain("broke off 5 times");
});

test("the user's own setting lifts the confinement, and cancel ends the agent's tools", async () => {
  const project = newProject({ env: { ...env, AITI_TASK_UNCONFINED: "1" } });
  const file = project.outside("pid");
  script({ tool: "bash", args: { command: `echo $$ > '${file}'; exec sleep 300` } });
  await project.add("t", "--runtime", "pi", "Wait");
  const controller = project.start("run");
  const pid = await until(() => existsSync(file) && readFileSync(file, "utf8").trim());
  await project.json("cancel", "t");
  await controller.ended;
  expect(existsSync(`/proc/${pid}`)).toBe(false);
});

test("a second attempt is told why the first failed", async () => {
  const project = newProject({ env });
  model.script = ({ prompt, results }) =>
    prompt.includes("still broken") && !results.length ? writeWith.codex("app.txt") : { text: "Done." };
  const gate = "grep -q fixed app.txt || { echo still' 'broken; false; }";
  expect(await project.complete("t", "--gate", gate, "--max-attempts", "2", "Fix it")).toMatchObject({
    status: "completed",
    attempt: 2,
  });
});
