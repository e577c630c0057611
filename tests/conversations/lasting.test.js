// Whatever ends, no message is lost or doubled and no process is left.

import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { aiti, BIN, ROOT, start, tempDir, until } from "../support/bridge.js";
import { isAlive, newProject, scripted, standIn, startAgentBridge, wordsOf } from "./support.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge();
});
afterAll(() => bridge.stop());

/** Sends a message on which the agent starts a child and hangs. */
async function hang(project) {
  const message = await project.send(scripted("Hang", { child: true }, { say: "So far" }, { hang: true }));
  await until(async () => wordsOf(await project.turnOf(message)) === "So far");
  const [{ pid, child }] = project.received("child");
  return { message, alive: () => [pid, child].filter(isAlive) };
}

test("Stop kills an agent that does not answer, and resumes its session", async () => {
  const project = await newProject(bridge, { traits: { reopens: "resume" } });
  const { message, alive } = await hang(project);
  const queued = await project.send("Next");
  await project.post("stop");
  expect((await project.ended(message)).turn.outcome.kind).toBe("stopped");
  expect(alive()).toEqual([]);
  expect((await project.ended(queued)).turn).toMatchObject({ outcome: { kind: "done" }, afresh: false });
  expect(project.received("session/cancel")).toHaveLength(1);
  expect(project.received("session/resume")[0].params.sessionId).toBe(`session-${project.received("start")[0].pid}`);
  expect(project.prompts()).toEqual(["Hang", "Next"]);
});

test.each([
  ["load", false],
  [undefined, true],
])("a crash shows its cause, and the next message reopens by %s", async (reopens, afresh) => {
  const project = await newProject(bridge, { traits: { reopens } });
  const crashing = await project.send(scripted("Crash", { child: true }, { say: "So far" }, { crash: "Out of ink" }));
  const next = await project.ask("Next");
  const crashed = await project.turnOf(crashing);
  expect(crashed.turn.outcome.failure).toMatchObject({
    kind: "crashed",
    output: expect.stringContaining("Out of ink"),
  });
  expect([wordsOf(crashed), wordsOf(next), next.turn.afresh]).toEqual(["So far", "Heard: Next", afresh]);
  expect(isAlive(project.received("child")[0].child)).toBe(false);
  expect(project.prompts()).toEqual(["Crash", "Next"]);
});

test("a needed sign-in keeps the message for another try", async () => {
  const signIn = join(tempDir("account"), "signed-in");
  const project = await newProject(bridge, { traits: { signIn } });
  const message = await project.send("Hello");
  await project.state("failed");
  expect((await project.view()).state.failure.kind).toBe("sign_in_needed");
  writeFileSync(signIn, "");
  await project.post("start");
  expect(wordsOf(await project.ended(message))).toBe("Heard: Hello");
  expect(project.received("start")).toHaveLength(2);
});

test("Stop gives up a start that never ends", async () => {
  const project = await newProject(bridge, { traits: { mute: true } });
  const message = await project.send("Hello");
  const { pid } = await until(() => project.received("initialize")[0]);
  await project.post("stop");
  expect((await project.ended(message)).turn.outcome.kind).toBe("stopped");
  await until(() => !isAlive(pid));
  expect(await project.view()).toMatchObject({ state: { kind: "idle" } });
});

test("aiti agent stop ends a working agent, and its queue waits for the next message", async () => {
  const project = await newProject(bridge);
  const { message, alive } = await hang(project);
  await project.send("Queued");
  expect((await aiti(["agent", "stop"], { cwd: project.root, env: bridge.env })).code).toBe(0);
  expect([alive(), (await project.view()).state.kind]).toEqual([[], "idle"]);
  expect((await project.turnOf(message)).turn.outcome.kind).toBe("stopped");
  await project.ask("Next");
  expect(project.prompts()).toEqual(["Hang", "Queued", "Next"]);
});

test.each(["kill", "stop"])("after a bridge's %s the turn is cut off, and only the queue goes on", async (end) => {
  const own = await startAgentBridge();
  onTestFinished(own.stop);
  const project = await newProject(own, { traits: { reopens: "resume" } });
  const { message, alive } = await hang(project);
  const queued = await project.send("Queued");
  await own[end]();
  await until(() => alive().length === 0, "the agent and its child end");
  await own.restart();
  expect((await project.ended(queued)).turn).toMatchObject({ outcome: { kind: "done" }, afresh: false });
  expect((await project.turnOf(message)).turn.outcome.kind).toBe("cut_off");
  expect(project.prompts()).toEqual(["Hang", "Queued"]);
  expect((await project.get("history")).messages.filter(({ from }) => from === "agent")).toMatchObject([
    { text: "So far" },
    { kind: "agent_error", text: expect.stringContaining("cut off") },
    { text: "Heard: Queued" },
  ]);
});

test("an idle agent ends, and the next message resumes it", async () => {
  const own = await startAgentBridge({ env: { AITI_AGENT_IDLE_SECONDS: "1" } });
  onTestFinished(own.stop);
  const project = await newProject(own, { traits: { reopens: "resume" } });
  await project.ask("One");
  await project.state("idle");
  expect(isAlive(project.received("start")[0].pid)).toBe(false);
  expect((await project.ask("Two")).turn.afresh).toBe(false);
  expect(project.received("session/resume")).toHaveLength(1);
});

test("a background bridge gives way to aiti serve only after the turn", async () => {
  const own = await startAgentBridge();
  await own.stop();
  start(BIN, ["serve", "--background", "--port", String(own.port)], { env: own.env });
  await until(() => own.owner("status").catch(() => false));
  const [project, file] = [await newProject(own), join(tempDir("gate"), "open")];
  const message = await project.send(scripted("Slow", { waitFor: file }));
  await until(() => project.prompts().length === 1);
  const next = start(BIN, ["serve", "--no-open", "--port", String(own.port)], { env: own.env });
  await until(() => next.output.stderr.includes("An agent is working"));
  writeFileSync(file, "");
  await until(() => next.output.stdout.includes("#code="));
  expect((await project.turnOf(message)).turn.outcome.kind).toBe("done");
});

test("a background bridge gives way to a newer binary only between turns, which resumes the session", async () => {
  const [own, older] = [await startAgentBridge(), join(tempDir("older"), "aiti")];
  await own.stop();
  copyFileSync(BIN, older);
  utimesSync(older, 1000, 1000);
  start(older, ["serve", "--background", "--port", String(own.port)], { env: own.env });
  const { pid } = await until(() => own.owner("status").catch(() => false));
  const pidAfterJoining = () => aiti(["url"], own).then(async () => (await own.owner("status")).pid);
  onTestFinished(() => aiti(["stop"], own));
  const project = await newProject(own, { traits: { reopens: "resume" } });
  const file = join(tempDir("gate"), "open");
  await project.send(scripted("Slow", { waitFor: file }));
  await until(() => project.prompts().length === 1);
  expect(await pidAfterJoining()).toBe(pid);
  writeFileSync(file, "");
  await project.state("ready");
  expect(await pidAfterJoining()).not.toBe(pid);
  await project.connect();
  expect((await project.ask("Next")).turn).toMatchObject({ outcome: { kind: "done" }, afresh: false });
});

test("the stored choice and session of format 3 are resumed, with their model", async () => {
  // The fixture's project is moved to a folder whose path is as long, so that the database stays well-formed.
  const [root, dataDir] = [mkdtempSync("/tmp/aiti-fixture-"), tempDir("data")];
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(dataDir, "agent-choices"));
  for (const name of ["aiti.db", "agent-choices/shop.json"]) {
    const stored = readFileSync(join(ROOT, "tests/fixtures/format-3/session", name), "latin1");
    writeFileSync(join(dataDir, name), stored.replaceAll("/tmp/aiti-fixture-000000", root), "latin1");
  }
  const [own, agent] = [await startAgentBridge({ dataDir }), standIn({ reopens: "resume", settings: true })];
  onTestFinished(own.stop);
  writeFileSync(join(own.bin, "stand-in"), `#!/bin/sh\nexec ${agent.command}\n`, { mode: 0o755 });
  await own.owner("sites/project", { origin: "http://shop.localhost", root });
  await own.human("push", { text: "Again", origin: "http://shop.localhost" });
  await until(() => agent.received("session/prompt").length);
  expect(agent.received("session/resume")).toMatchObject([{ params: { sessionId: "session-32001", cwd: root } }]);
  expect(agent.received("session/set_config_option")).toMatchObject([{ params: { value: "large" } }]);
});
