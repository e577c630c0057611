// Random commands, checked after each against a simple model of the queue.

import { expect, test } from "vitest";
import { lines, newProject, seeded } from "./project.js";

const SEEDS = process.env.AITI_SEED ? [Number(process.env.AITI_SEED)] : [1, 2, 3];
const STEPS = 45;

class Model {
  tasks = new Map();
  ran = [];

  stateOf = (id) => this.tasks.get(id).state;

  /** Ends the task if it can end now. Returns whether it ran. */
  advance(task) {
    const needs = task.needs.map(this.stateOf);
    if (needs.some((state) => !["pending", "completed"].includes(state))) task.state = "dependency";
    if (task.state !== "pending" || needs.includes("pending")) return false;
    this.ran.push(...Array(Math.min(task.failures + 1, task.maxAttempts)).fill(task.id));
    task.state = task.failures < task.maxAttempts ? "completed" : "failed";
    return true;
  }

  pending = () => [...this.tasks.values()].filter((task) => task.state === "pending");

  once = () => this.pending().some((task) => this.advance(task));
}

test.each(SEEDS)("the queue follows its model, from seed %i", async (seed) => {
  const project = newProject({ repository: false });
  const random = seeded(seed * 7919);
  const model = new Model();
  const anyId = () => `t${random(model.tasks.size + 1)}`;
  const succeeds = async (...args) => (await project.task(...args)).code === 0;

  async function add() {
    const id = random(8) ? `t${model.tasks.size}` : anyId();
    const needs = Array.from({ length: random(3) }, anyId);
    const [failures, maxAttempts] = [random(4) ? 0 : 1 + random(2), 1 + random(2)];
    const command = `echo ${id} >> "$OUTSIDE/ran"; test $(grep -cx ${id} "$OUTSIDE/ran") -gt ${failures}`;
    const options = ["--max-attempts", String(maxAttempts), ...needs.flatMap((need) => ["--depends-on", need])];
    const valid = !model.tasks.has(id) && needs.every((need) => model.tasks.has(need));
    expect(await succeeds("add", "--id", id, "--command", command, ...options)).toBe(valid);
    if (valid) model.tasks.set(id, { id, needs, failures, maxAttempts, state: "pending" });
  }
  async function cancel() {
    const id = anyId();
    expect(await succeeds("cancel", id)).toBe(model.tasks.has(id));
    if (model.tasks.get(id)?.state === "pending") model.tasks.get(id).state = "cancelled";
  }
  async function runOne() {
    const id = model.pending().at(-1)?.id ?? anyId();
    const task = model.tasks.get(id);
    if (task?.state === "pending" && !task.needs.map(model.stateOf).includes("pending")) model.advance(task);
    expect(await succeeds("run", "--id", id)).toBe(task?.state === "completed");
  }
  async function runOnce() {
    await project.task("run", "--once");
    model.once();
  }
  async function drain() {
    await project.task("run", "--jobs", "1");
    while (model.once());
  }

  const moves = [...Array(8).fill(add), cancel, runOne, runOnce, runOnce];
  for (let step = 1; step <= STEPS; step++) {
    const move = step % 15 ? moves[random(moves.length)] : drain;
    await move();
    const expected = Object.fromEntries([...model.tasks.values()].map(({ id, state }) => [id, state]));
    expect(model.tasks.size ? project.statuses() : {}, `step ${step}: ${move.name}`).toEqual(expected);
    expect(lines(project.outside("ran"))).toEqual(model.ran);
  }
  expect(model.ran.length).toBeGreaterThan(3);
  for (const { id, state } of model.tasks.values())
    expect(project.result(id).reason ?? project.result(id).status).toBe(state);
});
