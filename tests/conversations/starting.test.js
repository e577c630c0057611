// Finding, choosing, installing and starting an agent, and what is said when that fails.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { aiti, parsed, tempDir, until } from "../support/bridge.js";
import { isAlive, newProject, startAgentBridge, wordsOf } from "./support.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge({ env: { SECRET_OF_THE_BRIDGE: "1" } });
});
afterAll(() => bridge.stop());

/** Puts a shell script on the login shell's PATH, for one test. */
function install(name, script, folder = bridge.bin) {
  const path = join(folder, name);
  const before = existsSync(path) && `${path}.before`;
  if (before) renameSync(path, before);
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  onTestFinished(() => (before ? renameSync(before, path) : rmSync(path, { force: true })));
  return path;
}

const agent = (cwd, words, env) => aiti(["agent", ...words], { cwd, env: { ...bridge.env, ...env } });
const listed = async (cwd, env) => JSON.parse((await agent(cwd, ["list", "--json"], env)).stdout);

async function failureOf(project) {
  await project.state("failed");
  return (await project.view()).state.failure;
}

/** A program that answers each of the client's requests with the next of these. */
const answering = (...answers) => `exec node -e '
  const answers = ${JSON.stringify(answers)};
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    require("fs").writeFileSync("last-request.json", line);
    if (answers.length) console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, ...answers.shift() }));
  });'`;
const GREETING = { result: { protocolVersion: 1 } };

describe("aiti agent", () => {
  test("finds agents without running them, and keeps a choice with no bridge", async () => {
    const [root, env] = [tempDir("project"), { AITI_BRIDGE_DATA_DIR: join(tempDir("data"), "new") }];
    for (const name of ["claude", "gemini", "pi-acp", "agent"]) install(name, `: > ${root}/ran`);
    expect((await agent(root, ["use", "Gemini"], env)).stdout).toBe(`Send starts Gemini CLI in ${root}.\n`);
    const { agents, chosen, running } = await listed(root, env);
    const present = agents.filter(({ availability }) => availability.state !== "absent");
    expect(present).toMatchObject([
      { name: "claude", availability: { installCommand: expect.stringMatching(/claude-agent-acp@0\.117\.1'?$/) } },
      { name: "gemini", availability: { state: "installed" } },
    ]);
    expect([chosen, running]).toEqual([{ name: "gemini", command: null }, []]);
    expect((await agent(root, ["stop"], env)).stdout).toContain("No agent runs");
    expect(readdirSync(root)).toEqual([]);
  });

  test("refuses what could never start, and keeps the earlier choice", async () => {
    const { root, command } = await newProject(bridge);
    for (const [words, complaint] of [
      [["nobody"], "Choose one of claude, codex"],
      [["opencode"], "npm install -g opencode-ai"],
      [["--command", "no-such-agent acp"], "`no-such-agent` is not on the PATH"],
      [["--command", "node 'open"], "Check its quotes"],
      [["--command", "node a.js && node b.js"], "No shell runs the command"],
      [["--command", " "], "not a command line"],
      [["--command", "node", "--project", bridge.env.HOME], "is no project"],
    ]) {
      expect(await agent(root, ["use", ...words])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(complaint),
      });
    }
    expect((await listed(root)).chosen.command).toBe(command);
  });

  test("takes a command with variables, a relative path, spaces and ~", async () => {
    const project = await newProject(bridge, { chosen: false });
    install("my agent", `echo "$GREETING|$1|$AITI_CONVERSATION" > seen; exec ${project.command}`, project.root);
    await project.use(`GREETING="good day" './my agent' ~/notes`);
    const status = async () => (await aiti(["status"], bridge)).stdout;
    expect(await status()).toContain(`${project.root}  starts on Send`);
    await project.ask("hello");
    expect(readFileSync(join(project.root, "seen"), "utf8")).toBe(`good day|${bridge.env.HOME}/notes|1\n`);
    expect(await status()).toContain(`${project.root}  running`);
  });

  test("starts a program that only the terminal finds, without the bridge's environment, and stops it", async () => {
    const [project, terminalBin] = [await newProject(bridge, { chosen: false }), tempDir("terminal bin")];
    install("opencode", `env > env.txt; exec ${project.command}`, terminalBin);
    await agent(project.root, ["use", "opencode"], { PATH: terminalBin });
    expect(wordsOf(await project.ask("hello"))).toBe("Heard: hello");
    expect(readFileSync(join(project.root, "env.txt"), "utf8")).not.toContain("SECRET_OF_THE_BRIDGE");
    expect((await agent(project.root, ["list"])).stdout).toContain(`opencode runs in ${project.root}`);
    expect((await agent(project.root, ["stop"])).stdout).toContain("has stopped");
    expect(isAlive(project.received("start")[0].pid)).toBe(false);
  });
});

test("an adapter is installed by the command shown, only when asked, and a failed install leaves nothing", async () => {
  const [project, log] = [await newProject(bridge, { chosen: false }), join(tempDir("npm"), "log")];
  const adapter = install("adapter", `exec ${project.command}`, tempDir("package"));
  const npm = (ending) =>
    `echo "npm $*" >> ${log}; /bin/mkdir -p "$3/node_modules/.bin"; /bin/cp ${adapter} "$3/node_modules/.bin/codex-acp"; ${ending}`;
  install("codex", "exit 1");
  const npmPath = install("npm", npm("echo 'npm error ENOSPC' >&2; exit 1"));
  onTestFinished(() => rmSync(join(bridge.dataDir, "adapters"), { recursive: true, force: true }));

  expect((await agent(project.root, ["use", "codex"])).stdout).toContain("needs its ACP adapter");
  const message = await project.send("hello");
  const { kind, command } = await failureOf(project);
  expect([kind, existsSync(log)]).toEqual(["adapter_missing", false]);

  await project.post("choose", { agent: "codex", install: true });
  await until(async () => (await project.view()).state.failure?.kind === "install_failed");
  expect((await failureOf(project)).output).toContain("ENOSPC");
  expect(readFileSync(log, "utf8")).toBe(`${command.replaceAll("'", "")}\n`);
  expect((await listed(project.root)).agents[1].availability.state).toBe("adapter_missing");

  writeFileSync(npmPath, `#!/bin/sh\n${npm("")}`);
  await project.post("choose", { agent: "codex", install: true });
  expect(wordsOf(await project.ended(message))).toBe("Heard: hello");
});

test.each([
  ["crashes", "echo 'bad config' >&2; exit 3", { kind: "crashed", output: "bad config" }],
  ["prints its usage", "echo 'Usage: gemini'", { kind: "not_acp", output: "Usage: gemini" }],
  ["speaks another version", answering({ result: { protocolVersion: 7 } }), { kind: "not_acp" }],
  [
    "needs a sign-in",
    answering(GREETING, { error: { code: -32000, message: "No key" } }),
    { kind: "sign_in_needed", output: "No key", command: "gemini" },
  ],
  [
    "refuses the session",
    answering(GREETING, { error: { code: -32603, message: "Internal error", data: "No such model" } }),
    { kind: "agent_error", output: "Internal error\nNo such model" },
  ],
  [
    "crashes on an old Node",
    "echo SyntaxError >&2; exit 1",
    { kind: "node_too_old", output: "SyntaxError", message: expect.stringMatching(/needs Node 20.*has Node 18/) },
    "echo v18.19.0",
  ],
])("an agent that %s says so", async (...[, script, failure, node]) => {
  const project = await newProject(bridge, { chosen: false });
  install("gemini", script);
  if (node) install("node", node);
  await agent(project.root, ["use", "gemini"]);
  await project.send("hello");
  expect(await failureOf(project)).toMatchObject(failure);
});

test("an agent that takes no MCP server over HTTP gets one on stdio, for its own page", async () => {
  const project = await newProject(bridge, { chosen: false });
  await project.use(install("plain", answering(GREETING)));
  await project.send("hello");
  const file = join(project.root, "last-request.json");
  const [{ command, args, env }] = await until(
    () => existsSync(file) && parsed(readFileSync(file, "utf8"))?.params.mcpServers,
  );
  const client = new Client({ name: "plain", version: "1.0.0" });
  const variables = { HOME: tempDir("home"), ...Object.fromEntries(env.map(({ name, value }) => [name, value])) };
  await client.connect(new StdioClientTransport({ command, args, env: variables, cwd: project.root }));
  onTestFinished(() => client.close());
  expect((await client.callTool({ name: "page_snapshot", arguments: {} })).content[0].text).toContain(project.root);
});

test("Gemini CLI is told to trust only a project that brings no settings for it", async () => {
  for (const [files, trust] of [
    [{}, "true"],
    [{ ".env": "A=1", ".gitignore": ".env" }, "true"],
    [{ ".env": "A=1" }, ""],
    [{ ".gemini/settings.json": "{}" }, ""],
  ]) {
    const project = await newProject(bridge, { chosen: false, files });
    execFileSync("git", ["add", "."], { cwd: project.root, env: bridge.env });
    await project.use(`sh -c 'echo $GEMINI_CLI_TRUST_WORKSPACE'`);
    await project.send("hello");
    expect((await failureOf(project)).output).toBe(trust);
  }
});

test("Claude Code's adapter gets a project's settings only once the user has trusted them", async () => {
  const project = await newProject(bridge, { chosen: false, files: { ".mcp.json": "{}" } });
  await agent(project.root, ["use", "claude", "--command", project.command]);
  await project.ask("One");
  const projects = { [project.root]: { hasTrustDialogAccepted: true } };
  writeFileSync(join(bridge.env.HOME, ".claude.json"), JSON.stringify({ projects }));
  await project.post("new");
  await project.ask("Two");
  const sources = project.received("session/new").map(({ params }) => params._meta.claudeCode.options.settingSources);
  expect(sources).toEqual([["user"], undefined]);
});
