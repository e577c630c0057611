// A bridge after Ctrl-Z.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectedPage, keepRunning, startProxy, startUpstream, writeFiles } from "../reach/support.js";
import { aiti, BIN, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";

const APP = `<!doctype html><head></head><h1>Shop</h1><script>onload = () => (document.title = "loaded")</script>`;

let bridge, browser;
beforeAll(async () => {
  [bridge, browser] = await Promise.all([startBridge(), launchBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), bridge?.kill()]));

function suspend() {
  bridge.child.kill("SIGSTOP");
  onTestFinished(() => bridge.child.kill("SIGCONT"));
}

async function behindProxy() {
  const upstream = await startUpstream();
  const proxy = await startProxy(bridge, upstream.url);
  onTestFinished(() => Promise.all([proxy.stop(), upstream.stop()]));
  return proxy.url + upstream.serve({}, APP);
}

async function withVitePlugin() {
  const app = tempDir();
  symlinkSync(join(ROOT, "node_modules"), join(app, "node_modules"));
  await aiti(["setup", "vite", "--out", join(app, "plugin")], { env: bridge.env });
  const config = `import aiti from "./plugin/index.js"; export default { plugins: [aiti()], cacheDir: "cache" };`;
  writeFiles(app, { "index.html": APP, "vite.config.mjs": config });
  const args = ["node_modules/vite/bin/vite.js", "--port", "0", "--host", "127.0.0.1", "--configLoader", "native"];
  const vite = keepRunning([process.execPath, ...args], { cwd: app, env: { ...bridge.env, AITI_BIN: BIN } });
  onTestFinished(vite.stop);
  await vite.printed(/aiti: +(\S+)/);
  return vite.printed(/Local: +(\S+)\n/);
}

test.each([
  ["behind the proxy", behindProxy],
  ["with the Vite plugin", withVitePlugin],
])("an app %s loads, and connects when the bridge resumes", async (_, startApp) => {
  const url = await startApp();
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  suspend();
  await page.goto(url, { waitUntil: "commit" });
  await expect.poll(() => page.title()).toBe("loaded");
  bridge.child.kill("SIGCONT");
  expect(await (await connectedPage(bridge, url)).snapshot()).toContain("Shop");
});

test("commands and agents say that it is suspended, and `aiti stop` ends it", async () => {
  const agent = await connectMcp(bridge);
  onTestFinished(agent.close);
  await agent.call("bridge_status");
  suspend();
  const command = (...args) => aiti(args, { env: bridge.env });
  const said = `The bridge (pid ${bridge.pid}) is suspended`;
  const commands = [["status"], ["doctor"], ["url"], ["call", "bridge_status"], ["serve"]];
  const [call, facts, ...outcomes] = await Promise.all([
    agent.call("bridge_status"),
    command("status", "--json"),
    ...commands.map((args) => command(...args)),
  ]);
  expect([call.isError, call.text]).toEqual([true, expect.stringContaining(said)]);
  expect(JSON.parse(facts.stdout)).toEqual({ running: true, answering: false, suspended: true, pid: bridge.pid });
  for (const { code, stdout, stderr } of outcomes) {
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(said)]);
  }
  expect((await command("stop")).stdout).toBe("The bridge has stopped.\n");
  expect((await bridge.child.ended).code).toBe(0);
});
