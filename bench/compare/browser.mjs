// A Chromium of its own for each contender. The benchmark reads the app's state over a bare DevTools socket,
// which enables no domain and so adds no work to the page.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import WebSocket from "ws";
import { start, tempDir, until } from "../../tests/support/bridge.js";
import { CHROMIUM_FLAGS, chromiumPath } from "../../tests/support/chromium.js";

const DRAWN = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))";

/** The program for a tool that starts its own browser, with that tool's own flags. It calls nobody, and runs as root too. */
export const quietChromium = join(tempDir("bin"), "chromium");
const quiet = [...CHROMIUM_FLAGS.filter((flag) => flag !== "--disable-gpu"), "--no-sandbox"];
writeFileSync(quietChromium, `#!/bin/sh\nexec "${chromiumPath()}" ${quiet.join(" ")} "$@"\n`, { mode: 0o755 });

async function connect(url) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, "open");
  const waiting = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const { id, result, error } = JSON.parse(data);
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  socket.on("error", () => {});
  return (method, params = {}) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      socket.send(JSON.stringify({ id: lastId, method, params }));
    });
}

export async function startBrowser() {
  const flags = ["--headless", "--no-sandbox", "--window-size=1280,860", "--remote-debugging-port=0"];
  const args = [...CHROMIUM_FLAGS, ...flags, `--user-data-dir=${tempDir("profile")}`, "about:blank"];
  const child = start(chromiumPath(), args, { detached: true });
  const [, port] = await until(() => child.output.stderr.match(/listening on ws:\/\/[\d.]+:(\d+)/), "Chromium starts");
  const url = `http://127.0.0.1:${port}`;
  const ask = async (path) => (await fetch(url + path)).json();
  const tab = await until(async () => (await ask("/json")).find(({ type }) => type === "page"), "a tab opens");
  const send = await connect(tab.webSocketDebuggerUrl);

  async function evaluate(expression) {
    const options = { expression, returnByValue: true, awaitPromise: true };
    const { result, exceptionDetails } = await send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  const drawn = () => evaluate(DRAWN);

  return {
    url,
    port,
    version: (await ask("/json/version")).Browser,
    send,
    evaluate,
    drawn,
    async visit(address, ready = "true") {
      await evaluate("window.replaced = true");
      await send("Page.navigate", { url: address });
      const loaded = `!window.replaced && document.readyState === "complete" && !!(${ready})`;
      await until(() => evaluate(loaded).catch(() => false), `${address} loads`);
      await drawn();
    },
    async stop() {
      process.kill(-child.pid, "SIGKILL");
      await child.ended;
    },
  };
}

/** aiti's browser opens no port, so its apps are loaded and read through aiti. */
export function browserThroughAiti(call) {
  let isOpen = false;
  const exec = async (cmd, args) => JSON.parse(await call("page_exec", { cmd, args }));
  const run = async (expression) =>
    (await exec("Runtime.evaluate", { expression, awaitPromise: true, maxChars: 1e6 })).value;
  const evaluate = async (expression) => isOpen && JSON.parse((await run(`JSON.stringify(${expression})`)) ?? "null");
  return {
    evaluate,
    async visit(url, ready = "true") {
      await (isOpen ? exec("Page.navigate", { url }) : call("page_open", { url }));
      isOpen = true;
      await until(() => evaluate(`document.readyState === "complete" && !!(${ready})`), `${url} loads`);
      await run(DRAWN);
    },
  };
}
