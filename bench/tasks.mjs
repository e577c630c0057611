// The controller's cost: `node bench/tasks.mjs`, after `cargo build --release`. Exits with 1 if a target is missed.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { cleanEnv, ROOT, tempDir } from "../tests/support/bridge.js";

const BIN = process.env.AITI_BIN ?? join(ROOT, "target/release/aiti");
const QUEUE = ".mosaic/orchestrator";
const FILES = 50;
const ROUNDS = 40;
/** Changes a file, so that each task has a diff to record. */
const COMMAND = "echo $AITI_TASK_ID > file-0.txt";
const env = cleanEnv();

/** Milliseconds from starting the program to its exit. Throws if it fails. */
function timed(cwd, program, ...args) {
  const began = performance.now();
  execFileSync(program, args, { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  return performance.now() - began;
}

function newRepository() {
  const root = tempDir("bench");
  for (let index = 0; index < FILES; index++) writeFileSync(join(root, `file-${index}.txt`), `${index}\n`.repeat(200));
  const git = (...args) => timed(root, "git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args);
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
  return root;
}

function checkResults(root, count) {
  const found = readdirSync(join(root, QUEUE, "results")).length;
  if (found !== count) throw new Error(`${count} tasks left ${found} results.`);
}

/** A whole `aiti task run`, less the time of the same command in a bare shell. */
function overheads() {
  const root = newRepository();
  const samples = Array.from({ length: ROUNDS }, () => {
    const add = timed(root, BIN, "task", "add", "--command", COMMAND);
    const bare = timed(root, "/bin/sh", "-c", COMMAND);
    return { add, run: timed(root, BIN, "task", "run") - bare };
  });
  checkResults(root, ROUNDS);
  return samples;
}

function perDrainedTask(count) {
  const root = newRepository();
  const task = (_, index) => ({
    id: `t${index}`,
    title: "Bench",
    status: "pending",
    dispatch: "exec",
    command: COMMAND,
  });
  mkdirSync(join(root, QUEUE), { recursive: true });
  writeFileSync(join(root, QUEUE, "tasks.json"), JSON.stringify({ tasks: Array.from({ length: count }, task) }));
  const total = timed(root, BIN, "task", "run");
  checkResults(root, count);
  return total / count;
}

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
const ms = (value) => `${value.toFixed(1)} ms`;

const samples = overheads();
const [adds, runs] = ["add", "run"].map((key) => samples.map((sample) => sample[key]));
const [short, long] = [100, 1000].map(perDrainedTask);
const rows = [
  ["`aiti task add`, median", ms(quantile(adds, 0.5))],
  ["Overhead of running one `exec` task, median", ms(quantile(runs, 0.5)), "under 100 ms", quantile(runs, 0.5) < 100],
  ["The same, 95th percentile", ms(quantile(runs, 0.95))],
  ["Per task, draining 100", ms(short)],
  ["Per task, draining 1,000", ms(long)],
  ["Ratio of the two", (long / short).toFixed(2), "at most 2", long / short <= 2],
];
console.log(`${cpus().length} × ${cpus()[0].model}; a repository of ${FILES} files\n`);
console.log("| Measure | Result | Target |\n|---|---|---|");
for (const [name, result, target = "", met = true] of rows) {
  console.log(`| ${name} | ${result} | ${target}${met ? "" : " (missed)"} |`);
  if (!met) process.exitCode = 1;
}
