import { execFileSync } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { PNG } from "pngjs";
import { WebSocket } from "ws";
import { BIN, start, until } from "../support/bridge.js";
import { driver } from "../support/browser.js";

export const PATIENT = { timeout: 100_000 };

/** What a browser sends for a navigation, and for `fetch`. */
export const NAVIGATION = { "user-agent": "Mozilla/5.0", "sec-fetch-dest": "document", accept: "text/html" };
export const FETCH = { "user-agent": "Mozilla/5.0", "sec-fetch-dest": "empty", accept: "text/html" };

export const LAUNCHER_TAG = /<script src="[^"]*aiti-launcher\.js"[^>]*><\/script>/;

/** Starts a program that keeps running. `printed(pattern)` waits for its output and gives the first group. */
export function keepRunning([program, ...args], options) {
  const child = start(program, args, options);
  const output = () => stripVTControlCharacters(child.output.stdout + child.output.stderr);
  return {
    child,
    output,
    async printed(pattern) {
      const found = await until(() => output().match(pattern), `${pattern}`, PATIENT.timeout).catch(() => null);
      if (!found) throw new Error(`${program} never printed ${pattern}, but:\n${output()}`);
      return found[1];
    },
    async stop() {
      child.kill();
      await child.ended;
    },
  };
}

export async function startProxy({ env }, upstream, { args = [], cwd, prefix = [] } = {}) {
  const proxy = keepRunning([...prefix, BIN, "proxy", upstream, "--listen", "0", ...args], { env, cwd });
  const { origin, port } = new URL(await proxy.printed(/App: +(\S+)\n/));
  return { ...proxy, url: origin, port: Number(port) };
}

export async function listen(server, port = 0) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const bound = server.address().port;
  return {
    server,
    port: bound,
    url: `http://127.0.0.1:${bound}`,
    async stop() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** An HTTPS server with a self-signed certificate. */
export function listenSecurely(handler) {
  const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -";
  const pem = execFileSync("openssl", make.split(" "), { stdio: "pipe" });
  return listen(https.createServer({ key: pem, cert: pem }, handler));
}

/** Chromium's flags for taking a local HTTPS server for the public site `https://shop.test:<port>`. */
export function asPublicSite({ port }) {
  return [
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    `--ip-address-space-overrides=127.0.0.1:${port}=public`,
    "--ignore-certificate-errors",
  ];
}

/** A dev server. `serve(headers, body, status?)` and `handle(handler)` each add a path and return it. */
export async function startUpstream() {
  const routes = new Map();
  const unknown = (_, response) => response.writeHead(404).end();
  const server = http.createServer((request, response) =>
    (routes.get(request.url.split("?")[0]) ?? unknown)(request, response),
  );
  const handle = (handler) => {
    const path = `/route-${routes.size}`;
    routes.set(path, handler);
    return path;
  };
  const serve = (headers, body, status = 200) =>
    handle((_, response) => response.writeHead(status, { "content-type": "text/html", ...headers }).end(body));
  return { ...(await listen(server)), handle, serve };
}

/** Forwards a new port to `port`, as `ssh -L` does. */
export function forward(port) {
  return listen(
    net.createServer((near) => {
      const far = net.connect(port, "127.0.0.1");
      near.pipe(far).pipe(near);
      near.on("error", () => {}).on("close", () => far.destroy());
      far.on("error", () => near.destroy());
    }),
  );
}

/** Unlike `fetch`, this sends exactly the given headers and decodes nothing. Resolves with the response's head. */
export async function open(url, { body, ...options } = {}) {
  const [response] = await once(http.request(url, { agent: false, ...options }).end(body), "response");
  return response;
}

export async function request(url, options) {
  const response = await open(url, options);
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Waits until the page at `url` is connected. Gives the bridge's entry for it, with the tools aimed at it. */
export async function connectedPage(bridge, url) {
  const matches = (page) => page.url === new URL(url).href;
  const found = await until(async () => (await bridge.agent("sessions")).find(matches), `${url} connects`);
  return { ...found, ...driver(bridge, found.pageId) };
}

/** Answers the one open card, as the human. */
export async function approveCard(bridge, value = { approved: true }) {
  const socket = new WebSocket(`${bridge.url}/bridge/cockpit`, ["aiti", `bearer.${bridge.humanToken}`]);
  for await (const [data] of on(socket, "message")) {
    const [question] = JSON.parse(data).questions ?? [];
    if (!question) continue;
    socket.close();
    await bridge.human("/bridge/questions/reply", { id: question.id, reply: { status: "answered", value } });
    return question;
  }
}

/** The colour at a point of a PNG, as `[red, green, blue]`. */
export function colourAt(dataUrl, x, y) {
  const { data, width } = PNG.sync.read(Buffer.from(dataUrl.split(",")[1], "base64"));
  return [...data.subarray((y * width + x) * 4).subarray(0, 3)];
}

/** Has the agent ask for an element, and the human click on `target`. Gives what the agent is told. */
export async function pick(tab, page, target) {
  const asked = tab.call("user_pick_element", { prompt: "Which one?" });
  await page.locator("[role=status]", { hasText: "Which one?" }).waitFor();
  const { x, y } = await target.boundingBox();
  await page.mouse.click(x + 4, y + 4);
  return (await asked).json.value.payload;
}
