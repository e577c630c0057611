// A temporary repository, and `aiti task` in it.

import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { aiti, BIN, cleanEnv, start, tempDir, until } from "../support/bridge.js";

export const QUEUE = ".mosaic/orchestrator";

/** Makes a tree too large to be copied whole, so that a record takes the committed files from git. */
export const LARGE_TREE = { "large.txt": "x".repeat(1 << 20) };

/** Its path has a space and non-ASCII letters, so every test covers those. */
export function newProject({ files = { "app.txt": "one\n" }, env = cleanEnv(), repository = true } = {}) {
  const root = join(tempDir("tasks"), "my prøject 项目");
  const outside = tempDir("outside");
  const options = { cwd: root, env: Object.assign(env, { OUTSIDE: outside }) };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
  const project = {
    root,
    env,
    /** A folder beside the repository, known to tasks as $OUTSIDE. */
    outside: (name) => join(outside, name),
    path: (name) => join(root, name),
    has: (name) => existsSync(join(root, name)),
    read: (name) => readFileSync(join(root, name), "utf8"),
    write(name, contents) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), contents);
    },
    files: () => filesOf(root),
    git: (...args) => execFileSync("git", [...identity, ...args], { ...options, encoding: "utf8", stdio: "pipe" }),
    task: (...args) => aiti(["task", ...args], options),
    start: (...args) => start(BIN, ["task", ...args], options),
    async json(...args) {
      const { code, stdout, stderr } = await project.task("--json", ...args);
      if (code !== 0) throw new Error(stderr || stdout);
      return JSON.parse(stdout);
    },
    add: async (id, ...args) => (await project.json("add", "--id", id, ...args)).id,
    exec: (id, command, ...args) => project.add(id, "--command", command, ...args),
    /** Runs a shell command as the task `t`. */
    change: (command, ...args) => project.complete("t", "--command", command, ...args),
    /** Adds the task, runs it alone and gives its result. */
    async complete(id, ...args) {
      await project.add(id, ...args);
      const { stderr } = await project.task("run", "--id", id);
      if (stderr) throw new Error(stderr);
      return project.result(id);
    },
    queue: (tasks) => project.write(`${QUEUE}/tasks.json`, JSON.stringify({ tasks }, null, 2)),
    tasks: () => JSON.parse(project.read(`${QUEUE}/tasks.json`)).tasks,
    statuses: () => Object.fromEntries(project.tasks().map((task) => [task.id, task.reason ?? task.status])),
    result: (id) => JSON.parse(project.read(`${QUEUE}/results/${id}.json`)),
    log: (id) => (project.has(`${QUEUE}/logs/${id}.log`) ? project.read(`${QUEUE}/logs/${id}.log`) : ""),
    logged: (id, text) => until(() => project.log(id).includes(text), `${id} logs ${text}`),
    events: () => lines(project.path(`${QUEUE}/events.ndjson`)).map((line) => JSON.parse(line)),
    /** Lets the commands made by `waitFor(name)` go on. */
    release: (name) => writeFileSync(join(outside, name), ""),
  };
  mkdirSync(root);
  for (const [name, contents] of Object.entries(files)) project.write(name, contents);
  if (repository) {
    project.git("init", "--quiet", "--initial-branch=main");
    project.git("add", "--all");
    project.git("commit", "--quiet", "--allow-empty", "--message=Start");
  }
  return project;
}

/** The mode and bytes of all in a tree but git's folder and the queue's, by path. One letter stands for each byte. */
export function filesOf(root, folder = "") {
  const found = {};
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, "latin1")]);
  for (const entry of readdirSync(at(folder), "latin1")) {
    const name = folder + entry;
    if (name === ".git" || name === ".mosaic") continue;
    const facts = lstatSync(at(name));
    const mode = (facts.mode & 0o7777).toString(8);
    if (facts.isDirectory()) Object.assign(found, { [`${name}/`]: mode }, filesOf(root, `${name}/`));
    else if (facts.isSymbolicLink()) found[name] = `-> ${readlinkSync(at(name))}`;
    else found[name] = `${mode} ${readFileSync(at(name), "latin1")}`;
  }
  return found;
}

export const waitFor = (name) => `until [ -e "$OUTSIDE/${name}" ]; do sleep 0.02; done`;

export const execTask = (id, command, fields) => ({
  id,
  title: id,
  status: "pending",
  dispatch: "exec",
  command,
  ...fields,
});

export const lines = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : []);

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The same seed gives the same whole numbers below `limit`. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
