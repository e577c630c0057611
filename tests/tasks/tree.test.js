import { chmodSync, existsSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { aiti, until } from "../support/bridge.js";
import { execTask, LARGE_TREE, newProject, QUEUE, waitFor } from "./project.js";

const change = (project, command, id = "t") => project.complete(id, "--command", command);

test("the diff is the task's own, and the index, the stash and the branches are untouched", async () => {
  const project = newProject({
    files: { ...LARGE_TREE, "app.txt": "one\n", "staged.txt": "a\n", "gone.txt": "bye\n" },
  });
  project.write("app.txt", "stashed\n");
  project.git("stash");
  project.write("staged.txt", "staged\n");
  project.git("add", "staged.txt");
  project.write("app.txt", "one\nmine\n");
  project.write("untracked é.txt", "draft\n");
  const repository = () => [
    readFileSync(project.path(".git/index")),
    project.git("for-each-ref"),
    project.git("count-objects"),
  ];
  const before = repository();

  const result = await change(
    project,
    String.raw`echo theirs >> app.txt; rm gone.txt; echo x >> "untracked é.txt"; mkdir new; printf '\0\1' > new/bin; ln -s app.txt link; chmod +x staged.txt`,
  );
  expect(result.files_changed).toEqual(["app.txt", "gone.txt", "link", "new/bin", "staged.txt", "untracked é.txt"]);
  const { diff } = await project.json("show", "t");
  expect(diff).toContain(" mine\n+theirs\n");
  expect(diff).not.toMatch(/^\+(mine|staged|draft)/m);
  expect(readlinkSync(project.path("link"))).toBe("app.txt");

  await project.json("undo", "t");
  expect(["app.txt", "gone.txt", "untracked é.txt", "staged.txt"].map(project.read)).toEqual([
    "one\nmine\n",
    "bye\n",
    "draft\n",
    "staged\n",
  ]);
  expect(["new", "link"].filter(project.has)).toEqual([]);
  expect(statSync(project.path("staged.txt")).mode & 0o111).toBe(0);
  expect(repository()).toEqual(before);
  expect((await project.task("undo", "t")).stderr).toContain("undone already");
});

test("undo keeps later edits, even on the next line, and outlives a commit and garbage collection", async () => {
  const project = newProject({ files: { "app.txt": "a\nb\nc\nd\ne\n" } });
  await change(project, "sed -i 's/b/B/; /d/d' app.txt");
  project.write("app.txt", "top\nA\nB\nc\ne\nend\n");
  project.git("commit", "--all", "--message=Later");
  project.git("gc", "--quiet", "--prune=now");
  await project.json("undo", "t");
  expect(project.read("app.txt")).toBe("top\nA\nb\nc\nd\ne\nend\n");
});

test.each([
  ["the task's line was edited", "sed -i s/one/two/ app.txt", { "app.txt": "three\n" }],
  ["the task's new file was edited", "echo a > new.txt", { "new.txt": "a\nb\n" }],
  ["a deleted file was made anew", "rm app.txt", { "app.txt": "fresh\n" }],
  ["a deleted file was made anew and is ignored", "rm app.txt", { "app.txt": "fresh\n", ".gitignore": "app.txt\n" }],
  ["a folder has taken a deleted file's place", "rm app.txt", { "app.txt/inner": "mine\n" }],
  ["an ignored folder has taken its place", "rm app.txt", { "app.txt/inner": "mine\n", ".gitignore": "app.txt\n" }],
  ["an ignored file has taken a deleted folder's place", "rm -r lib", { lib: "mine\n", ".gitignore": "lib\n" }],
])("undo refuses, and touches nothing, when %s", async (_, command, later) => {
  const project = newProject({ files: { "app.txt": "one\n", "lib/a.txt": "a\n" } });
  await change(project, `${command}; echo other > other.txt`);
  for (const [name, contents] of Object.entries(later)) project.write(name, contents);
  expect(await project.task("undo", "t")).toMatchObject({ code: 1, stderr: expect.stringContaining("changed since") });
  for (const [name, contents] of Object.entries({ ...later, "other.txt": "other\n" }))
    expect(project.read(name)).toBe(contents);
});

test("undo restores line ends and permissions exactly", async () => {
  const files = { ".gitattributes": "* text=auto\nlf.txt eol=crlf\n", "crlf.txt": "a\r\nb\r\n", "lf.txt": "a\nb" };
  const project = newProject({ files });
  chmodSync(project.path("crlf.txt"), 0o600);
  await change(project, "sed -i s/a/A/ crlf.txt lf.txt");
  await project.json("undo", "t");
  expect(Object.keys(files).map(project.read)).toEqual(Object.values(files));
  expect(statSync(project.path("crlf.txt")).mode & 0o777).toBe(0o600);
});

test("a task that edits .gitignore does not make the user's ignored files its own", async () => {
  const project = newProject({
    files: { ".gitignore": ".env\ndata/\n*.log\n", ".env": "KEY=1", "data/db": "rows", "logs/a.log": "" },
  });
  project.write("notes.txt", "mine");
  const result = await change(project, "echo notes.txt > .gitignore; echo new > logs/README");
  expect(result.files_changed).toEqual([".gitignore", "logs/README"]);
  await project.json("undo", "t");
  expect([".env", "data/db", "notes.txt"].map(project.read)).toEqual(["KEY=1", "rows", "mine"]);
});

test("undo keeps the only copy of a file that the task moved into view", async () => {
  const files = { ".gitignore": ".env\ndata/\n", ".env": "KEY=1", "data/db": "rows", "old.txt": "text" };
  // Too many to be watched.
  for (let index = 0; index < 200; index++) files[`data/${index}`] = "";
  const project = newProject({ files });
  writeFileSync(project.outside("logo"), "art");
  expect(statSync(project.outside("logo")).birthtimeMs, "the file system keeps creation times").toBeGreaterThan(0);
  const moves = 'mv .env env.txt; mv data/db "$OUTSIDE/logo" .; mv old.txt new.txt; cp -p db copy; echo ! >> db';
  // Files' times are coarse, and a move shows only by an earlier one.
  await until(() => Date.now() > statSync(project.outside("logo")).ctimeMs + 50);
  expect((await change(project, moves)).files_changed).toContain("env.txt");
  expect((await project.task("undo", "t")).stdout).toMatch(/were moved here.*: db, logo/);
  expect([".env", "db", "logo", "old.txt"].map(project.read)).toEqual(["KEY=1", "rows!\n", "art", "text"]);
  expect(["copy", "env.txt", "new.txt"].filter(project.has)).toEqual([]);
});

test("undo says that it leaves an inner repository as it is", async () => {
  const project = newProject();
  await change(project, "git clone --quiet . inner; echo two >> app.txt");
  expect(await project.json("undo", "t")).toMatchObject({
    files: ["app.txt"],
    warnings: [expect.stringMatching(/inner repositories: inner/)],
  });
});

test("a tracked queue, a nested repository and a root below the top do not disturb the record", async () => {
  const queue = JSON.stringify([execTask("t", "echo two >> page.txt")]);
  const project = newProject({ files: { "web/page.txt": "one\n", [`web/${QUEUE}/tasks.json`]: queue } });
  project.git("init", "--quiet", "vendor");
  const inWeb = (...args) => aiti(["task", "--json", ...args], { cwd: project.path("web"), env: project.env });
  expect(JSON.parse((await inWeb("run")).stdout).files_changed).toEqual(["web/page.txt"]);
  expect((await inWeb("undo", "t")).code).toBe(0);
  expect(project.read("web/page.txt")).toBe("one\n");
});

test("with the records deleted, a result still shows and new tasks are recorded", async () => {
  const project = newProject();
  await change(project, "echo two >> app.txt");
  rmSync(project.path(".git/aiti"), { recursive: true });
  expect(await project.task("show", "t")).toMatchObject({ code: 0, stdout: expect.stringContaining("is gone") });
  expect((await project.task("undo", "t")).stderr).toContain("is gone");
  await change(project, "echo three >> app.txt", "next");
  await project.json("undo", "next");
  expect(project.read("app.txt")).toBe("one\ntwo\n");
});

test("outside a repository a task runs, and undo says why it cannot", async () => {
  const project = newProject({ repository: false });
  expect((await change(project, "echo two >> app.txt")).status).toBe("completed");
  expect((await project.task("undo", "t")).stderr).toContain("outside a git repository");
  expect((await project.complete("w", "--worktree", "--command", "true")).error).toContain("needs a git repository");
});

test("undo waits for no one: it refuses while a task runs in the tree", async () => {
  const project = newProject();
  await change(project, "echo two >> app.txt");
  await project.exec("busy", `echo begun; ${waitFor("go")}`);
  const controller = project.start("run");
  await project.logged("busy", "begun");
  expect((await project.task("undo", "t")).stderr).toContain("A task is running");
  expect((await project.task("undo", "busy")).stderr).toContain("Cancel it first");
  project.release("go");
  expect((await controller.ended).code).toBe(0);
});

test("worktree tasks run in parallel, and are removed once their work is on a branch", async () => {
  const project = newProject();
  project.write("app.txt", "unsaved\n");
  // Each waits for the other, so they can only end if they overlap.
  const meet = (own, other) => `touch "$OUTSIDE/${own}"; ${waitFor(other)}; echo ${own} >> app.txt`;
  await project.exec("left", meet("left", "right"), "--worktree");
  await project.exec("right", `${meet("right", "left")}; exit 1`, "--branch", "fix/right");
  await project.exec("idle", "true", "--worktree");
  await project.exec("more", "echo more >> app.txt", "--branch", "aiti/left", "--depends-on", "left");
  await project.task("run");
  expect(project.statuses()).toEqual({ left: "completed", right: "failed", idle: "completed", more: "completed" });
  expect(project.git("show", "aiti/left:app.txt")).toBe("one\nleft\nmore\n");
  expect(project.git("show", "fix/right:app.txt")).toBe("one\nright\n");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("aiti/left\nfix/right\nmain\n");
  expect(project.git("worktree", "list").trim().split("\n")).toHaveLength(1);
  expect(project.git("status", "--porcelain")).toBe(" M app.txt\n");
  expect(project.read("app.txt")).toBe("unsaved\n");
  expect((await project.json("show", "left")).diff).toContain("+left");
  expect((await project.task("undo", "left")).stderr).toContain("on the branch aiti/left");
});

test("tasks whose ids differ only in a sign get a branch each", async () => {
  const project = newProject();
  for (const id of ["a-b", "a.b", "a b"]) {
    const { branch } = await project.complete(id, "--command", `echo ${id} >> app.txt`, "--worktree");
    expect(project.git("show", `${branch}:app.txt`)).toBe(`one\n${id}\n`);
  }
});

test("private files and folders come back private, and their record is private too", async () => {
  const modes = { key: 0o600, run: 0o600, saved: 0o640, vault: 0o700, "vault/note": 0o644 };
  const project = newProject({ files: { key: "k\n", run: "r\n", saved: "s\n", "vault/note": "n\n" } });
  const modeOf = (name) => statSync(project.path(name)).mode & 0o777;
  for (const [name, mode] of Object.entries(modes)) chmodSync(project.path(name), mode);
  await change(project, "rm -r key vault; chmod u+x run; echo new > new; mv new saved");
  await project.json("undo", "t");
  expect(Object.keys(modes).map(modeOf)).toEqual(Object.values(modes));
  expect([".git/aiti/records", ".git/aiti/copies"].map(modeOf)).toEqual([0o700, 0o700]);
});

test("a worktree stays if the user made it, or if its work is on no branch", async () => {
  const project = newProject();
  const own = project.outside("own");
  project.git("worktree", "add", "--quiet", own);
  project.queue([
    execTask("guest", "echo two >> app.txt", { worktree: own }),
    execTask("astray", "git checkout -q --detach; echo work > work.txt", { branch: "astray" }),
    execTask("option", "true", { branch: "--force" }),
  ]);
  await project.task("run");
  expect(readFileSync(`${own}/app.txt`, "utf8")).toBe("one\ntwo\n");
  await project.json("undo", "guest");
  expect(readFileSync(`${own}/app.txt`, "utf8")).toBe("one\n");
  expect(project.result("astray").metadata.warnings[0]).toContain("left in place");
  expect(existsSync(`${project.result("astray").worktree}/work.txt`)).toBe(true);
  expect(project.result("option").error).toContain("not a valid branch name");
});

test("after a crash, a worktree's work is still put on its branch", async () => {
  const project = newProject();
  await project.exec("t", `echo two >> app.txt; echo begun; ${waitFor("never")}`, "--worktree");
  const controller = project.start("run");
  await project.logged("t", "begun");
  controller.kill("SIGKILL");
  await controller.ended;
  expect((await project.json("show", "t")).result).toMatchObject({ reason: "interrupted", branch: "aiti/t" });
  expect(project.git("show", "aiti/t:app.txt")).toBe("one\ntwo\n");
  expect(project.has(`${QUEUE}/worktrees/t`)).toBe(false);
});
