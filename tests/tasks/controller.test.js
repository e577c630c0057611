import { statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { aiti, BIN, run, start } from "../support/bridge.js";
import { execTask, lines, newProject, QUEUE, waitFor } from "./project.js";

test("a task runs to a result, a log and events, none of which git sees", async () => {
  const project = newProject();
  const added = await project.task(
    "add",
    "--command",
    'echo "hello $AITI_TASK_ID"; echo two >> app.txt',
    "--gate",
    "true",
  );
  const id = added.stdout.trim();
  expect(project.tasks()).toMatchObject([{ id, status: "pending", dispatch: "exec", attempts: 0 }]);
  expect(await project.task("run")).toMatchObject({ code: 0, stdout: expect.stringContaining(`${id} completed`) });
  expect(project.result(id)).toMatchObject({
    task_id: id,
    status: "completed",
    completed_at: expect.stringMatching(/^\d{4}-.*Z$/),
    exit_code: 0,
    output: `hello ${id}\n`,
    files_changed: ["app.txt"],
    gate_results: [{ command: "true", exit_code: 0, type: "mechanical" }],
  });
  expect(project.log(id)).toContain(`hello ${id}`);
  expect(project.events().map((event) => event.type)).toEqual([
    "task.assigned",
    "task.started",
    "task.gated",
    "rail.check.started",
    "rail.check.passed",
    "task.completed",
  ]);
  expect(project.git("status", "--porcelain", "--untracked-files=all")).toBe(" M app.txt\n");
  expect((await project.task("list")).stdout).toMatch(new RegExp(`${id} +completed +exec`));
  expect((await project.task("show", id)).stdout).toContain("+two");
});

test("add defaults to codex and yolo, and nothing but run runs a queue", async () => {
  const project = newProject();
  expect((await project.task("list")).stdout).toContain("No tasks");
  expect((await project.task("run")).code).toBe(0);
  expect(project.has(".mosaic")).toBe(false);
  project.queue([execTask("brought", "touch ran")]);
  await project.add("mine", "Fix the total");
  await project.json("list");
  await project.json("show", "brought");
  expect(project.tasks()[1]).toMatchObject({ runtime: "codex", dispatch: "yolo", description: "Fix the total" });
  await project.complete("other", "--command", "true");
  expect(project.statuses()).toEqual({ brought: "pending", mine: "pending", other: "completed" });
  expect(project.has("ran")).toBe(false);
});

test("dependencies set the order, and a failure ends what depends on it", async () => {
  const project = newProject();
  const note = 'echo $AITI_TASK_ID >> "$OUTSIDE/order"';
  project.queue([
    execTask("last", note, { depends_on: ["middle", "first"] }),
    execTask("middle", note, { depends_on: ["first"] }),
    execTask("first", note),
    execTask("grandchild", note, { depends_on: ["child"] }),
    execTask("child", note, { depends_on: ["broken"] }),
    execTask("broken", "echo why >&2; exit 3"),
  ]);
  expect((await project.task("run", "--id", "last")).stderr).toContain("depends on `middle`");
  expect((await project.task("run")).code).toBe(1);
  expect(lines(project.outside("order"))).toEqual(["first", "middle", "last"]);
  expect(project.result("broken")).toMatchObject({
    status: "failed",
    exit_code: 3,
    error: expect.stringContaining("why"),
  });
  expect(project.result("grandchild")).toMatchObject({ status: "failed", reason: "dependency", attempt: 0 });
});

test("a failed gate fails the attempt, which is repeated up to max_attempts", async () => {
  const project = newProject();
  const grow = ["--command", "echo more >> app.txt", "--max-attempts"];
  const passed = await project.complete("third", ...grow, "5", "--gate", "test $(wc -l < app.txt) = 4");
  expect(passed).toMatchObject({ status: "completed", attempt: 3, error: null });
  expect((await project.json("show", "third")).diff).toContain("+more\n+more\n+more\n");
  const failed = await project.complete(
    "never",
    ...grow,
    "2",
    "--gate",
    "echo no good; exit 4",
    "--gate",
    "touch later",
  );
  expect(failed).toMatchObject({ status: "failed", attempt: 2, gate_results: [{ exit_code: 4 }] });
  expect(failed.error).toContain("no good");
  expect(project.has("later")).toBe(false);
  expect(project.tasks().map((task) => task.attempts)).toEqual([3, 2]);
});

test("as mosaic-orchestrator-run, --once runs one task and --poll-sec picks up new ones", async () => {
  const project = newProject();
  const alias = project.outside("mosaic-orchestrator-run");
  symlinkSync(BIN, alias);
  const options = { cwd: project.root, env: project.env };
  project.queue([execTask("a", "true"), execTask("b", "true")]);
  expect((await run(alias, ["--once"], options)).code).toBe(0);
  expect(project.statuses()).toEqual({ a: "completed", b: "pending" });
  const poller = start(alias, ["--poll-sec", "0.05"], options);
  await expect.poll(() => project.statuses().b).toBe("completed");
  await project.exec("c", "true");
  await expect.poll(() => project.statuses().c).toBe("completed");
  poller.kill("SIGTERM");
  expect((await poller.ended).code).toBe(0);
});

test("a terminal shows output while the task runs, without its escape codes", async () => {
  const project = newProject();
  await project.exec("live", `printf 'early \\033]0;title\\007\\n'; ${waitFor("go")}`);
  const terminal = start("script", ["-qec", `'${BIN}' task run`, "/dev/null"], { cwd: project.root, env: project.env });
  await expect.poll(() => terminal.output.stdout).toContain("live | early \\u001b]0;title");
  expect(project.statuses().live).toBe("running");
  project.release("go");
  expect((await terminal.ended).stdout).toContain("live completed");
  expect(terminal.output.stdout + (await project.task("show", "live")).stdout).not.toContain("\u001b");
});

test("the prompt arrives on standard input, untouched by any shell", async () => {
  const project = newProject();
  const prompt = `$(touch pwned) \`touch pwned\` "é" ${"x".repeat(300_000)}`;
  await aiti(["task", "add", "--id", "in", "--command", "cat > got", "-"], {
    cwd: project.root,
    env: project.env,
    input: prompt,
  });
  project.write("the brief.md", "\ufeffFrom a file");
  await project.exec("file", "cat", "--brief", "the brief.md");
  await project.task("run");
  expect(project.read("got")).toBe(prompt);
  expect(project.result("file").output).toBe("From a file");
  expect(project.has("pwned")).toBe(false);
  expect(statSync(project.path(`${QUEUE}/tasks.json`)).mode & 0o777).toBe(0o600);
});

test("a task without a dispatch uses the configured template, with its values quoted", async () => {
  const project = newProject();
  const worker = {
    command_template: `printf "%s|" {task_id} "Do: {task_title}." '{task_title}' "$(stat -c %a {task_file})"`,
  };
  project.write(`${QUEUE}/config.json`, JSON.stringify({ worker }));
  project.queue([{ id: "plain", title: "it's $(touch pwned)", status: "pending", result_path: "out/copy.json" }]);
  await project.task("run");
  expect(project.result("plain").output).toBe("plain|Do: it's $(touch pwned).|it's $(touch pwned)|600|");
  expect(JSON.parse(project.read(`${QUEUE}/out/copy.json`))).toEqual(project.result("plain"));
});

test("a flood of output is cut, and the cut is marked", async () => {
  const project = newProject();
  const result = await project.complete("flood", "--command", "head -c 20000000 /dev/zero | tr '\\0' x; echo end");
  expect(result.status).toBe("completed");
  expect(result.output).toMatch(/^\[earlier output cut\]\nx+end\n$/);
  expect(project.log("flood").slice(-100)).toContain("The log is cut here");
});

test("--root and --orch-dir work from anywhere, and a subfolder finds its repository", async () => {
  const project = newProject({ files: { "src/a.txt": "a\n" } });
  const elsewhere = { cwd: project.outside(""), env: project.env };
  const place = ["task", "--root", project.root, "--orch-dir", project.outside("queue")];
  await aiti([...place, "add", "--id", "far", "--command", "pwd"], elsewhere);
  expect(JSON.parse((await aiti([...place, "run", "--json"], elsewhere)).stdout).output).toBe(`${project.root}\n`);
  expect(project.has(".mosaic")).toBe(false);
  await aiti(["task", "add", "--id", "near", "--command", "true"], { cwd: project.path("src"), env: project.env });
  expect(project.statuses()).toEqual({ near: "pending" });
});

test("many processes add and run at once, and each task runs once, alone in the tree", async () => {
  const project = newProject();
  const command = 'mkdir "$OUTSIDE/busy" && echo $AITI_TASK_ID >> "$OUTSIDE/ran" && rmdir "$OUTSIDE/busy"';
  const ids = Array.from({ length: 24 }, (_, index) => `t${index}`);
  const runs = await Promise.all(
    ids.map((id, index) =>
      project.exec(id, command).then(() => project.task("run", ...(index % 3 ? ["--id", id] : []))),
    ),
  );
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(ids.map(() => [0, ""]));
  expect(lines(project.outside("ran")).sort()).toEqual(ids.toSorted());
  expect(Object.values(project.statuses())).toEqual(ids.map(() => "completed"));
});

test("a task's end is shown before the start of the one that waited for it", async () => {
  const project = newProject();
  const ids = Array.from({ length: 20 }, (_, index) => `t${index}`);
  project.queue(ids.map((id) => execTask(id, "true")));
  const { stdout } = await project.task("run");
  expect(stdout.match(/^t\d+ \w+/gm)).toEqual(ids.flatMap((id) => [`${id} started`, `${id} completed`]));
});
