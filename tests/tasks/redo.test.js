// Undo and redo are each other's exact opposite, and the user chooses their files.

import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../support/bridge.js";
import { newProject, waitFor } from "./project.js";
import { bareProject, CLAUDE_SUCCESS, claudeCall, installClaude } from "./stand-ins.js";

const ticks = async (project, ...args) =>
  Object.fromEntries((await project.json(...args, "--dry-run", "t")).files.map((file) => [file.path, file.chosen]));

test("undo and redo give back every byte, mode, link and folder, however often", async () => {
  const files = { text: "a\r\nb\nc", script: "run\n", swapped: "file\n", "folder/in": "in\n", "lib/a": "a\n" };
  const project = newProject({ files });
  chmodSync(project.path("script"), 0o640);
  chmodSync(project.path("folder"), 0o750);
  symlinkSync("text", project.path("link"));
  mkdirSync(project.path("uploads"));
  const before = project.files();
  await project.change(String.raw`sed -i s/b/B/ text; chmod 4751 script; ln -sfn nowhere link; touch uploads/empty
    rm swapped; mkdir -m 710 swapped; printf '\0\377' > swapped/bin; rm -r folder; echo file > folder
    mv lib moved; ln -s moved lib; echo odd > "$(printf 'caf\351\n"x')"`);
  const after = project.files();
  for (let round = 0; round < 2; round++) {
    await project.json("undo", "t");
    expect(project.files()).toEqual(before);
    expect((await project.task("list")).stdout).toMatch(/^t +undone/);
    await project.json("redo", "t");
    expect(project.files()).toEqual(after);
    expect((await project.task("list")).stdout).toMatch(/^t +completed/);
  }
  expect((await project.task("redo", "t")).stderr).toContain("nothing to redo");
});

test("a file saved while a shell task ran has a tick, can be left out, and comes back with redo", async () => {
  const project = newProject();
  await project.exec("t", `echo two >> app.txt; echo begun; ${waitFor("go")}`);
  const controller = project.start("run");
  await project.logged("t", "begun");
  project.write("notes/today.md", "mine\n");
  project.release("go");
  await controller.ended;
  const after = project.files();
  expect((await project.task("undo", "--dry-run", "t")).stdout).toBe(
    "[x] change   app.txt\n[x] remove   notes/today.md\n",
  );
  expect(project.files()).toEqual(after);

  await project.json("undo", "t");
  expect(project.has("notes")).toBe(false);
  expect((await project.json("redo", "t", "--only", "notes")).files).toEqual(["notes/today.md"]);
  expect(["app.txt", "notes/today.md"].map(project.read)).toEqual(["one\n", "mine\n"]);
  await project.json("redo", "t");
  expect((await project.json("undo", "t", "--except", "./notes/today.md")).files).toEqual(["app.txt"]);
  expect((await project.task("list")).stdout).toContain("partly undone");
  expect((await project.task("undo", "t", "--only", "nots")).stderr).toContain("did not change nots");
  expect(project.read("notes/today.md")).toBe("mine\n");
});

test("a file that the agent's events do not name has no tick, unless it changed while the gates ran", async () => {
  const project = bareProject();
  const events = [claudeCall("1", "Edit", { file_path: project.path("app.txt") }), CLAUDE_SUCCESS];
  const work = `echo two >> app.txt; echo begun; until [ -e "$OUTSIDE/go" ]; do /bin/sleep 0.02; done`;
  installClaude(project, { events, work });
  await project.add("t", "--runtime", "claude", "--gate", "echo built > out.txt", "Fix it");
  const controller = project.start("run");
  await project.logged("t", "begun");
  project.write("notes.md", "mine\n");
  // Files' times are coarse, and the save must be seen to come before the gates.
  await until(() => Date.now() > statSync(project.path("notes.md")).ctimeMs + 50);
  project.release("go");
  await controller.ended;
  const { result, diff } = await project.json("show", "t");
  expect(result).toMatchObject({
    files_changed: ["app.txt", "out.txt"],
    metadata: { changed_by_others: ["notes.md"] },
  });
  expect(diff).not.toContain("notes.md");
  expect(await ticks(project, "undo")).toEqual({ "app.txt": true, "notes.md": false, "out.txt": true });
  expect((await project.task("undo", "t")).stdout).toMatch(/^Undid t.*Left alone: notes.md/s);
  expect(project.files()).toEqual({ "app.txt": "644 one\n", "notes.md": "644 mine\n" });
});

test("a file saved while an agent edited and ran commands stays, and what those commands name is undone", async () => {
  const project = bareProject({
    files: { "app.txt": "one\n", "src/a b.js": "", "src/mine.js": "", "lib/x": "", old: "" },
  });
  const command = `cd '${project.root}' && sed -i s/a/b/ "src/a b.js" lib/* && npm test`;
  const events = [
    claudeCall("1", "Edit", { file_path: project.path("app.txt") }),
    claudeCall("2", "Bash", { command }),
    CLAUDE_SUCCESS,
  ];
  const work = 'for file in app.txt "src/a b.js" lib/x src/mine.js notes.md; do echo new > "$file"; done; /bin/rm old';
  installClaude(project, { events, work });
  await project.complete("t", "--runtime", "claude", "Fix it");
  const after = project.files();
  expect((await project.json("show", "t")).diff).toContain("b/notes.md");
  expect((await project.task("undo", "t")).stdout).toMatch(/^Reverted part of t.*Left alone: notes.md \(not named/s);
  expect(project.git("status", "--porcelain")).toBe(" M src/mine.js\n?? notes.md\n");
  await project.json("undo", "t", "--all");
  expect(project.git("status", "--porcelain")).toBe("");
  await project.json("redo", "t");
  expect(project.files()).toEqual(after);
});

test.each([
  ["deleted", () => []],
  ["run again", (task) => [{ ...task, status: "pending", command: "echo other > other.txt" }]],
])("what an undo removed comes back after its task was %s", async (_, edit) => {
  const project = newProject();
  await project.change("echo mine > notes.md");
  await project.json("undo", "t");
  expect(await project.json("list")).not.toHaveProperty("earlier_runs");
  project.queue(edit(project.tasks()[0]));
  await project.task("run");
  const [{ record, files }] = (await project.json("list")).earlier_runs;
  expect(files).toEqual(["notes.md"]);
  expect((await project.task("redo", "t")).stderr).toContain(`aiti task redo ${record}`);
  await project.json("redo", record);
  expect(project.read("notes.md")).toBe("mine\n");
  expect(await project.json("list")).not.toHaveProperty("earlier_runs");
});

test("redo brings back the edits that undo kept, and keeps those made since", async () => {
  const project = newProject({ files: { "app.txt": "a\nb\nc\n" } });
  await project.change("sed -i s/b/B/ app.txt");
  project.write("app.txt", "top\na\nB\nc\n");
  await project.json("undo", "t");
  project.write("app.txt", `${project.read("app.txt")}end\n`);
  await project.json("redo", "t");
  expect(project.read("app.txt")).toBe("top\na\nB\nc\nend\n");
});

test("redo takes back the undo, and not what the user took back by hand", async () => {
  const project = newProject();
  await project.change("echo two >> app.txt; echo new > new.txt");
  for (const command of ["undo", "redo"]) await project.json(command, "t");
  rmSync(project.path("new.txt"));
  for (const command of ["undo", "redo"]) await project.json(command, "t");
  expect(project.files()).toEqual({ "app.txt": "644 one\ntwo\n" });
});

test("an edit that is in the way is replaced only on request, and the opposite command brings it back", async () => {
  const project = newProject();
  await project.change("echo two >> app.txt; echo task > new.txt");
  await project.json("undo", "t");
  project.write("new.txt", "mine\n");
  const edited = project.files();
  expect(await project.task("redo", "t")).toMatchObject({ code: 1, stderr: expect.stringContaining("--overwrite") });
  expect(project.files()).toEqual(edited);
  await project.json("redo", "t", "--overwrite");
  expect(project.read("new.txt")).toBe("task\n");
  await project.json("undo", "t");
  expect(project.files()).toEqual(edited);
});

test("an ignored database that a task renamed and changed comes back on both sides, with its journal", async () => {
  const project = newProject({ files: { ".gitignore": "data/\n", "data/app.db": "SQLite format 3\0rows" } });
  project.write("data/app.db-wal", "the latest rows");
  const before = project.files();
  await project.change("mv data/app.db shop.db; rm data/app.db-wal; sed -i s/rows/more/ shop.db");
  const after = project.files();
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
  await project.json("redo", "t");
  expect(project.files()).toEqual(after);
});

test("what the running app writes neither holds up an undo nor is undone by default", async () => {
  const files = { ".gitignore": "dev.*\n", "app.txt": "one\n", "dev.db": "SQLite format 3\0", "dev.cache": "1" };
  const project = newProject({ files });
  await project.change("echo two >> app.txt; echo row >> dev.db; echo row > dev.db-wal; echo 2 > dev.cache");
  project.write("dev.cache", "3");
  expect(await ticks(project, "undo")).toEqual({
    "app.txt": true,
    "dev.cache": false,
    "dev.db": false,
    "dev.db-wal": false,
  });
  expect((await project.task("undo", "t")).stdout).toMatch(/^Undid t.*Left alone: dev.db \(a database/s);
  await project.json("undo", "t", "--all", "--overwrite");
  expect(Object.keys(files).map(project.read)).toEqual(Object.values(files));
});
