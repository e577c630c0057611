// `aiti dev` as a command: its terminal, the address that it finds, and its end.

import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { request, startUpstream } from "../reach/support.js";
import { startBridge, tempDir } from "../support/bridge.js";
import { runDev } from "../support/dev-apps.js";
import { runScript, textsOf } from "./support.js";

const IN_TERMINAL = { prefix: ["python3", join(import.meta.dirname, "terminal.py")] };
/** A child in a session of its own, which no signal to the server's group reaches. */
const WITH_CHILD = `import { spawn } from "node:child_process";
const child = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
console.log("pids", process.pid, child.pid);`;

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge?.stop());

const pidsOf = async (dev) => (await dev.printed(/pids (\d+ \d+)\s/)).split(" ").map(Number);
const pageOf = async (dev) => (await request(await dev.url())).text;
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("in a terminal the server has its colours, keys and size, and Ctrl-C ends everything", async () => {
  const script = `process.on("SIGINT", () => process.exit(42));
    ${WITH_CHILD}
    const size = () => console.log("\\x1b[32msize " + process.stdout.getWindowSize() + "\\x1b[0m");
    process.stdout.on("resize", size);
    process.stdin.setRawMode(true).once("data", (key) => {
      process.stdin.setRawMode(false);
      console.log("key " + key);
    });
    size();`;
  const dev = runScript(bridge, script, IN_TERMINAL);
  await dev.printed(/size 100,30/);
  expect(dev.child.output.stdout).toContain("\x1b[32msize 100,30\x1b[0m");
  dev.child.stdin.write("r");
  await dev.printed(/key r/);
  dev.child.kill("SIGUSR1");
  await dev.printed(/size 61,17/);

  dev.child.stdin.write("\x03");
  expect(await dev.child.ended).toMatchObject({ code: 42, stdout: expect.stringContaining("raw: False") });
  expect((await pidsOf(dev)).filter(isRunning)).toEqual([]);
});

test("without a terminal the server still has one, outlives the end of input, and its last words are kept", async () => {
  const script = `process.stdin.on("end", () => process.exit(1)).on("data", async (text) => {
      (await serve(() => {
        process.stderr.write("lost the database");
        process.exit(7);
      })).unref();
      console.log("tty", String([process.stdin.isTTY, process.stdout.isTTY]), "got", String(text).trim());
    });`;
  const dev = runScript(bridge, script);
  dev.child.stdin.end("hello\n");
  const { code, stdout } = await dev.child.ended;
  expect(code).toBe(7);
  expect(stdout).toContain("tty true,true got hello\n");
  expect(await textsOf(bridge, dev.root)).toContain("lost the database");
});

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
])("%s leaves no process behind", async ([signal, code]) => {
  const dev = runScript(bridge, WITH_CHILD);
  const pids = await pidsOf(dev);
  dev.child.kill(signal);
  expect((await dev.child.ended).code).toBe(code);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test("a second Ctrl-C ends a server that ignores the first", async () => {
  const dev = runScript(bridge, `process.on("SIGINT", () => console.log("ignored")); ${WITH_CHILD}`, IN_TERMINAL);
  const pids = await pidsOf(dev);
  dev.child.stdin.write("\x03");
  await dev.printed(/ignored/);
  dev.child.stdin.write("\x03");
  await dev.child.ended;
  expect(pids.filter(isRunning)).toEqual([]);
});

test.for([
  ["npm run dev", "separate words"],
  ["PORT=3000", "Set variables before aiti"],
  ["no-such-server", "Install it"],
  [import.meta.filename, "give its interpreter"],
])("a command that cannot be started is named, with the next step: %#", async ([program, advice]) => {
  const { code, stderr } = await runDev(bridge, tempDir(), [program]).child.ended;
  expect([code, stderr]).toEqual([127, expect.stringContaining(`\`${program}\` was not found`)]);
  expect(stderr).toContain(advice);
});

test("a server that prints nothing is found beside its API, and another program's port is left alone", async () => {
  const other = await startUpstream();
  onTestFinished(other.stop);
  let connections = 0;
  other.server.on("connection", () => connections++);
  const script = `console.log("Local: ${other.url}/ is taken");
    console.log("API at", (await serve("application/json", "{}")).url);
    await serve("text/html", "<h1>Shop</h1>");`;
  expect(await pageOf(runScript(bridge, script))).toContain("Shop");
  expect(connections).toBe(0);
});

test("the app keeps its address when the page's server comes late, and when it moves", async () => {
  const script = `await serve("text/html", "<h1>API docs</h1>");
    let server;
    process.stdin.on("data", async (name) => {
      server?.close().closeAllConnections();
      server = await serve("text/html", "<h1>" + name + "</h1><script src=/@vite/client></script>");
      if (name.includes("late")) console.log("Local:", server.url);
    });`;
  const dev = runScript(bridge, script);
  expect(await pageOf(dev)).toContain("API docs");
  for (const name of ["late", "moved in silence"]) {
    dev.child.stdin.write(`${name}\n`);
    await expect.poll(() => pageOf(dev)).toContain(`<h1>${name}`);
  }
});

test("--url names the server", async () => {
  const named = await startUpstream();
  onTestFinished(named.stop);
  const args = ["--url", named.url + named.serve({}, "<h1>Named</h1>")];
  const dev = runScript(bridge, 'console.log("Local:", (await serve("text/html", "<h1>Other</h1>")).url)', { args });
  expect(await pageOf(dev)).toContain("Named");
});
