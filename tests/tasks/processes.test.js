import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { BIN, start, until } from "../support/bridge.js";
import { execTask, isAlive, lines, newProject, QUEUE, seeded, waitFor } from "./project.js";

const KILLS = Number(process.env.AITI_KILLS ?? 20);

/** Starts a child, a daemon in a session of its own, and one that also drops its environment and ignores SIGTERM. */
const SCATTER = `pids="$OUTSIDE/pids"; echo $$ >> "$pids"
  sleep 300 & echo $! >> "$pids"
  (setsid sleep 300 & echo $! >> "$pids")
  (trap '' TERM; env -i setsid /bin/sleep 300 & echo $! >> "$pids")
  echo changed >> app.txt; echo scattered`;

async function scattered(rest = "sleep 300") {
  const project = newProject();
  await project.exec("wild", `${SCATTER}; ${rest}`, "--max-attempts", "3");
  await project.exec("next", "true");
  const controller = project.start("run", "--once");
  await project.logged("wild", "scattered");
  const pids = lines(project.outside("pids"));
  expect(pids).toHaveLength(4);
  return { project, controller, alive: () => pids.filter(isAlive) };
}

test("cancel returns with every process gone, and the task can be undone", async () => {
  const { project, controller, alive } = await scattered();
  expect(alive()).toHaveLength(4);
  expect(await project.json("cancel", "wild")).toMatchObject({ cancelled: true });
  expect(alive()).toEqual([]);
  expect((await controller.ended).code).toBe(1);
  expect(project.result("wild")).toMatchObject({ status: "failed", reason: "cancelled", attempt: 1 });
  expect(await project.json("cancel", "wild")).toMatchObject({ cancelled: false });
  await project.json("undo", "wild");
  expect(project.read("app.txt")).toBe("one\n");
});

test("a task that succeeds leaves no process either", async () => {
  const { project, controller, alive } = await scattered("true");
  await controller.ended;
  expect(project.statuses().wild).toBe("completed");
  expect(alive()).toEqual([]);
});

test("the deadline ends the task's processes, and covers its gates", async () => {
  const project = newProject();
  const result = await project.complete(
    "slow",
    "--command",
    "true",
    "--gate",
    `${SCATTER}; sleep 300`,
    "--timeout",
    "1",
  );
  expect(result).toMatchObject({ status: "failed", reason: "timeout", error: expect.stringContaining("1 s") });
  expect(lines(project.outside("pids")).filter(isAlive)).toEqual([]);
});

test("Ctrl-C ends the running task and leaves the pending one", async () => {
  const { project, controller, alive } = await scattered();
  controller.kill("SIGINT");
  await controller.ended;
  expect(alive()).toEqual([]);
  expect(project.statuses()).toEqual({ wild: "interrupted", next: "pending" });
});

test("under nohup, a closing terminal stops nothing", async () => {
  const project = newProject();
  await project.exec("t", `echo begun; ${waitFor("go")}`);
  await project.exec("next", "true");
  const controller = start("nohup", [BIN, "task", "run"], { cwd: project.root, env: project.env });
  await project.logged("t", "begun");
  controller.kill("SIGHUP");
  project.release("go");
  await controller.ended;
  expect(project.statuses()).toEqual({ t: "completed", next: "completed" });
});

test("when the controller is killed its processes end, and the task is marked and not run again", async () => {
  const { project, controller, alive } = await scattered();
  controller.kill("SIGKILL");
  await expect.poll(alive).toEqual([]);
  expect((await project.task("run")).stdout).toContain("wild failed: Interrupted");
  expect(project.statuses()).toEqual({ wild: "interrupted", next: "completed" });
  expect(project.read("app.txt")).toBe("one\nchanged\n");
  await project.json("undo", "wild");
  expect(project.read("app.txt")).toBe("one\n");
});

test("undo after a killed controller leaves what was saved since, and --force takes that too", async () => {
  const { project, controller, alive } = await scattered();
  controller.kill("SIGKILL");
  await expect.poll(alive).toEqual([]);
  project.write("mine.txt", "saved after the crash\n");
  expect((await project.task("undo", "wild")).stdout).toContain("mine.txt (changed after the task was interrupted)");
  expect(["app.txt", "mine.txt"].map(project.read)).toEqual(["one\n", "saved after the crash\n"]);
  expect((await project.json("undo", "--force", "wild")).files).toEqual(["mine.txt"]);
});

test(`${KILLS} kills at random moments lose no task and run none twice`, {
  timeout: 120_000 + KILLS * 5000,
}, async () => {
  const project = newProject();
  const random = seeded(Number(process.env.AITI_SEED ?? 1));
  const command = 'echo $AITI_TASK_ID >> "$OUTSIDE/ran"; echo $AITI_TASK_ID >> app.txt';
  project.queue([execTask("first", command)]);
  const accepted = ["first"];
  for (let round = 0; round < KILLS; round++) {
    const before = project.events().length;
    await project.exec(`a${round}`, command, "--gate", "true", "--max-attempts", "2");
    accepted.push(`a${round}`);
    const controller = project.start("run", "--poll-sec", "0.01");
    // From the controller's first sign of work, so that the kill falls inside a task on a machine of any speed.
    await until(
      () =>
        project.has(`${QUEUE}/events.ndjson`) && project.read(`${QUEUE}/events.ndjson`).split("\n").length > before + 1,
    );
    const adder = project.start("add", "--id", `b${round}`, "--command", command);
    await delay(random(80));
    for (const victim of [controller, adder]) victim.kill("SIGKILL");
    await controller.ended;
    if ((await adder.ended).stdout) accepted.push(`b${round}`);
    expect(project.tasks().map(({ id }) => id)).toEqual(expect.arrayContaining(accepted));
  }
  expect((await project.task("run")).stderr).toBe("");
  const ran = lines(project.outside("ran"));
  expect(ran).toEqual([...new Set(ran)]);
  for (const [id, state] of Object.entries(project.statuses())) {
    expect(["completed", "interrupted"], project.result(id).error).toContain(state);
    expect(project.result(id).reason ?? project.result(id).status).toBe(state);
    if (state === "completed") expect(ran).toContain(id);
  }
  expect(project.git("status", "--porcelain").replace(" M app.txt\n", "")).toBe("");
});
