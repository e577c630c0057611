// `git clean -x` and `git stash --all` delete the queue's folder, which must come back.

import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { aiti } from "../support/bridge.js";
import { execTask, lines, newProject, QUEUE, waitFor } from "./project.js";

const FILE = `${QUEUE}/tasks.json`;
const NOTE = 'echo $AITI_TASK_ID >> "$OUTSIDE/ran"';
const STASH = "git -c user.name=Test -c user.email=test@localhost stash --quiet";
const ran = (project) => lines(project.outside("ran"));
const listed = async (project) => (await project.json("list")).tasks.map(({ id, status }) => `${id} ${status}`);

/** One task has completed, and one is pending. */
async function usedProject(options) {
  const project = newProject(options);
  await project.complete("done", "--command", `${NOTE}; echo said`);
  await project.exec("waiting", NOTE);
  return project;
}

function saveAsAnEditorDoes(project, tasks) {
  project.write(`${FILE}.new`, JSON.stringify({ tasks }));
  renameSync(project.path(`${FILE}.new`), project.path(FILE));
}

test.each([
  ["git clean -fdx", "git clean -qfdx"],
  ["git stash --all", `${STASH} --all`],
  ["a stash that it pops again", `${STASH} --all; echo between; ${STASH.replace("--quiet", "pop --quiet")}`],
])("a task that runs %s loses no task, result, log or event", async (_, erase) => {
  const project = newProject();
  await project.complete("done", "--command", `${NOTE}; echo said`);
  await project.exec("eraser", `${NOTE}; echo before; ${erase}; echo after`, "--gate", "true");
  await project.exec("waiting", NOTE);
  expect(await project.task("run")).toMatchObject({ code: 0, stderr: "" });
  expect(ran(project)).toEqual(["done", "eraser", "waiting"]);
  expect(project.statuses()).toEqual({ done: "completed", eraser: "completed", waiting: "completed" });
  expect([project.result("done").output, project.log("done")]).toEqual(["said\n", "said\n"]);
  expect(project.log("eraser")).toMatch(/^before\n.*after\naiti: Gate: true\n/s);
  const ends = project.events().filter(({ type }) => type === "task.completed");
  expect(ends.map((event) => event.task_id)).toEqual(["done", "eraser", "waiting"]);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("with no controller running, the next command brings everything back, each time", async () => {
  const project = await usedProject();
  project.write(`${QUEUE}/config.json`, '{"worker": {"command_template": "true"}}');
  await project.json("list");
  const names = ["tasks.json", "config.json", "events.ndjson", "results/done.json", "logs/done.log"];
  const contents = () => names.map((name) => project.read(`${QUEUE}/${name}`));
  const before = contents();
  for (const erase of [
    ["clean", "-fdx"],
    ["stash", "--all"],
    ["clean", "-ffdX"],
  ]) {
    project.git(...erase);
    expect(project.has(FILE)).toBe(false);
    expect(await listed(project)).toEqual(["done completed", "waiting pending"]);
    expect(contents()).toEqual(before);
    expect(statSync(project.path(FILE)).mode & 0o777).toBe(0o600);
  }
});

test("a task that runs while the user cleans is not taken for interrupted, and its files come back unasked", async () => {
  const project = newProject();
  await project.exec("long", `echo begun; ${waitFor("go")}; echo went on; ${waitFor("never")}`);
  const controller = project.start("run");
  await project.logged("long", "begun");
  project.git("clean", "-fdx");
  await expect.poll(() => project.has(FILE)).toBe(true);
  expect(await listed(project)).toEqual(["long running"]);
  project.release("go");
  await project.logged("long", "begun\nwent on");
  expect(await project.json("cancel", "long")).toMatchObject({ cancelled: true });
  await controller.ended;
});

test("git stash pop still works after the queue came back, and does not turn the queue back", async () => {
  const project = await usedProject();
  project.write("app.txt", "edited\n");
  project.write("new.txt", "mine\n");
  saveAsAnEditorDoes(project, [...project.tasks(), execTask("by-hand", NOTE)]);
  project.git("stash", "--all");
  const stash = project.git("rev-parse", "stash");
  await project.task("run");
  expect(project.git("rev-parse", "stash")).toBe(stash);
  project.git("clean", "-fdx");
  await project.json("list");
  project.git("stash", "pop");
  expect([project.read("app.txt"), project.read("new.txt")]).toEqual(["edited\n", "mine\n"]);
  await project.task("run");
  expect(ran(project)).toEqual(["done", "waiting", "by-hand"]);
  expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\n");
});

test("the user's own files in the queue's folder stay in the stash, so a clean before the pop loses none", async () => {
  const project = await usedProject();
  const rules = `${project.read(`${QUEUE}/.gitignore`)}/drafts\n`;
  const own = { "notes.md": "mine\n", "drafts/next.md": "soon\n", ".gitignore": rules, "config.json": "{}" };
  for (const [name, contents] of Object.entries(own)) project.write(`${QUEUE}/${name}`, contents);
  project.git("stash", "--all");
  await project.task("run");
  project.git("clean", "-fdx");
  await project.json("list");
  project.git("stash", "pop");
  for (const [name, contents] of Object.entries(own)) expect(project.read(`${QUEUE}/${name}`)).toBe(contents);
  expect(await listed(project)).toEqual(["done completed", "waiting completed"]);
});

test("a task keeps a brief that went with the queue, but not one that the user deleted", async () => {
  const project = newProject();
  await project.exec("clean", "git clean -qfdx");
  await project.exec("again", "git clean -qfdx");
  for (const id of ["kept", "deleted"]) {
    project.write(`${id}.md`, "Fix it");
    await project.exec(id, "cat", "--brief", `${id}.md`);
  }
  rmSync(project.path("deleted.md"));
  await project.task("run");
  expect(project.result("kept")).toMatchObject({ status: "completed", output: "Fix it" });
  expect(project.log("kept")).toContain("its backup is used");
  expect(project.result("deleted").error).toContain("deleted.md does not exist");
});

test("a user who deletes the folder is told that it comes back, and how to empty the queue", async () => {
  const project = await usedProject();
  rmSync(project.path(".mosaic"), { recursive: true });
  expect((await project.task("list")).stderr).toMatch(/Restoring the queue.*delete only its tasks\.json/);
  rmSync(project.path(FILE));
  expect(await project.task("list")).toMatchObject({ stderr: "", stdout: expect.stringContaining("No tasks") });
});

test("a task that takes over an id does not get the earlier task's log and result back", async () => {
  const project = await usedProject();
  saveAsAnEditorDoes(project, []);
  await project.exec("done", "true");
  project.git("clean", "-fdx");
  await project.json("list");
  expect([project.log("done"), project.has(`${QUEUE}/results/done.json`)]).toEqual(["", false]);
});

test("the user's edits to tasks.json are obeyed, before and after an erasure", async () => {
  const project = await usedProject();
  project.queue([{ ...project.tasks()[0], status: "pending" }]);
  project.git("clean", "-fdx");
  expect(await listed(project)).toEqual(["done pending"]);
  project.git("stash", "--all");
  project.git("stash", "pop");
  saveAsAnEditorDoes(project, [execTask("other", NOTE)]);
  expect(await listed(project)).toEqual(["other pending"]);
  rmSync(project.path(FILE));
  expect(await listed(project)).toEqual([]);
  project.git("clean", "-fdx");
  expect(await listed(project)).toEqual([]);
});

test("a log that was deleted with its task does not come back", async () => {
  const project = await usedProject();
  saveAsAnEditorDoes(project, project.tasks().slice(1));
  rmSync(project.path(`${QUEUE}/logs/done.log`));
  await project.json("list");
  project.git("clean", "-fdx");
  expect(await listed(project)).toEqual(["waiting pending"]);
  expect(readdirSync(project.path(`${QUEUE}/logs`))).toEqual([]);
});

test("a tasks.json that another tool wrote into the erased folder is joined with the queue", async () => {
  const project = await usedProject();
  project.git("clean", "-fdx");
  project.queue([execTask("new", NOTE)]);
  expect(await listed(project)).toEqual(["new pending", "done completed", "waiting pending"]);
});

test("a tracked tasks.json that a stash sets back runs no task twice", async () => {
  const project = await usedProject({ files: { [FILE]: JSON.stringify([execTask("tracked", NOTE)]) } });
  await project.task("run", "--id", "tracked");
  project.git("stash", "--all");
  await project.task("run");
  expect(ran(project)).toEqual(["done", "tracked", "waiting"]);
});

test("a queue in a folder of the user's choice comes back too", async () => {
  const project = newProject();
  const options = { cwd: project.root, env: project.env };
  const task = (...args) => aiti(["task", "--orch-dir", "tools/queue", ...args], options);
  await task("add", "--id", "waiting", "--command", NOTE);
  project.git("clean", "-fdx");
  await task("run");
  expect(ran(project)).toEqual(["waiting"]);
});
