// Which Host the dev server is given, and which requests it sees twice.

import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { useStage } from "../support/browser.js";
import { listen, NAVIGATION, request, startProxy } from "./support.js";

const stage = useStage();

/** Each of `files` makes a body from the address that `Host` names. A POST or a socket needs the server's own Origin. */
async function startApp(files) {
  const seen = [];
  const server = http.createServer(async (asked, response) => {
    const { method, url, headers } = asked;
    seen.push(`${method} ${url}`);
    if (method === "POST") return response.writeHead(headers.origin === app.url ? 200 : 403).end(await text(asked));
    const file = files[url.split("?")[0]];
    if (!file) return response.writeHead(404).end();
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(file(`http://${headers.host}`, response));
  });
  const sockets = new WebSocketServer({ server, verifyClient: ({ origin }) => origin === app.url });
  sockets.on("connection", (socket) => socket.send("frame"));
  const app = await listen(server);
  const proxy = await startProxy(stage.bridge, app.url);
  onTestFinished(() => Promise.all([proxy.stop(), app.stop()]));
  const navigate = (path) => request(proxy.url + path, { headers: NAVIGATION });
  return { own: app.url, url: proxy.url, seen, navigate };
}

const linking = (base) => `<!doctype html><a href="${base}/about">About</a>`;

test("an app that never names its address gets only the visitor's requests", async () => {
  const app = await startApp({ "/cart": () => linking("") });
  await app.navigate("/cart");
  expect(app.seen).toEqual(["GET /cart"]);
});

test.each([
  ["an inner page", (base) => `<script type="module">import "${base}/last.js"</script>`],
  ["a module", () => '<script type="module" src="/importer.js"></script>'],
  ["a worker", () => '<script>new Worker("/worker.js").onmessage = () => (window.loaded = true)</script>'],
])("addresses from Host work when only %s has them", async (_, page) => {
  const app = await startApp({
    "/admin": page,
    "/importer.js": (base) => `import "${base}/last.js"`,
    "/worker.js": (base) => `fetch("${base}/last.js").then(() => postMessage(1))`,
    "/last.js": () => "window.loaded = true",
  });
  const tab = await stage.visit(`${app.url}/admin`);
  await expect.poll(() => tab.page.evaluate("window.loaded")).toBe(true);
});

test("what an app gives only once reaches the visitor", async () => {
  const notes = ["Your code is 4711"];
  const app = await startApp({ "/verify": linking, "/home": (base) => linking(base) + (notes.pop() ?? "") });
  await app.navigate("/verify?token=1");
  expect(app.seen).toEqual(["GET /verify?token=1"]);
  expect((await app.navigate("/home")).text).toContain("Your code is 4711");
  expect((await app.navigate("/home")).text).toContain(linking(app.url).slice(15));
});

test("the cookies of both answers reach the visitor, in order", async () => {
  const cookies = ["session=1", "csrf=2"];
  const app = await startApp({
    "/": (base, response) => response.setHeader("set-cookie", cookies.shift()) && linking(base),
  });
  const { headers, text } = await app.navigate("/");
  expect(text).toContain(`${app.url}/about`);
  expect(headers["set-cookie"]).toEqual(["session=1", "csrf=2"]);
});

test("an address from the app's settings costs three requests, and no more", async () => {
  const app = await startApp({ "/": () => linking(app.own) });
  for (let visit = 0; visit < 5; visit++) await app.navigate("/");
  expect(app.seen).toHaveLength(8);
});

test.each([
  [
    "a POST",
    'fetch("/save", { method: "POST", body: "draft" }).then((answer) => answer.text().then((body) => answer.ok && body))',
    "draft",
  ],
  [
    "a socket",
    'new Promise((done) => Object.assign(new WebSocket("/"), { onmessage: ({ data }) => done(data), onerror: done }))',
    "frame",
  ],
])("%s passes when an app builds addresses from Host, yet knows only its own Origin", async (_, script, answer) => {
  const app = await startApp({ "/": linking });
  const { page } = await stage.visit(app.url);
  expect(await page.evaluate(script)).toBe(answer);
});

test("a POST from another site stays refused", async () => {
  const app = await startApp({ "/": linking });
  await app.navigate("/");
  const posted = { method: "POST", headers: { origin: "http://other.test" }, body: "draft" };
  expect((await request(`${app.url}/save`, posted)).status).toBe(403);
});

test("a frame's address moves when it is set as an attribute, and an editor's link stays", async () => {
  const app = await startApp({ "/": () => `<div contenteditable>${linking(app.own)}</div><iframe></iframe>` });
  const { page } = await stage.visit(app.url);
  await page.locator("a").click();
  expect(await page.locator("a").getAttribute("href")).toBe(`${app.own}/about`);
  await page.locator("iframe").evaluate((frame, own) => frame.setAttribute("src", `${own}/preview`), app.own);
  expect(await page.locator("iframe").getAttribute("src")).toBe(`${app.url}/preview`);
});

test("modules are imported through the proxy when the app's settings name the dev server", async () => {
  const app = await startApp({
    "/": () => `<script type="module">import "${app.own}/first.js"</script>`,
    "/first.js": () => `import("${app.own}" + "/last.js")`,
    "/last.js": () => "window.loadedFrom = import.meta.url",
    "/mapped": () => '<script type="importmap">{}</script>',
  });
  const { page } = await stage.visit(app.url);
  await expect.poll(() => page.evaluate("window.loadedFrom")).toBe(`${app.url}/last.js`);
  expect(await page.locator("script[type=importmap]").count()).toBe(0);
  expect((await app.navigate("/mapped")).text.match(/importmap/g)).toHaveLength(1);
});
