// An undo under a full disk, a folder that cannot be written, Ctrl-C and a kill.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, watch } from "node:fs";
import { expect, test } from "vitest";
import { BIN } from "../support/bridge.js";
import { filesOf, newProject } from "./project.js";

/** Runs a script that may mount file systems of its own. They end with it. */
const withMounts = (project, script) =>
  execFileSync("unshare", ["-rm", "sh", "-ec", script], {
    cwd: project.root,
    env: { ...project.env, AITI: BIN },
    encoding: "utf8",
  });

test("however little space is left, an undo is whole or touches nothing", async () => {
  const text = "a line of the file\n".repeat(2000);
  const project = newProject({ files: { "a.txt": `one\n${text}`, "b.txt": `one\n${text}`, "gone.txt": text } });
  await project.change("sed -i s/one/two/ a.txt b.txt; rm gone.txt; echo new > new.txt");
  project.write("b.txt", `two\n${text}my later edit\n`);
  const edited = project.files();
  mkdirSync(project.outside("disk"));
  withMounts(
    project,
    `mount -t tmpfs -o size=2m small "$OUTSIDE/disk"; cp -a . "$OUTSIDE/disk/project"; cd "$OUTSIDE/disk/project"
    cat /dev/zero > ../filler 2> /dev/null || true
    for try in $(seq 100 140); do
      "$AITI" task undo t > /dev/null 2> "$OUTSIDE/said" && break
      grep -q "not undone" "$OUTSIDE/said"
      cp -a . "$OUTSIDE/refused-$try"
      truncate --size=-16K ../filler
    done
    cp -a . "$OUTSIDE/undone"; rm ../filler; "$AITI" task redo t; cp -a . "$OUTSIDE/redone"`,
  );
  const refusals = readdirSync(project.outside("")).filter((name) => name.startsWith("refused"));
  expect(refusals.length).toBeGreaterThan(3);
  for (const name of refusals) expect(filesOf(project.outside(name)), name).toEqual(edited);
  expect(filesOf(project.outside("undone"))).toEqual({
    "a.txt": `644 one\n${text}`,
    "b.txt": `644 one\n${text}my later edit\n`,
    "gone.txt": `644 ${text}`,
  });
  expect(filesOf(project.outside("redone"))).toEqual(edited);
});

test("when one file cannot be written the others are put back, and a mounted folder is no obstacle", async () => {
  const project = newProject({ files: { "a.txt": "a\n", "gone/b.txt": "b\n", "mounted/c.txt": "c\n" } });
  const before = project.files();
  await project.change("echo more | tee -a a.txt mounted/c.txt; rm -r gone; mkdir new; echo new > new/d.txt");
  const after = project.files();
  const said = withMounts(project, 'mount --bind -o ro mounted mounted; "$AITI" task undo t 2>&1 || true');
  expect(said).toMatch(/nothing was touched.*mounted\/c.txt/);
  expect(project.files()).toEqual(after);
  withMounts(project, 'mount --bind mounted mounted; "$AITI" task undo t');
  expect(project.files()).toEqual(before);
});

/** Signals an undo of many private files as soon as it touches the first. */
async function signalledUndo(signal) {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`src/${index}`, `${index}\n`]));
  const project = newProject({ files: {} });
  for (const [name, contents] of Object.entries(files)) project.write(name, contents);
  execFileSync("chmod", ["-R", "go-rwx", project.path("src")]);
  const before = project.files();
  await project.change("for file in src/*; do echo more >> $file; done");
  const after = project.files();
  const undo = project.start("undo", "t");
  const watcher = watch(project.path("src"), () => undo.kill(signal));
  const ended = await undo.ended;
  watcher.close();
  return { project, before, after, ended };
}

test("Ctrl-C does not stop an undo that has begun to write", async () => {
  const { project, before, ended } = await signalledUndo("SIGINT");
  expect(ended.code).toBe(0);
  expect(project.files()).toEqual(before);
});

test.each(["undo", "redo"])("after a kill every file is whole, and %s goes on from there", async (command) => {
  const { project, before, after } = await signalledUndo("SIGKILL");
  const left = project.files();
  expect(Object.keys(left)).toEqual(Object.keys(before));
  expect(Object.keys(left).filter((name) => left[name] !== before[name] && left[name] !== after[name])).toEqual([]);
  await project.task(command, "t");
  expect(project.files()).toEqual(command === "undo" ? before : after);
});

test("a task whose record could not be finished for lack of space can still be undone", async () => {
  const project = newProject();
  project.write("draft.txt", "mine\n");
  const before = project.files();
  await project.exec("t", "rm draft.txt; head -c 100000 /dev/zero > made.bin");
  const said = withMounts(
    project,
    `mkdir -p .git/aiti/records; mount -t tmpfs -o size=16k small .git/aiti/records; "$AITI" task run`,
  );
  expect(said).toContain("Cannot record what the task changed");
  await project.json("undo", "t");
  expect(project.files()).toEqual(before);
});
