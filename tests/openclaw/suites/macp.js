import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aiti, BIN, tempDir } from "../../support/bridge.js";
import { eventually, held, play, world } from "../world.js";

const QUEUE = ".mosaic/orchestrator";
let spawns = 0;

function repository(folder = join(tempDir("repo"), "my café")) {
  mkdirSync(folder, { recursive: true });
  execFileSync("git", ["init", "--quiet"], { cwd: folder, env: world.gateway.env });
  return folder;
}

function tasksIn(queue) {
  const file = join(queue, "tasks.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).tasks : [];
}

const resultOf = (queue, { id }) => JSON.parse(readFileSync(join(queue, "results", `${id}.json`), "utf8"));

/** Has OpenClaw's model spawn a child. `heard` is all that this parent has been told since. */
async function spawn(args) {
  const cue = `delegate job ${++spawns}.`;
  const requests = play(cue, { tool: "tool_call", args: { id: "sessions_spawn", args } }, { text: "Delegated." });
  await world.gateway.chat(`agent:main:parent-${spawns}`, cue);
  const [receipt] = requests[1].results;
  expect(receipt).toContain("accepted");
  const later = () => world.model.requests.filter(({ body }) => JSON.stringify(body.messages).includes(cue)).slice(2);
  return {
    child: receipt.match(/agent:[\w-]+:acp:[\w-]+/)[0],
    heard: () => JSON.stringify(later().map(({ body }) => body.messages.slice(1))),
  };
}

/** Starts a task whose codex waits for its model for ever. */
async function spawnStuck(args) {
  const cwd = repository();
  const stuck = held({ text: "Too late." });
  world.coder.script = stuck;
  const spawned = await spawn({ runtime: "macp", agentId: "codex", task: "Think", cwd, ...args });
  return { ...spawned, stuck, queue: join(cwd, QUEUE) };
}

export function macp() {
  test('runtime "macp" runs real codex on that task alone, streams its log, and returns its output', async () => {
    const { coder, gateway } = world;
    const cwd = repository();
    await aiti(["task", "add", "--id", "other", "--command", "true", "--dispatch", "exec"], { cwd });
    const finish = held({ text: "I brewed the file." });
    const write = { tool: "exec_command", args: { cmd: "echo espresso > brew.txt" } };
    coder.script = ({ results }) => (results.length ? finish() : write);
    const task = "--Write brew.txt; $(not a command)";
    const { heard } = await spawn({ runtime: "macp", agentId: "codex", task, cwd });
    await eventually(() => finish.reached).toBe(true);
    await eventually(() => JSON.stringify(gateway.events.filter(({ stream }) => stream === "acp"))).toContain(
      "espresso",
    );
    finish.release();

    await eventually(heard).toContain("I brewed the file.");
    expect(readFileSync(join(cwd, "brew.txt"), "utf8")).toBe("espresso\n");
    expect(coder.requests.at(-1).prompt).toContain(task);
    expect(coder.requests.at(-1).body.model).toBe("lab");
    const [other, ours] = tasksIn(join(cwd, QUEUE));
    expect(other.status).toBe("pending");
    expect(ours).toMatchObject({ runtime: "codex", dispatch: "yolo", status: "completed" });
    const briefs = join(gateway.env.HOME, ".mosaic/macp-oc");
    expect(readdirSync(briefs).map((name) => statSync(join(briefs, name)).mode & 0o777)).toEqual([0o600]);
  });

  test('runtime "acp" works too, with the model that the spawn names and no cwd', async () => {
    world.coder.script = ({ body }) => ({ text: `Answered by ${body.model}.` });
    const args = { runtime: "acp", agentId: "macp", model: "chosen", task: "Say who" };
    await eventually((await spawn(args)).heard).toContain("Answered by chosen.");
  });

  test("any agentId becomes the runtime, and the task's failure reaches the parent", async () => {
    const cwd = repository();
    const { heard } = await spawn({ runtime: "macp", agentId: "abacus", task: "Count", cwd });
    await eventually(heard).toMatch(/Task oc-[\w-]+ failed: .*abacus/);
    expect(tasksIn(join(cwd, QUEUE))).toMatchObject([{ runtime: "abacus", title: "Count", status: "failed" }]);
  });

  test("an abort cancels the task", async () => {
    const { child, stuck, queue } = await spawnStuck();
    await eventually(() => stuck.reached).toBe(true);
    await world.gateway.request("chat.abort", { sessionKey: child });
    await eventually(() => resultOf(queue, tasksIn(queue)[0]).reason).toBe("cancelled");
  });

  test("a timeout ends the task, and the parent hears of it", async () => {
    const { heard, queue } = await spawnStuck({ runTimeoutSeconds: 3 });
    await eventually(heard).toMatch(/timed out|outcome=timeout/);
    await eventually(() => tasksIn(queue).filter(({ status }) => status !== "failed")).toEqual([]);
  });

  test("a persistent session is refused", async () => {
    const sessionKey = "agent:main:persistent";
    await world.gateway.chat(sessionKey, "/acp spawn codex --mode persistent --thread off");
    await eventually(() =>
      JSON.stringify(world.gateway.events.filter((event) => event.sessionKey === sessionKey)),
    ).toContain("no persistent mode");
  });
}

/** Every key, with a controller of the user's own. */
export function configureMacp() {
  const home = world.gateway.env.HOME;
  repository(join(home, "shop"));
  symlinkSync(BIN, join(home, "aiti"));
  const controller = '#!/bin/sh\necho "triggered with $*"\nexec ~/aiti task --orch-dir ~/queue run "$@"\n';
  writeFileSync(join(home, "controller"), controller, { mode: 0o755 });
  return {
    defaultModel: "lab/m",
    systemPrompt: "You are Pi running via MACP.",
    timeoutMs: 600_000,
    logDir: "~/logs",
    repoRoot: "~/shop",
    orchDir: "~/queue",
    defaultDispatch: "pi",
    defaultRuntime: "pi",
    controller: "~/controller",
  };
}

export function macpSettings() {
  test("every macp setting takes effect", async () => {
    const home = world.gateway.env.HOME;
    const write = { tool: "write", args: { path: "note.txt", content: "by pi" } };
    world.coder.script = ({ results }) => (results.length ? { text: "Pi wrote the note." } : write);
    const { heard } = await spawn({ runtime: "macp", task: "Write a note" });
    await eventually(heard).toContain("Pi wrote the note.");
    expect(readFileSync(join(home, "shop/note.txt"), "utf8")).toBe("by pi");
    expect(world.coder.requests.at(-1).prompt).toMatch(/You are Pi running via MACP\.\s+.*Write a note/s);
    const [task] = tasksIn(join(home, "queue"));
    expect(task).toMatchObject({ runtime: "pi", dispatch: "pi", model: "lab/m", timeout_seconds: 600 });
    expect(readFileSync(join(home, "logs", `${task.id}.log`), "utf8")).toContain("triggered with --once");
  });
}
