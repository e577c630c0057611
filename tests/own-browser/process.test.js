// The life of aiti's browser: found, started on first use, and ended.

import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { start, startBridge, tempDir, until } from "../support/bridge.js";
import { chromiumPath, startSite } from "../support/chromium.js";
import { connectMcp } from "../support/mcp.js";
import { openOwnTab } from "../support/own-browser.js";
import { browserProcesses, mainProcess, program } from "./support.js";

let site;
let url;
let bridge;
beforeAll(async () => {
  site = await startSite();
  url = site.url + site.add("<h1>Up</h1>", { head: "" });
});
afterEach(() => bridge.stop());
afterAll(() => site.stop());

const ended = () => until(() => !browserProcesses(bridge).length, "the browser ends");
const profiles = () => readdirSync(join(bridge.dataDir, "browser"));
const failure = async (args) => (await bridge.call("page_open", { url, ...args })).json.error;

function listeningPorts(pids) {
  const rows = ["tcp", "tcp6"].flatMap((table) => readFileSync(`/proc/net/${table}`, "utf8").trim().split("\n"));
  const listening = rows.map((row) => row.trim().split(/\s+/)).filter((row) => row[3] === "0A");
  const held = pids.flatMap((pid) => {
    const attempt = (read) => {
      try {
        return read();
      } catch {
        return [];
      }
    };
    return attempt(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
      attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    );
  });
  return listening
    .filter((row) => held.includes(`socket:[${row[9]}]`))
    .map((row) => Number.parseInt(row[1].split(":")[1], 16));
}

test("it starts on first use, opens no port, keeps a tab off the disk, and ends when idle", async () => {
  bridge = await startBridge({ env: { AITI_BROWSER_IDLE_SECONDS: "0" } });
  expect(browserProcesses(bridge)).toEqual([]);
  const tab = await openOwnTab(bridge, url);
  expect(mainProcess(bridge).command).toContain("--disable-background-networking");
  expect(listeningPorts([bridge.pid])).toContain(bridge.port);
  expect(listeningPorts(browserProcesses(bridge).map(({ pid }) => pid))).toEqual([]);

  await tab.evaluate("new Promise((done) => { indexedDB.open('kept').onsuccess = () => done(1) })");
  const files = readdirSync(join(bridge.dataDir, "browser"), { recursive: true });
  expect(files.filter((name) => /IndexedDB./.test(name))).toEqual([]);

  await tab.close();
  await ended();
  await expect.poll(profiles).toEqual([]);
});

test("it sends nothing but the pages' requests", async () => {
  const asked = [];
  const proxy = createServer((request, response) => {
    asked.push(new URL(request.url).host);
    response.end();
  }).on("connect", (request, socket) => {
    asked.push(request.url);
    socket.destroy();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const wrapper = program("chromium", `exec ${chromiumPath()} "$@" --proxy-server=127.0.0.1:${proxy.address().port}`);
  bridge = await startBridge({ env: { AITI_BROWSER: wrapper } });
  const form = `<form><input name="email"><input type="password"></form><img src="http://shop.test/logo.png">`;
  await (await openOwnTab(bridge, site.url + site.add(form, { head: "" }))).snapshot();
  await until(() => asked.includes("shop.test"), "the picture is asked for");
  await bridge.stop();
  proxy.close();
  expect(new Set(asked)).toEqual(new Set(["shop.test"]));
});

test("it comes back after a crash, and ends with a bridge that is killed or stopped", async () => {
  bridge = await startBridge();
  const tab = await openOwnTab(bridge, url);
  const opening = await tab.call("page_exec", { cmd: "Runtime.evaluate", args: { expression: "void open('/')" } });
  const pageId = opening.json.notice.match(/opened as page (\S+),/)[1];
  let reached = false;
  site.route("/reached", (_, response) => {
    reached = true;
    response.end();
  });
  const hanging = tab.evaluate("fetch('/reached').then(() => new Promise(() => {}))").catch((error) => error.message);
  await until(() => reached);
  process.kill(mainProcess(bridge).pid, "SIGKILL");
  expect(await hanging).toMatch(/closed or crashed during the call. Its effect is unknown/);
  for (const args of [{}, { pageId }])
    expect((await tab.call("page_snapshot", args)).text).toMatch(
      /the browser ended or crashed. page_open opens another/,
    );
  expect(await (await openOwnTab(bridge, url)).snapshot()).toContain("Up");

  await bridge.kill();
  await ended();
  mkdirSync(join(bridge.dataDir, "browser/not-aitis"));
  await bridge.restart();
  const crashing = await openOwnTab(bridge, url);
  expect(profiles()).toHaveLength(2);
  for (const { pid, command } of browserProcesses(bridge))
    if (command.includes("=renderer")) process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await crashing.call("page_snapshot")).text).toMatch(/its page crashed/);
  await bridge.stop();
  expect(browserProcesses(bridge)).toEqual([]);
  expect(profiles()).toEqual(["not-aitis"]);
});

test("tabs have a limit, and those of an agent that has gone are closed", async () => {
  bridge = await startBridge();
  const agent = await connectMcp(bridge);
  const results = await Promise.all(Array.from({ length: 11 }, () => agent.call("page_open", { url })));
  const refused = results.filter(({ isError }) => isError).map(({ json }) => json.error);
  expect(refused).toEqual([expect.stringMatching(/has 10 tabs.*Page.close: \w+\/host/)]);
  expect(await failure()).toMatch(/All are other projects'/);

  await agent.close();
  const { pageId } = results.find(({ isError }) => !isError).json;
  const seenByColleague = () => bridge.call("page_snapshot", { pageId }, { agentId: "colleague", cwd: agent.cwd });
  await expect.poll(async () => (await seenByColleague()).text).toMatch(/the agent that opened it has gone/);
  expect(await failure()).toBeUndefined();
});

test("a visible tab has a window on a display, and cannot paste its selection", async () => {
  const display = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
  const number = await until(() => display.output.stdout.trim(), "the display starts");
  bridge = await startBridge({ env: { DISPLAY: `:${number}` } });
  const tab = await openOwnTab(bridge, url, { visible: true });
  expect(await tab.evaluate("navigator.userAgent")).not.toContain("Headless");
  await expect(tab.act({ do: "click", selector: "body", at: "5,5", button: "middle" })).rejects.toThrow(
    /pastes what the human has selected/,
  );
  await bridge.stop();
  display.kill();
});

test.each([
  [() => ({ AITI_BROWSER: join(tempDir(), "none") }), {}, /AITI_BROWSER names `.*none`, which is no program/],
  [
    () => ({ AITI_BROWSER: program("broken", "echo no libraries >&2; exit 3") }),
    {},
    /did not start.*code 3:\nno libraries/,
  ],
  [() => ({}), { visible: true }, /A visible tab needs a display/],
])("a browser that cannot start is explained (%#)", async (env, args, words) => {
  bridge = await startBridge({ env: env() });
  expect(await failure(args)).toMatch(words);
});
