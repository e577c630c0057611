import { expect, test } from "vitest";
import { execTask, newProject, QUEUE } from "./project.js";

test.each([
  [{ gates: ["false"] }, "quality_gates"],
  [{ quality_gates: [], gates: ["false"] }, "quality_gates"],
  [{ quality_gates: ["true"], gate: "false" }, "quality_gates"],
  [{ checks: ["false"] }, "quality_gates"],
  [{ gatse: ["false"] }, "quality_gates"],
  [{ qualityGates: ["false"] }, "quality_gates"],
  [{ qualty_gate: ["false"] }, "quality_gates"],
  [{ dependsOn: ["first"] }, "depends_on"],
  [{ dependencies: ["first"] }, "depends_on"],
  [{ timeout: 5 }, "timeout_seconds"],
  [{ Branch: "try" }, "branch"],
  [{ work_tree: "../apart" }, "worktree"],
  [{ "system-prompt": "Be careful" }, "system_prompt"],
])("a task with %j is not started, and the key that was meant is named", async (fields, meant) => {
  const project = newProject({ repository: false });
  project.queue([execTask("first", "true", { status: "completed" }), execTask("t", "touch ran", fields)]);
  const before = project.read(`${QUEUE}/tasks.json`);
  const { code, stderr } = await project.task("run");
  expect([code, project.has("ran")]).toEqual([1, false]);
  expect(stderr).toContain(`its key "${Object.keys(fields).at(-1)}"`);
  expect(stderr).toContain(`rename it to "${meant}"`);
  expect(project.read(`${QUEUE}/tasks.json`)).toBe(before);
});

test("the other tasks still run, and then each misspelt one is named", async () => {
  const project = newProject({ repository: false });
  project.queue([
    execTask("ungated", "true", { gates: ["false"] }),
    execTask("dependent", "true", { depends_on: ["ungated"] }),
    execTask("first", "true"),
    execTask("second", "true", { depends_on: ["first"] }),
    execTask("endless", "true", { timeout: 5 }),
    execTask("third", "true"),
  ]);
  const { code, stderr } = await project.task("run");
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/`ungated` was not started.*\n.*`endless` was not started/),
  ]);
  const completed = project.tasks().filter(({ status }) => status !== "pending");
  expect(completed.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "first completed",
    "second completed",
    "third completed",
  ]);
});

test("other tools' keys, and a misspelt key of a finished task, stop nothing", async () => {
  const project = newProject({ repository: false });
  const foreign = {
    type: "coding",
    issue: "#4",
    pr: null,
    comment: "soon",
    mode: "fast",
    gated: true,
    dates: ["2026-01-01"],
    dependencies: ["lodash"],
    gate_results: [{ command: "true" }],
    retries: 0,
    timeout_seconds: 60,
    timeout_ms: 60_000,
    quality_gates: ["true"],
    gates: ["true"],
  };
  project.queue([execTask("old", "true", { status: "completed", gates: ["false"] }), execTask("t", "true", foreign)]);
  expect(await project.task("run")).toMatchObject({ code: 0, stderr: "" });
  expect(project.tasks()[1]).toMatchObject({ ...foreign, status: "completed" });
});
