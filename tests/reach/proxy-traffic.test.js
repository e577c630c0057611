import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { aiti, startBridge } from "../support/bridge.js";
import {
  FETCH,
  LAUNCHER_TAG,
  listenSecurely,
  NAVIGATION,
  open,
  request,
  startProxy,
  startUpstream,
} from "./support.js";

let bridge, upstream, proxy, echoHeaders;
beforeAll(async () => {
  [bridge, upstream] = await Promise.all([startBridge(), startUpstream()]);
  proxy = await startProxy(bridge, upstream.url, {
    args: ["--allow-host", "shop.test", "--allow-host", ".tenants.test"],
  });
  echoHeaders = upstream.handle(({ headers }, response) => response.end(JSON.stringify(headers)));
});
afterAll(async () => {
  await proxy?.stop();
  await Promise.all([upstream?.stop(), bridge?.stop()]);
});

const seenUpstream = async (headers, { url } = proxy) =>
  JSON.parse((await request(url + echoHeaders, { headers })).text);

describe("passes through", () => {
  test("a WebSocket with its subprotocol, both ways, and its close code", async () => {
    const sockets = new WebSocketServer({ server: upstream.server });
    onTestFinished(() => sockets.close());
    sockets.on("connection", (socket, { headers }) => {
      socket.on("message", (text) => socket.close(4001, `${text} from ${headers.origin}`));
    });
    const socket = new WebSocket(`${proxy.url}/hmr`, "vite-hmr", { origin: proxy.url });
    await once(socket, "open");
    socket.send("ping");
    const [code, reason] = await once(socket, "close");
    expect([socket.protocol, code, `${reason}`]).toEqual(["vite-hmr", 4001, `ping from ${upstream.url}`]);
  });

  test("an event stream as it is written, and the end of its reader", async () => {
    let closed;
    const path = upstream.handle((_, response) => {
      closed = once(response, "close");
      response.writeHead(200, { "content-type": "text/event-stream" }).write("data: one\n\n");
    });
    const stream = await open(proxy.url + path, { headers: FETCH });
    expect(`${await once(stream, "data")}`).toBe("data: one\n\n");
    stream.destroy();
    await closed;
  });

  test.each([{}, { "transfer-encoding": "chunked" }])(
    "an upload above the bridge's own limit, with %o",
    async (headers) => {
      const body = randomBytes(17 << 20);
      const path = upstream.handle((incoming, response) => incoming.pipe(response));
      const { bytes } = await request(proxy.url + path, { method: "POST", headers, body });
      expect(bytes.equals(body)).toBe(true);
    },
  );

  test("cookies, less a Domain that the browser would refuse", async () => {
    const path = upstream.serve({ "set-cookie": ["a=1; HttpOnly; Secure", "b=2; Domain=.shop.example; Path=/"] }, "");
    expect((await request(proxy.url + path)).headers["set-cookie"]).toEqual(["a=1; HttpOnly; Secure", "b=2; Path=/"]);
    expect((await seenUpstream({ cookie: "a=1; b=2" })).cookie).toBe("a=1; b=2");
  });

  test("an HTTPS server with a self-signed certificate", async () => {
    const secure = await listenSecurely(({ url, headers }, response) => {
      if (url === "/") response.writeHead(302, { location: `https://${headers.host}/home` }).end();
      else response.writeHead(200, { "content-type": "text/html" }).end("<h1>Home</h1>");
    });
    onTestFinished(secure.stop);
    const front = await startProxy(bridge, `https://127.0.0.1:${secure.port}`);
    onTestFinished(front.stop);
    const { location } = (await request(front.url)).headers;
    expect(location).toBe(`${front.url}/home`);
    expect((await request(location, { headers: NAVIGATION })).text).toMatch(LAUNCHER_TAG);
  });
});

test.each([
  ["http://127.0.0.1:PORT/a?b=1#c", "PROXY/a?b=1#c"],
  ["http://localhost:PORT/a", "PROXY/a"],
  ["//localhost:PORT/a", "PROXY/a"],
  ["https://localhost:PORT/a", "PROXY/a"],
  ["../a", "../a"],
  ["http://localhost:1/a", "http://localhost:1/a"],
  ["https://login.example/?back=http://localhost:PORT/", "https://login.example/?back=http://localhost:PORT/"],
])("a redirect to %s goes to %s", async (given, expected) => {
  const fill = (address) => address.replace("PORT", upstream.port).replace("PROXY", proxy.url);
  const { status, headers } = await request(proxy.url + upstream.serve({ location: fill(given) }, "", 307));
  expect([status, headers.location]).toEqual([307, fill(expected)]);
});

test("behind a server that adds TLS, addresses are HTTPS and the bridge is reached directly", async () => {
  const headers = { ...NAVIGATION, host: "shop.localhost", "x-forwarded-proto": "https" };
  const { text } = await request(proxy.url + upstream.serve({}, "<p>x"), { headers });
  expect(text).toContain(`"https://shop.localhost/__aiti/aiti-launcher.js" data-bridge-url="${bridge.url}/aiti"`);
  const moved = await request(proxy.url + upstream.serve({ location: `${upstream.url}/a` }, "", 302), { headers });
  expect(moved.headers.location).toBe("https://shop.localhost/a");
});

describe("the dev server's own checks", () => {
  test("see its Host and Origin for the app's requests", async () => {
    expect(await seenUpstream({ origin: proxy.url, referer: `${proxy.url}/form` })).toMatchObject({
      host: `127.0.0.1:${upstream.port}`,
      origin: upstream.url,
      referer: `${upstream.url}/form`,
    });
  });

  test.each(["https://other.example", "null", "PROXY.other.example"])("see the foreign Origin %s", async (foreign) => {
    const origin = foreign.replace("PROXY", proxy.url);
    expect((await seenUpstream({ origin })).origin).toBe(origin);
  });

  test("see the proxy's with --keep-host", async () => {
    const keeping = await startProxy(bridge, upstream.url, { args: ["--keep-host"] });
    onTestFinished(keeping.stop);
    const seen = await seenUpstream({ origin: keeping.url }, keeping);
    expect(seen).toMatchObject({ host: `127.0.0.1:${keeping.port}`, origin: keeping.url });
  });
});

describe("doors", () => {
  const status = async (path, headers) => (await request(proxy.url + path, { headers })).status;

  test.each([
    "other.example",
    "localhost.other.example",
    "127.0.0.1.other.example",
    "other.example@localhost",
    "a.shop.test",
    "nottenants.test",
  ])("the Host %s is refused, for pages, sockets and aiti's files", async (host) => {
    expect(await status(echoHeaders, { host })).toBe(403);
    expect(await status(echoHeaders, { host, connection: "upgrade", upgrade: "websocket" })).toBe(403);
    expect(await status("/__aiti/aiti-launcher.js", { host })).toBe(403);
  });

  test.each(["localhost:9", "[::1]:9", "app.localhost", "shop.test:9", "a.tenants.test"])(
    "the Host %s is served",
    async (host) => {
      expect(await status(echoHeaders, { host })).toBe(200);
    },
  );

  test("a request goes to the dev server, whichever server its target names", async () => {
    for (const path of [`${bridge.url}/healthz`, `//127.0.0.1:${bridge.port}/healthz`]) {
      expect((await request(proxy.url, { path })).status).toBe(404);
    }
  });

  test("the app's origin serves the launcher, and neither the cockpit nor the bridge", async () => {
    expect(await status("/__aiti/aiti-launcher.js")).toBe(200);
    for (const path of ["cockpit.html", "bridge/status", "aiti-x/../cockpit.js", "pair/guess"]) {
      expect((await request(proxy.url, { path: `/__aiti/${path}` })).status).toBe(404);
    }
  });

  test("the way to the bridge through the proxy's port lends no credential", async () => {
    const host = `aiti.localhost:${proxy.port}`;
    expect(await status("/healthz", { host })).toBe(200);
    expect(await status("/bridge/status", { host })).toBe(401);
    const agent = { host, authorization: `Bearer ${bridge.agentToken}` };
    expect(await status("/bridge/tools", agent)).toBe(200);
    expect(await status("/bridge/tools", { ...agent, origin: proxy.url })).toBe(403);
  });

  test("no other site may read the app", async () => {
    const headers = { ...FETCH, origin: "https://other.example" };
    for (const [method, path] of [
      ["GET", echoHeaders],
      ["OPTIONS", echoHeaders],
      ["GET", "/__aiti/upstream"],
    ]) {
      expect((await request(proxy.url + path, { method, headers })).headers).not.toHaveProperty(
        "access-control-allow-origin",
      );
    }
  });

  test("a page of another site is not admitted by coming through the proxy's port", async () => {
    const headers = { host: `aiti.localhost:${proxy.port}`, origin: "https://other.example" };
    const socket = new WebSocket(`${proxy.url}/aiti/bridge/page`, { headers });
    await once(socket, "open");
    socket.send(JSON.stringify({ type: "hello", epoch: 1, lastCall: 0, running: [], facts: {} }));
    expect(JSON.parse((await once(socket, "message"))[0]).type).toBe("unadmitted");
    socket.close();
  });

  test("no link changes where a page's launcher connects", async () => {
    const query = "?bridge=https://other.example&bridgeUrl=https://other.example";
    const headers = { ...NAVIGATION, "x-forwarded-host": "other.example" };
    const { text } = await request(proxy.url + upstream.serve({}, "<p>x") + query, { headers });
    expect(text).toContain(`data-bridge-url="${bridge.url}/aiti"`);
    expect(text).not.toContain("other.example");
  });

  test("the page for a server that is down repeats nothing of the request", async () => {
    const path = upstream.handle(({ socket }) => socket.destroy());
    const { status, text } = await request(proxy.url, { path: `${path}?%3Cb%3Emarker`, headers: NAVIGATION });
    expect(status).toBe(502);
    expect(text).not.toContain("marker");
  });

  test("no token is in a page, a request to the app or the proxy's output", async () => {
    const page = await request(proxy.url + upstream.serve({}, "<p>x"), { headers: NAVIGATION });
    const all = JSON.stringify([page.text, page.headers, await seenUpstream({}), proxy.output()]);
    expect(all).not.toContain(bridge.agentToken);
    expect(all).not.toContain("code=");
  });
});

describe("the command", () => {
  test("names the command to run when the server speaks the other of HTTP and HTTPS", async () => {
    const secure = await listenSecurely((_, response) => response.end());
    onTestFinished(secure.stop);
    for (const [typed, meant] of [
      [secure.url, `https://127.0.0.1:${secure.port}`],
      [`https://127.0.0.1:${upstream.port}`, upstream.url],
    ]) {
      const front = await startProxy(bridge, typed);
      onTestFinished(front.stop);
      expect((await request(front.url, { headers: NAVIGATION })).text).toContain(`aiti proxy ${meant}`);
    }
  });

  test.each(["PORT", ":PORT", "localhost:PORT", "http://0.0.0.0:PORT/start"])("takes the address %s", async (typed) => {
    const front = await startProxy(bridge, typed.replace("PORT", upstream.port));
    onTestFinished(front.stop);
    expect((await seenUpstream({}, { url: `http://127.0.0.1:${front.port}` })).host).toBe(`localhost:${upstream.port}`);
  });

  test.each([
    ["ftp://localhost", /must start with http/],
    ["./dist", /needs a server, not files/],
    ["99999", /Give the dev server's address/],
    ["http://me:secret@localhost", /Leave the user and password out/],
    ["PORT --listen TAKEN", /Another program uses port .* --listen/],
    ["PORT --listen 0 --lan=127.0.0.1", /Another device cannot reach/],
  ])("refuses %s", async (line, why) => {
    const args = line.replace("PORT", upstream.port).replace("TAKEN", proxy.port).split(" ");
    const { code, stderr } = await aiti(["proxy", ...args], { env: bridge.env });
    expect(stderr).toMatch(why);
    expect(code).not.toBe(0);
  });
});
