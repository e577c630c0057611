// What page_network gives of requests, bodies and sockets.

import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { historyOf } from "../secrets/disk.js";
import { until } from "../support/bridge.js";
import { useStage } from "../support/browser.js";
import { humanPeer, pagePeer } from "../support/peers.js";

const stage = useStage();
const listOf = async (tab, args) => (await tab.call("page_network", args)).json.requests;
/** The latest request whose URL has that part, with its headers, bodies and frames. */
async function detailOf(tab, url, args) {
  const { id } = await until(async () => (await listOf(tab, { url })).at(-1), `a request for ${url}`);
  return (await tab.call("page_network", { id, ...args })).json;
}
const expectDetail = (tab, url, expected) => expect.poll(() => detailOf(tab, url)).toMatchObject(expected);
const answer = (path, status, type, body, headers) =>
  stage.site.route(path, (_, response) => response.writeHead(status, { "content-type": type, ...headers }).end(body));

async function socketServer(connected) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", connected);
  onTestFinished(() => server.close());
  await once(server, "listening");
  return `ws://127.0.0.1:${server.address().port}`;
}

const DEBUG_PAGE = `<style>${"p{color:red}".repeat(20_000)}</style><script>hidden()</script>
  <h1>KeyError at /order</h1><pre>&#x27;qty&#x27; in &lt;module&gt;</pre>
  <table><tr><td>sessionid</td>\n<td class="code"><pre>&#x27;s3cretk3j4h5g6f7&#x27;</pre></td></tr>
  <tr><td>DB_PASSWORD</td><td><pre>&#x27;s3cret&#x27;</pre></td></tr></table>`;
const DEBUG_TEXT = "KeyError at /order\n'qty' in <module>\nsessionid: '***'\nDB_PASSWORD: '***'";

test("a request has its headers and bodies, masked, however the app sends and reads it", async () => {
  const reply = '{"errors":[{"message":"no field"}],"token":"s3cret-1"}';
  for (const path of ["/object", "/xhr", "/graphql"])
    answer(path, 200, "application/json", reply, { "x-auth": "s3cret" });
  answer("/unread", 422, "application/json", '{"error":"qty"}');
  const tab = await stage.open('<input type="password">');
  await tab.page.fill("input", "s3cret typed");
  const read = await tab.page.evaluate(async () => {
    const headers = { authorization: "Bearer s3cret", "content-type": "application/json" };
    const init = { method: "POST", headers, body: '{"word":"s3cret typed","qty":"2"}' };
    const form = new FormData();
    form.append("photo", new File(["s3cret"], "a.png"));
    await fetch("/unread", { method: "POST", body: form });
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    xhr.open("POST", "/xhr");
    for (const pair of Object.entries(headers)) xhr.setRequestHeader(...pair);
    xhr.send(init.body);
    await (await fetch(new Request("/object", init))).clone().text();
    return (await fetch("/graphql", init)).json();
  });
  expect(read).toEqual(JSON.parse(reply));
  for (const url of ["/graphql", "/object", "/xhr"]) {
    await expectDetail(tab, url, {
      request: { headers: { authorization: "Bearer ***" }, body: '{"word":"***","qty":"2"}' },
      response: { headers: { "x-auth": "***" }, body: reply.replace("s3cret-1", "***") },
    });
  }
  await expectDetail(tab, "/unread", { request: { body: "photo=a.png" }, response: { body: '{"error":"qty"}' } });
  expect((await tab.call("page_network")).text).not.toMatch(/qty|s3cret/);
  expect((await tab.call("page_network", { id: "none" })).json.error).toContain("has no request `none`");
  await expect.poll(async () => JSON.stringify(await historyOf(stage.bridge))).toContain("has no request");
  expect(JSON.stringify(await historyOf(stage.bridge))).not.toMatch(/no field|s3cret/);
});

test("after a step, a chunked body that the app ignores is recorded, and one that it reads late is still its own", async () => {
  for (const path of ["/taken", "/ignored"]) answer(path, 200, "application/json", '{"ok":false}');
  const tab = await stage.open(`<button onclick="send()">Go</button><script>async function send() {
    window.stream = (await fetch("/taken")).body;
    window.response = await fetch("/ignored", { method: "POST" });
  }</script>`);
  await tab.act({ do: "click", text: "Go" });
  await expectDetail(tab, "/ignored", { response: { body: '{"ok":false}' } });
  const texts = await tab.page.evaluate("Promise.all([new Response(stream).text(), response.text()])");
  expect(texts).toEqual(['{"ok":false}', '{"ok":false}']);
});

test("a fetch that ends on a sign-in page says so, and so does reading that as JSON", async () => {
  answer("/notes", 302, "text/plain", "", { location: "/sign-in" });
  answer("/sign-in", 200, "text/html", "<h1>Sign in</h1>");
  const tab = await stage.open("");
  expect(await tab.page.evaluate("fetch('/notes').then((r) => r.json()).catch((e) => e.name)")).toBe("SyntaxError");
  await expectDetail(tab, "/notes", { status: 200, redirectedTo: `${stage.site.url}/sign-in` });
  const { logs } = (await tab.call("page_logs")).json;
  expect(logs).toMatchObject([{ level: "warn", text: expect.stringContaining("SyntaxError") }]);
});

test("a long body is cut and says so, and a debug page stands as its text", async () => {
  answer("/long", 200, "text/plain", "word ".repeat(400_000));
  answer("/debug", 500, "text/html", DEBUG_PAGE);
  const tab = await stage.open("");
  expect(await tab.page.evaluate("fetch('/debug'); fetch('/long').then(async (r) => (await r.text()).length)")).toBe(
    2e6,
  );
  await expectDetail(tab, "/long", { response: { body: `${"word ".repeat(3200)}… [cut after 16000 characters]` } });
  await expectDetail(tab, "/debug", { status: 500, response: { body: DEBUG_TEXT } });
});

test("a form post keeps its fields and its answer across the navigation", async () => {
  answer("/order", 500, "text/html", stage.site.launcherTag() + DEBUG_PAGE);
  const done = stage.site.add('<form method="post" action="/order"><input name="qty" value="2"></form>');
  answer("/login", 303, "text/html", "", { location: done });
  const tab = await stage.open(`<form method="post" action="/login">
    <input name="user" value="ada"><input type="password" name="word"><button>Go</button></form>`);
  await tab.act({ do: "fill", selector: "[name=word]", value: "s3cret word" }, { do: "click", text: "Go" });
  await tab.page.evaluate("document.forms[0].submit()");
  await expectDetail(tab, "/order", { status: 500, request: { body: "qty=2" }, response: { body: DEBUG_TEXT } });
  expect((await detailOf(tab, "/login")).request.body).toBe("user=ada&word=***");
  expect(await listOf(tab)).toMatchObject([
    { kind: "document", method: "POST", status: 200, redirectedTo: stage.site.url + done },
    { kind: "document", method: "POST", status: 500 },
  ]);
});

test("failed assets, beacons, downloads and a frame without the tag are recorded, once each", async () => {
  answer("/beacon", 400, "text/plain", "");
  stage.site.serve("/fine.css", "", "text/css");
  const frame = stage.site.add('<script>fetch("/early").then((r) => r.text()).then(() => (top.ready = 1))</script>', {
    head: "",
  });
  const tab = await stage.open(`<link rel="stylesheet" href="/fine.css"><img src="/lost.png">
    <p style="background: url(/lost.jpg)">x</p><iframe src="${frame}"></iframe>
    <a download href="data:text/csv,s3cret">Save</a>`);
  await tab.page.waitForFunction("window.ready");
  await tab.page.evaluate(() => {
    navigator.sendBeacon("/beacon", new Blob(['{"seen":1}'], { type: "application/json" }));
    frames[0].eval('fetch("/late"); console.warn("framed")');
  });
  await tab.page.getByText("Save").click();
  const told = ({ kind, url, status, unknown }) =>
    `${kind} ${url.replace(stage.site.url, "")} ${unknown ? "?" : status}`;
  await expect
    .poll(async () => (await listOf(tab)).map(told).sort())
    .toEqual([
      "asset /lost.jpg 404",
      "asset /lost.png 404",
      "beacon /beacon 400",
      "download data:text/csv ?",
      "fetch /early 404",
      "fetch /late 404",
    ]);
  await expectDetail(tab, "/beacon", { request: { body: '{"seen":1}' } });
  expect((await tab.call("page_logs", { level: "warn" })).json.logs).toMatchObject([{ text: "framed" }]);
});

test("a WebSocket has its frames in order, and a ticker hides none of the others", async () => {
  const url = await socketServer((socket) =>
    socket.on("message", () => {
      for (let tick = 0; tick < 3000; tick++) socket.send(tick === 1500 ? '{"error":"denied"}' : `{"tick":${tick}}`);
      socket.send(Buffer.from([1]));
      socket.close(4001, "expired");
    }),
  );
  const tab = await stage.open("");
  const heard = await tab.page.evaluate(async (url) => {
    const socket = new (class extends WebSocket {})(`${url}/live`);
    let count = 0;
    socket.onopen = () => socket.send('{"token":"s3cret-1"}');
    socket.onmessage = () => count++;
    await new Promise((resolve) => socket.addEventListener("close", resolve));
    socket.send("late".repeat(5000));
    return [count, WebSocket.prototype.constructor === WebSocket];
  }, url);
  expect(heard).toEqual([3001, true]);
  const { frames, ...socket } = await detailOf(tab, "/live", { limit: 9 });
  expect(socket).toMatchObject({ kind: "websocket", error: "closed with code 4001", frameCount: 3005 });
  expect(frames.map(({ kind, text = "" }) => `${kind} ${text}`)).toEqual([
    "opened ",
    'sent {"token":"***"}',
    'received {"error":"denied"}',
    ...[2997, 2998, 2999].map((tick) => `received {"tick":${tick}}`),
    "received Blob {}",
    "closed expired",
    `unsent ${"late".repeat(1000)}… [cut]`,
  ]);
});

test("a stream reaches the app as it comes, ends when the app cancels it, and has its frames", async () => {
  const open = [];
  for (const [path, type] of [
    ["/events", "text/event-stream"],
    ["/chat", "text/event-stream"],
    ["/rows", "application/json"],
  ]) {
    stage.site.route(path, (_, response) => {
      open.push(once(response, "close"));
      response.writeHead(200, { "content-type": type }).write("event: price\ndata: 7\n\n");
    });
  }
  const tab = await stage.open("");
  await tab.page.evaluate(async () => {
    const source = new EventSource("/events");
    await new Promise((resolve) => source.addEventListener("price", resolve));
    source.close();
    const reader = (await fetch("/chat")).body.pipeThrough(new TextDecoderStream()).getReader();
    await reader.read();
    await reader.cancel();
    for await (const _ of (await fetch("/rows")).body) break;
  });
  await Promise.all(open);
  await expectDetail(tab, "/events", { status: 200, frames: [{ kind: "opened" }, { event: "price", text: "7" }] });
  for (const url of ["/chat", "/rows"])
    await expectDetail(tab, url, { frames: [{ text: "event: price\ndata: 7\n\n" }] });
});

test("a secret that two chunks share is masked, and a stream's last words are kept", async () => {
  const answering = new Promise((resolve) =>
    stage.site.route("/halves", (_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write('data: 1\n\ndata: {"token":"s3c');
      resolve(response);
    }),
  );
  const tab = await stage.open("");
  await tab.page.evaluate("fetch('/halves').then(({ body }) => (window.reader = body.getReader()).read())");
  (await answering).end('ret-half"}\n\nbye');
  await tab.page.evaluate("(async () => { while (!(await reader.read()).done); })()");
  const { frames } = await detailOf(tab, "/halves");
  expect(frames.map(({ text }) => text)).toEqual(["data: 1\n\n", 'data: {"token":"***"}\n\n', "bye"]);
});

test("polling and hot reload leave room for the rest, and `since` leaves out what was before", async () => {
  const url = await socketServer((socket) => socket.protocol || socket.send('{"type":"hot"}'));
  stage.site.serve("/poll", "{}", "application/json");
  const tab = await stage.open("");
  await tab.page.evaluate(async (url) => {
    new WebSocket(url, "vite-hmr");
    await new Promise((resolve) => new WebSocket(`${url}/ws`).addEventListener("message", resolve));
    await fetch("/save", { method: "POST" });
    for (let count = 0; count < 40; count++) await fetch(`/poll?count=${count}`);
  }, url);
  const listed = await listOf(tab, { limit: 5 });
  expect(listed.map((row) => row.url.split(/[/=]/).at(-1))).toEqual(["save", "36", "37", "38", "39"]);
  expect(await listOf(tab, { url })).toMatchObject([{ kind: "websocket" }, { kind: "websocket" }]);
  const since = await listOf(tab, { since: listed.at(-1).ts });
  expect([since.at(-1).id, since.some((row) => row.method === "POST")]).toEqual([listed.at(-1).id, false]);
});

test("off loopback, an agent gets a body only with the grant of control", async () => {
  const human = await humanPeer(stage.bridge);
  const page = await pagePeer(stage.bridge, { origin: "https://shop.test", answer: () => ({ text: "done" }) });
  await human.reply(await human.card(), { approved: true });
  const pageId = await until(() => page.pageId);
  const responseBody = { text: "Ada's address", cut: false };
  const row = { type: "request", id: "1", ts: 1, kind: "fetch", method: "GET", url: "/me", status: 200, responseBody };
  const step = {
    type: "step",
    id: "2",
    ts: 2,
    by: "human",
    step: { do: "fill", value: "Ada" },
    element: "",
    notices: [],
  };
  page.send({ type: "timeline", entries: [row, step] });
  const steps = async () => (await stage.bridge.call("page_logs", { pageId, source: "steps" })).json;
  expect(await steps()).toMatchObject({ steps: [], withheld: expect.stringContaining("grant of control") });
  const detail = () => stage.bridge.call("page_network", { pageId, id: "1" });
  const withheld = await detail();
  expect(withheld.json).toMatchObject({ status: 200, withheld: expect.stringContaining("grant of control") });
  expect(withheld.text).not.toContain("Ada");
  const acting = stage.bridge.call("page_act", { pageId, steps: [{ do: "click", text: "Go" }] });
  await human.reply(await human.card(), { approved: true });
  await acting;
  expect((await detail()).json.response.body).toBe("Ada's address");
  expect((await steps()).steps).toMatchObject([{ by: "human", step: step.step }]);
  await Promise.all([page.close(), human.close()]);
});
