// What a task's record holds, and that nothing which git does to the repository takes it away.

import { execFileSync } from "node:child_process";
import { cpSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { LARGE_TREE, newProject } from "./project.js";

const GIT = "git -c user.name=Task -c user.email=task@localhost";
const PRUNE = "git reflog expire --expire=now --all; git gc --quiet --prune=now";
const shell = (project, script) => execFileSync("sh", ["-ec", script], { cwd: project.root, env: project.env });
const manyFiles = (folder) => Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`${folder}/${index}`, ""]));

test.each([
  ["a stash", "git stash --quiet --include-untracked", "git stash pop --quiet"],
  ["a stash that leaves the new file", "git stash --quiet", "git stash pop --quiet"],
  ["a stash of ignored files too", "git stash --quiet --all", "git stash pop --quiet || true"],
  [
    "a change of branch",
    "git switch -qc work; git add -A; git commit -qm Work; git switch -q main",
    "git switch -q work",
  ],
])("after %s undo says so, touches nothing, and works once the changes are back", async (_, leave, comeBack) => {
  const project = newProject();
  shell(project, "git config user.name Test; git config user.email test@localhost");
  const before = project.files();
  await project.change("echo two >> app.txt; echo new > new.txt");
  shell(project, leave);
  const away = project.files();
  expect(await project.task("undo", "t")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/app.txt.* not in the working tree/),
  });
  expect(project.files()).toEqual(away);
  shell(project, comeBack);
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
});

test("a task is undone again after git has put its changes back", async () => {
  const project = newProject();
  await project.change("echo two >> app.txt");
  project.git("commit", "--all", "--message=Work");
  await project.json("undo", "t");
  project.git("checkout", "app.txt");
  await project.json("undo", "t");
  expect(project.read("app.txt")).toBe("one\n");
});

test("a record needs none of git's objects, and says that the task moved HEAD", async () => {
  const project = newProject({ files: { ...LARGE_TREE, "app.txt": "committed\n", "staged.txt": "a\n" } });
  project.write("staged.txt", "only staged\n");
  project.git("add", "staged.txt");
  const [before, start] = [project.files(), project.git("rev-parse", "--short=10", "HEAD").trim()];
  const { metadata } = await project.change(
    `echo x | tee app.txt staged.txt; ${GIT} commit -qa --amend -m New; ${PRUNE}`,
  );
  expect(metadata.warnings).toEqual([
    expect.stringContaining(`HEAD moved while the task ran, from main at ${start} to`),
  ]);
  const after = project.files();
  shell(project, PRUNE);
  expect(() => project.git("cat-file", "-e", start)).toThrow();
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
  shell(project, PRUNE);
  await project.json("redo", "t");
  expect(project.files()).toEqual(after);
});

test.each(["git clean -qfdx", `${GIT} stash --quiet --all`])(
  "undo brings back what a task's `%s` took",
  async (command) => {
    const project = newProject({ files: { ".gitignore": ".env\n", ".env": "KEY=1\n" } });
    project.write("drafts/idea.md", "mine\n");
    const before = project.files();
    expect((await project.change(command)).files_changed).toEqual([".env", "drafts/idea.md"]);
    await project.json("undo", "t");
    expect(project.files()).toEqual(before);
  },
);

test("no line end is converted and no filter applied, in either direction", async () => {
  const project = newProject({ files: { ...LARGE_TREE, ".gitattributes": "*.up filter=upper\n*.id ident\n" } });
  shell(project, "git config core.autocrlf true; git config filter.upper.clean 'tr a-z A-Z'");
  const files = {
    mixed: "a\r\nb\nc\r\n",
    gone: "a\nb\r\n",
    lf: "a\nb\n",
    "x.up": "a\nb\n",
    "x.id": "$Id: mine $\nb\n",
  };
  for (const [name, contents] of Object.entries(files)) project.write(name, contents);
  shell(project, `touch -d '1 hour ago' *; git add --all 2>&1; ${GIT} commit --quiet --message=More`);
  const before = project.files();
  await project.change("sed -i s/b/d/ mixed x.up x.id; rm gone lf");
  const after = project.files();
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
  await project.json("redo", "t");
  expect(project.files()).toEqual(after);
});

test("undo works on a file whose line ends a checkout has converted since", async () => {
  const project = newProject({ files: { "app.txt": "a\nb\n" } });
  await project.change("sed -i s/b/B/ app.txt; echo new > new.txt");
  shell(project, `git config core.autocrlf true; ${GIT} stash -qu 2>&1; git stash pop --quiet 2>&1`);
  expect(project.read("app.txt")).toBe("a\r\nB\r\n");
  await project.json("undo", "t");
  expect([project.read("app.txt"), project.has("new.txt")]).toEqual(["a\r\nb\r\n", false]);
});

test("ignored files and those that git is told not to check are recorded, and the rest is named", async () => {
  const files = {
    ...LARGE_TREE,
    ".gitignore": ".env.local\nnode_modules/\nlocal/\n",
    ".env.local": "KEY=old\n",
    "local/a.json": "{}",
  };
  const project = newProject({ files: { ...files, assumed: "a\n", skipped: "s\n", ...manyFiles("node_modules") } });
  shell(project, "git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped");
  project.write("assumed", "b\n");
  const before = project.files();
  const result = await project.change("echo KEY=new | tee .env.local local/a.json local/b.json assumed skipped");
  expect(result.files_changed).toEqual([".env.local", "assumed", "local/a.json", "local/b.json", "skipped"]);
  const { stdout } = await project.task("show", "t");
  expect(stdout).toMatch(/Not watched.*: node_modules\/\n/);
  expect(stdout).toContain("b/.env.local\nIgnored by git");
  expect(stdout).not.toContain("KEY=old");
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
});

test("the text of an ignored file is in no diff, file of the queue or git object", async () => {
  const project = newProject({ files: { ".gitignore": "*.local\n", ".env.local": "KEY=hunter2\n" } });
  project.write("token", "hunter4\n");
  await project.change("sed -i.bak s/2/3/ .env.local; echo token >> .gitignore; echo more >> token");
  const { stdout } = await project.task("show", "t");
  expect(stdout).toContain("b/.env.local.bak\nnew file mode 100644\nA copy of .env.local");
  expect(stdout + shell(project, "find .mosaic -type f -exec cat {} +")).not.toContain("hunter");
  expect(project.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("hunter");
});

test("a huge file is not copied, and its loss is reported like that of a folder that was not watched", async () => {
  const project = newProject({ files: { ".gitignore": "cache/\n", "app.txt": "one\n", ...manyFiles("cache") } });
  for (const name of ["film.mov", "dump.sql"]) {
    project.write(name, "");
    truncateSync(project.path(name), 1 << 30);
  }
  const { files_changed, metadata } = await project.change("echo two >> app.txt; rm -r dump.sql cache");
  expect(files_changed).toEqual(["app.txt", "dump.sql"]);
  expect(metadata.warnings).toEqual([
    expect.stringMatching(/undo cannot restore them: dump.sql/),
    expect.stringMatching(/undo cannot restore them: cache/),
  ]);
  expect(Number.parseInt(shell(project, "du -sk --apparent-size .git/aiti"), 10)).toBeLessThan(1024);
  expect(await project.json("undo", "t")).toMatchObject({ files: ["app.txt"], left_alone: [{ state: "unrecorded" }] });
});

test("a worktree's ignored output is named as it goes", async () => {
  const project = newProject({ files: { ".gitignore": "dist/\n*.pem\n" } });
  await project.exec("t", "mkdir dist; echo x | tee dist/app.js key.pem src.js", "--worktree");
  expect((await project.task("run")).stdout).toContain("removed with the worktree: dist/, key.pem.");
  expect(project.result("t").files_changed).toEqual(["src.js"]);
});

test("the diff is a patch that git applies", async () => {
  const long = Array.from({ length: 40 }, (_, index) => `line ${index}\n`).join("");
  const project = newProject({
    files: { long, "a b": "no end", old: "moved\n", gone: "x\n", tool: "t\n", kind: "k\n" },
  });
  const copy = newProject({ files: {}, repository: false });
  cpSync(project.root, copy.root, { recursive: true });
  await project.change(`sed -i '1d; 12s/line/LINE/; 25a more
    $d' long; printf ' yet' >> "a b"; mv old new; rm gone; chmod +x tool; ln -sf long kind; echo q > 'q"é'; touch empty`);
  const { diff } = await project.json("show", "t");
  expect(diff).toContain("rename from old\nrename to new\n");
  execFileSync("git", ["apply"], { cwd: copy.root, env: copy.env, input: diff });
  expect(copy.files()).toEqual(project.files());
});
