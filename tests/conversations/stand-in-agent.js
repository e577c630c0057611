// An ACP agent that does what each prompt's script says.
//
//   node stand-in-agent.js LOG [TRAITS]
//
// It appends each thing that it receives to LOG, as a line of JSON. TRAITS is JSON:
//   reopens   "resume" or "load"; without it, it can do neither
//   images    it takes images
//   settings  it has modes, a model option and a slash command
//   noTools   it never connects to the MCP server that it is given
//   stdio     it takes no MCP server over HTTP
//   mute      it answers nothing
//   signIn    a file; until that exists, it asks for a sign-in
//
// A prompt's line `script: [...]` lists its steps, each an object with one of the names in STEPS. Without such a line
// it answers "Heard: " and the prompt's first line.

import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const [logFile, traitsJson = "{}"] = process.argv.slice(2);
const traits = JSON.parse(traitsJson);
const awaited = new Map();
const session = { id: undefined, mcp: undefined, cancelled: false, model: "small" };
let lastId = 0;

const log = (entry) => appendFileSync(logFile, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId: session.id, update } });
const chunk = (sessionUpdate, text) => update({ sessionUpdate, content: { type: "text", text } });
const say = (text) => chunk("agent_message_chunk", text);

function request(method, params) {
  send({ id: ++lastId, method, params });
  return new Promise((resolve) => awaited.set(lastId, resolve));
}

async function poll(check) {
  while (!check()) await delay(10);
}

function mcpOnStdio(method, params) {
  if (!session.server) {
    const env = { ...process.env, ...Object.fromEntries(session.mcp.env.map(({ name, value }) => [name, value])) };
    session.server = spawn(session.mcp.command, session.mcp.args, { env });
    createInterface({ input: session.server.stdout }).on("line", (line) => {
      const { id, result } = JSON.parse(line);
      awaited.get(id)?.(result);
    });
  }
  session.server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params })}\n`);
  return new Promise((resolve) => awaited.set(lastId, resolve));
}

async function mcp(method, params) {
  if (traits.stdio) return mcpOnStdio(method, params);
  const headers = Object.fromEntries(session.mcp.headers.map(({ name, value }) => [name, value]));
  const body = JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params });
  return (await (await fetch(session.mcp.url, { method: "POST", headers, body })).json()).result;
}

const option = (kind) => ({ optionId: kind, name: kind, kind });
const modelOption = () => ({
  id: "model",
  name: "Model",
  category: "model",
  type: "select",
  currentValue: session.model,
  options: ["small", "large"].map((value) => ({ value, name: value })),
});

/** A step that returns a string ends the turn, with that as its reason. */
const STEPS = {
  say: (text) => void say(text),
  think: (text) => void chunk("agent_thought_chunk", text),
  /** Any `session/update`. */
  update: (given) => void update(given),
  /** `{path, text}`: writes a file, and reports the edit. */
  write({ path, text }) {
    const [file, toolCallId] = [resolve(path), `call-${++lastId}`];
    const content = [{ type: "diff", path: file, oldText: null, newText: text }];
    const call = { toolCallId, title: `Write ${path}`, kind: "edit", locations: [{ path: file }], content };
    update({ sessionUpdate: "tool_call", status: "in_progress", ...call });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  },
  /** `{path, text}`: writes a file, and reports nothing. */
  unreported: ({ path, text }) => writeFileSync(path, text),
  /** Runs a shell command, and reports only its text. */
  run(command) {
    const [toolCallId, rawInput] = [`call-${++lastId}`, { command }];
    update({
      sessionUpdate: "tool_call",
      toolCallId,
      title: command,
      kind: "execute",
      status: "in_progress",
      rawInput,
    });
    execFileSync("sh", ["-c", command]);
    update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  },
  /** Asks permission for a tool call, and says "allowed", "rejected" or "cancelled". */
  async ask({ offers = ["allow_always", "allow_once", "reject_once"], ...call }) {
    const toolCall = { toolCallId: `call-${++lastId}`, ...call };
    update({ sessionUpdate: "tool_call", status: "pending", ...toolCall });
    const options = offers.map(option);
    const { outcome } = await request("session/request_permission", { sessionId: session.id, toolCall, options });
    log({ method: "permission", outcome });
    say({ allow_once: "allowed", reject_once: "rejected" }[outcome.optionId] ?? outcome.optionId ?? outcome.outcome);
  },
  /** `{name, arguments}`: calls one of aiti's tools, and logs the result. */
  async tool(call) {
    log({ method: "tool", name: call.name, result: await mcp("tools/call", call) });
  },
  /** Says "0 1 2 …", a chunk for each number. */
  flood(count) {
    for (let number = 0; number < count; number++) say(`${number} `);
  },
  /** Writes to stdout as it is. */
  print: (text) => void process.stdout.write(text),
  /** Starts a program that runs for ever, and logs its id. */
  child() {
    const { pid } = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
    log({ method: "child", child: pid });
  },
  /** Waits until that file exists, or the turn is cancelled. */
  waitFor: (file) => poll(() => session.cancelled || existsSync(file)),
  /** Says something once `file` exists, which may be after the turn. */
  later: ({ file, text }) => void poll(() => existsSync(file)).then(() => say(text)),
  /** Never ends, and ignores a cancel and SIGTERM. */
  hang() {
    process.on("SIGTERM", () => {});
    return new Promise(() => setInterval(() => {}, 1000));
  },
  crash: (stderr) => new Promise(() => process.stderr.write(stderr, () => process.exit(3))),
  fail(message) {
    throw { code: -32603, message };
  },
  end: (stopReason) => stopReason,
};

async function open(id, { mcpServers }) {
  if (traits.signIn && !existsSync(traits.signIn)) throw { code: -32000, message: "Authentication required" };
  Object.assign(session, { id, mcp: mcpServers[0] });
  if (!traits.noTools) await mcp("initialize", { clientInfo: { name: "stand-in" } });
  if (!traits.settings) return { sessionId: id };
  const availableCommands = [{ name: "review", description: "Reviews the changes" }];
  setImmediate(() => update({ sessionUpdate: "available_commands_update", availableCommands }));
  const modes = { currentModeId: "code", availableModes: ["code", "plan"].map((id) => ({ id, name: id })) };
  return { sessionId: id, modes, configOptions: [modelOption()] };
}

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: {
      loadSession: traits.reopens === "load",
      sessionCapabilities: traits.reopens === "resume" ? { resume: {} } : {},
      promptCapabilities: { image: Boolean(traits.images) },
      mcpCapabilities: { http: !traits.stdio },
    },
  }),
  "session/new": (params) => open(`session-${process.pid}`, params),
  "session/resume": (params) => open(params.sessionId, params),
  async "session/load"(params) {
    const opened = await open(params.sessionId, params);
    say("A replay of the earlier turns.");
    return opened;
  },
  "session/set_mode": () => ({}),
  "session/set_config_option"({ value }) {
    session.model = value;
    return { configOptions: [modelOption()] };
  },
  "session/cancel"() {
    session.cancelled = true;
  },
  async "session/prompt"({ prompt }) {
    session.cancelled = false;
    const text = prompt.map((block) => block.text ?? "").join("\n");
    const script = /^script: (.*)$/m.exec(text)?.[1];
    for (const step of script ? JSON.parse(script) : [{ say: `Heard: ${text.split("\n")[0]}` }]) {
      const [[name, argument]] = Object.entries(step);
      const stopReason = await STEPS[name](argument);
      if (stopReason || session.cancelled) return { stopReason: stopReason ?? "cancelled" };
    }
    return { stopReason: "end_turn" };
  },
};

log({ method: "start", cwd: process.cwd() });
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return awaited.get(id)?.(result);
  log({ method, params });
  if (traits.mute) return;
  try {
    if (!METHODS[method]) throw { code: -32601, message: "Method not found" };
    const answer = await METHODS[method](params);
    if (id !== undefined) send({ id, result: answer });
  } catch ({ code = -32603, message }) {
    if (id !== undefined) send({ id, error: { code, message } });
  }
});
