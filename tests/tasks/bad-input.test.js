import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aiti, BIN, ROOT, run } from "../support/bridge.js";
import { execTask, newProject, QUEUE, waitFor } from "./project.js";

const FILE = `${QUEUE}/tasks.json`;
const queueOf = (...tasks) => JSON.stringify({ tasks }, null, 2);

test("a BOM, CRLF and a bare list are read, and unknown keys survive in their order", async () => {
  const project = newProject();
  const task = { zebra: { deep: [1, null] }, ...execTask("a", "true"), pr: null, worktree: "", depends_on: null };
  project.write(FILE, `\ufeff${JSON.stringify({ owner: "me", tasks: [task] }, null, 2).replaceAll("\n", "\r\n")}`);
  expect((await project.task("run")).code).toBe(0);
  expect(JSON.parse(project.read(FILE))).toMatchObject({ owner: "me", tasks: [{ ...task, status: "completed" }] });
  expect(Object.keys(project.tasks()[0]).slice(0, 9)).toEqual(Object.keys(task));
  project.write(FILE, JSON.stringify([execTask("b", "true")]));
  await project.task("run");
  expect(project.statuses()).toEqual({ b: "completed" });
});

test("half an emoji, and a count written as 2.0, are read", async () => {
  const project = newProject();
  project.write(FILE, '[{"id": "a", "title": "Cut \\ud83d", "command": "false", "max_attempts": 2.0}]');
  await project.task("run");
  expect(project.tasks()).toMatchObject([{ title: "Cut \ufffd", attempts: 2 }]);
  expect((await project.task("run", "--id", "a")).stdout).toContain("a has already ended");
});

test.each([
  ["a missing comma", '{"tasks": [\n  {"id": "a"\n   "title": "b"}]}', /line 3 column 4/],
  ["an empty file", "", /line 1 column 0/],
  ["text after the end", '{"tasks": []}\n}', /line 2 column 1/],
  ["no list", '{"task": []}', /missing field `tasks`/],
  ["UTF-16", Buffer.from('\ufeff{"tasks": []}', "utf16le"), /Save it as UTF-8/],
  ["a wrong type", queueOf({ id: "a", max_attempts: "2" }), /tasks\[0\]\.max_attempts.*line 5 column/],
  ["half an attempt", queueOf({ id: "a", max_attempts: 1.5 }), /max_attempts: expected a whole number/],
  ["an unknown status", queueOf({ id: "a", status: "done" }), /`done`.*`completed`.*line 5/],
  ["endless nesting", `{"tasks": [], "x": ${"[".repeat(5000)}`, /recursion limit/],
  ["duplicate ids", queueOf({ id: "a" }, { id: "a" }), /Duplicate task id `a`/],
  ["an id that is a path", queueOf({ id: "../../x" }), /plain name, not a path/],
  ["an unknown dependency", queueOf({ id: "a", depends_on: ["ghost"] }), /`a` has the unknown dependency `ghost`/],
  [
    "a cycle",
    queueOf({ id: "x", depends_on: ["a"] }, { id: "a", depends_on: ["b"] }, { id: "b", depends_on: ["a"] }),
    /cycle: a -> b -> a/,
  ],
  ["a result outside", queueOf({ id: "a", result_path: "../../package.json" }), /result_path/],
  ["a negative timeout", queueOf({ id: "a", timeout_seconds: -1 }), /timeout of task `a`/],
])("a queue with %s is reported and never overwritten", async (_, contents, cause) => {
  const project = newProject({ files: { [FILE]: contents }, repository: false });
  for (const args of [["run"], ["add", "--command", "true"]]) {
    const { code, stderr } = await project.task(...args);
    expect(code).toBe(1);
    expect(stderr).toContain("tasks.json");
    expect(stderr).toMatch(cause);
  }
  expect(readFileSync(project.path(FILE))).toEqual(Buffer.from(contents));
});

test("add refuses what could not run, and leaves the queue as it was", async () => {
  const project = newProject();
  await project.exec("a", "true");
  const before = project.read(FILE);
  const refusals = [
    [["--id", "A", "x"], "Duplicate task id"],
    [["--id", "a/b", "x"], "not a path"],
    [["--id", "..", "x"], "not a path"],
    [["--depends-on", "ghost", "x"], "unknown dependency `ghost`"],
    [["--id", "me", "--depends-on", "me", "x"], "cycle: me -> me"],
    [["--timeout", "0", "x"], "must be above 0"],
    [[" "], "give a prompt"],
    [["--dispatch", "exec", "x"], "needs --command"],
    [["--runtime", "pi", "--command", "ls", "x"], "pi takes no --command"],
    [["--brief", "nowhere.md"], "Cannot read the brief"],
  ];
  for (const [args, cause] of refusals) {
    expect(await project.task("add", ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  const huge = await aiti(["task", "add", "-"], { cwd: project.root, env: project.env, input: "x".repeat(2 << 20) });
  expect(huge.stderr).toContain("1 MiB");
  for (const args of [["show"], ["cancel"], ["undo"], ["run", "--id"]]) {
    expect((await project.task(...args, "ghost")).stderr).toContain("There is no task `ghost`");
  }
  expect(project.read(FILE)).toBe(before);
});

test("a queue that breaks while a task runs loses no result, and cannot block a cancel", async () => {
  const project = newProject();
  await project.exec("a", `echo begun; ${waitFor("never")}`);
  const controller = project.start("run");
  await project.logged("a", "begun");
  const good = project.read(FILE);
  project.write(FILE, "{oops");
  expect((await project.task("cancel", "a")).stderr).toContain("line 1 column 2");
  expect((await controller.ended).stderr).toContain("line 1 column 2");
  expect(project.read(FILE)).toBe("{oops");
  project.write(FILE, good);
  expect((await project.json("list")).tasks).toMatchObject([{ status: "failed", reason: "cancelled" }]);
});

test("files over their limits are refused without being read", async () => {
  const project = newProject();
  const capped = (...args) =>
    run("/bin/sh", ["-c", 'ulimit -d 300000; exec "$0" task "$@"', BIN, ...args], {
      cwd: project.root,
      env: project.env,
    });
  const makeHuge = (name) => {
    project.write(name, "");
    truncateSync(project.path(name), 4 * 2 ** 30);
  };
  project.write(".gitignore", "brief.md\n");
  project.queue([execTask("brief", "cat", { brief_path: "brief.md" }), { id: "config", status: "pending" }]);
  for (const name of ["brief.md", `${QUEUE}/config.json`]) makeHuge(name);
  project.write(".git/info/exclude", "config.json\n");
  expect((await capped("run")).stderr).toContain("config.json is over the limit of 1 MiB");
  expect(project.result("brief").error).toContain("brief.md is over the limit of 1 MiB");
  expect(project.statuses().config).toBe("pending");
  makeHuge(`${QUEUE}/results/brief.json`);
  expect((await capped("show", "brief")).stderr).toContain("brief.json is over the limit of 16 MiB");
  makeHuge(FILE);
  expect((await capped("list")).stderr).toContain("tasks.json is over the limit of 64 MiB");
});

test("no command passes escape codes to the terminal", async () => {
  const project = newProject();
  const codes = "\u001b]0;title\u0007\u009b2J\u202e";
  const command = 'cat | tee "$NAME"; false';
  project.env.NAME = `file${codes}`;
  const outputs = [await project.task("add", "--id", "t", "--command", command, codes)];
  for (const args of [["run"], ["list"], ["show", "t"], ["--json", "show", "t"], ["undo", "t"], ["show", codes]]) {
    outputs.push(await project.task(...args));
    expect(outputs.at(-1).stdout + outputs.at(-1).stderr).toContain("\\u001b]0;title");
  }
  const printed = outputs.map(({ stdout, stderr }) => stdout + stderr).join("");
  expect([..."\u001b\u0007\u009b\u202e"].filter((code) => printed.includes(code))).toEqual([]);
});

test("a write that fails is reported, and the queue stays whole", async () => {
  const project = newProject();
  await project.exec("a", "true");
  const limited = `trap '' XFSZ; ulimit -f 4; exec "$0" task add "$1"`;
  const refused = await run("/bin/sh", ["-c", limited, BIN, "x".repeat(20_000)], {
    cwd: project.root,
    env: project.env,
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Check the free space") });
  await project.task("run");
  expect(project.statuses()).toEqual({ a: "completed" });
});

test("links that a repository brings are not written through", async () => {
  const project = newProject();
  project.queue([execTask("a", "echo text")]);
  writeFileSync(project.outside("precious"), "mine");
  mkdirSync(project.path(`${QUEUE}/logs`));
  for (const name of ["logs/a.log", "events.ndjson"])
    symlinkSync(project.outside("precious"), project.path(`${QUEUE}/${name}`));
  await project.task("run");
  expect(project.result("a").error).toContain("Cannot write");
  expect(readFileSync(project.outside("precious"), "utf8")).toBe("mine");
});

test("a queue of format 1 opens whole, and goes on from where it was", async () => {
  const project = newProject();
  const fixture = join(ROOT, "tests/fixtures/format-1/queue");
  const stored = (name) => JSON.parse(readFileSync(join(fixture, name), "utf8"));
  cpSync(fixture, project.path(QUEUE), { recursive: true });
  const { tasks } = stored("tasks.json");
  const listed = (await project.json("list")).tasks;
  expect(listed.filter(({ id }) => id !== "crashed")).toEqual(tasks.filter(({ id }) => id !== "crashed"));
  const results = readdirSync(join(fixture, "results"));
  expect(results).toHaveLength(4);
  for (const name of results) {
    expect((await project.json("show", name.replace(".json", ""))).result).toEqual(stored(`results/${name}`));
  }
  await project.task("run", "--id", "waiting");
  expect(project.statuses()).toEqual({
    done: "completed",
    gated: "failed",
    orphan: "dependency",
    dropped: "cancelled",
    crashed: "interrupted",
    waiting: "completed",
    agent: "pending",
  });
  expect(project.read(`${QUEUE}/events.ndjson`).startsWith(readFileSync(join(fixture, "events.ndjson"), "utf8"))).toBe(
    true,
  );
});
