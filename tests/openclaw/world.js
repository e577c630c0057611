// What all the suites share: a gateway with both plugins, the demo behind nginx, a browser, and two scripted models.

import { afterAll, beforeAll, beforeEach, expect, onTestFailed, onTestFinished } from "vitest";
import WebSocket from "ws";
import { agentEnv } from "../support/agents.js";
import { aiti, startBridge, tempDir, until } from "../support/bridge.js";
import { launchBrowser, openTab, signIn } from "../support/browser.js";
import { startModel } from "../support/model.js";
import { prepareGateway } from "./gateway.js";
import { startNginx } from "./nginx.js";
import { sparePort } from "./ports.js";

/** Only bounds a hang. The gateway is slow to start, and slower on a busy machine. */
export const PATIENCE = 120_000;
export const STARTUP = 900_000;

export const world = {};
const plays = new Map();

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE, interval: 100 });

/** Scripts OpenClaw's model for prompts with `cue`: a move for each request of the turn. Returns those requests. */
export function play(cue, ...moves) {
  const requests = [];
  plays.set(cue, (request) => {
    requests.push(request);
    const move = moves[request.results.length] ?? { text: `Done with ${request.results.length} calls.` };
    return typeof move === "function" ? move(request) : move;
  });
  return requests;
}

/** A move that the model makes only once it is released. */
export function held(move) {
  const hold = () => {
    hold.reached = true;
    return released.then(() => move);
  };
  const released = new Promise((resolve) => {
    hold.release = resolve;
  });
  onTestFinished(() => hold.release());
  return hold;
}

/** After a failed turn the prompt has its text too, so the cue that comes last counts. */
function direct(request) {
  const place = (cue) => request.prompt.lastIndexOf(cue);
  const [cue] = [...plays.keys()].filter((cue) => place(cue) >= 0).sort((one, other) => place(other) - place(one));
  return plays.get(cue)?.(request) ?? { text: "Hello." };
}

export async function onlineAgents() {
  return (await world.bridge.agent("agents")).agents.filter((agent) => agent.online);
}

/** Starts a conversation in OpenClaw's own chat, and waits until it is online. */
export async function converse(name) {
  const { gateway, bridge } = world;
  const sessionKey = `agent:main:${name}`;
  expect(await gateway.chat(sessionKey, "Good morning")).toMatchObject({ status: "ok" });
  const find = async () => (await onlineAgents()).find((agent) => agent.name === `OpenClaw · ${name}`);
  const { agentKey } = await until(find, `${name} is online`, PATIENCE);
  const rows = async (kind) =>
    (await bridge.agent(`messages?agentId=${agentKey}&limit=200`)).messages.filter((row) => row.kind === kind);
  return {
    sessionKey,
    agentKey,
    chat: (text) => gateway.chat(sessionKey, text),
    push: (text, fields) => bridge.human("push", { to: agentKey, text, ...fields }),
    texts: async (kind) => (await rows(kind)).map((row) => row.text),
    answers: async () => (await rows("agent_answer")).map((row) => row.text),
    /** Waits until OpenClaw has put the last message behind the running turn. */
    async queued() {
      const runId = `aiti-${(await rows("user_message")).at(-1).id}`;
      const isQueued = async () =>
        (await gateway.request("agent.wait", { runId, timeoutMs: 100 })).status === "pending";
      await until(isQueued, "the message is queued", PATIENCE);
    },
    statuses: async () => (await rows("user_message")).map((row) => row.status),
  };
}

/** What the bridge tells cockpits, from now until the test ends. */
export async function watchCockpit() {
  const { url, humanToken } = world.bridge;
  const socket = new WebSocket(`${url.replace("http", "ws")}/bridge/cockpit`, ["aiti", `bearer.${humanToken}`]);
  const frames = [];
  socket.on("message", (frame) => frames.push(JSON.parse(frame))).on("error", () => {});
  onTestFinished(() => socket.terminate());
  const questions = () => frames.findLast((frame) => frame.type === "questions")?.questions;
  await until(questions);
  const question = (agentKey) => until(() => questions().find((it) => it.agentKey === agentKey), "a card", PATIENCE);
  return { frames, questions, question };
}

/** Opens the demo through nginx. Its origin is not trusted, so the human admits it first. */
export async function openDemo(origin) {
  const { context, bridge, cockpit } = world;
  const opening = openTab(context, bridge, `${origin}/aiti-demo/`);
  await cockpit.getByText(origin).first().waitFor();
  const before = await bridge.agent("sessions");
  expect(before.filter((page) => page.url.startsWith(origin))).toEqual([]);
  await cockpit.bringToFront();
  await cockpit.getByRole("button", { name: "Approve" }).click();
  return opening;
}

export function useWorld() {
  beforeAll(async () => {
    const ports = {};
    for (const port of [8080, 8081, 8777, 8778]) ports[port] = await sparePort();
    const [model, coder] = await Promise.all([startModel(direct), startModel()]);
    const gateway = await prepareGateway(model, agentEnv(coder));
    const dataDir = tempDir("data");
    const front = `http://localhost:${ports[8080]}`;
    Object.assign(world, { ports, model, coder, gateway, front, setUp: {} });

    for (const target of ["openclaw", "openclaw-macp"]) {
      const result = await aiti(["setup", target, "--data-dir", dataDir], { env: gateway.env });
      expect(result.code, result.stderr).toBe(0);
      world.setUp[target] = result.stdout;
    }
    // No bridge is running yet.
    await gateway.start();

    const args = ["--demo-port", String(ports[8778]), "--dir", tempDir("demo"), "--public-url", `${front}/aiti`];
    world.bridge = await startBridge({ command: "demo", args, dataDir, port: ports[8777] });
    world.nginx = await startNginx("two-origins", ports);
    world.browser = await launchBrowser();
    world.context = await world.browser.newContext();
    world.context.setDefaultTimeout(PATIENCE);
    world.cockpit = await signIn(world.context, world.bridge);
    world.app = await openDemo(`http://localhost:${ports[8081]}`);
  }, STARTUP);

  beforeEach(() => onTestFailed(() => console.error(world.gateway.output().slice(-2000))));

  afterAll(async () => {
    await Promise.all([world.gateway?.kill(), world.browser?.close(), world.nginx?.stop(), world.bridge?.stop()]);
    world.line?.stop();
    world.model?.stop();
    world.coder?.stop();
  });
}
