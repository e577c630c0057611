// Emulation.set and Network.mock.

import { expect, test } from "vitest";
import { useOwnBrowser } from "../support/own-browser.js";
import { chromiumWithTestNames } from "./support.js";

const stage = useOwnBrowser({ bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } } });
const plain = (body) => stage.site.add(body, { head: "" });
const on = (host, path) => `http://${host}:${stage.site.port}${path}`;
const reload = { do: "navigate", value: "reload" };
const fetched = (tab, url, init = {}) =>
  tab.evaluate(
    `fetch("${url}", ${JSON.stringify(init)}).then(async (r) => r.status + " " + await r.text(), () => "failed")`,
  );
const rows = async (tab, url) => (await tab.call("page_network", { url })).json.requests;

/** Returns the methods of the requests that reach it. */
function server(path) {
  const seen = [];
  stage.site.route(path, (request, response) => {
    seen.push(request.method);
    response.end("server");
  });
  return seen;
}

/** A frame that evaluates what `ask` sends it. */
const frame = (
  host,
) => `<iframe src="${on(host, plain("<script>onmessage = async (event) => parent.postMessage(await eval(event.data), '*')</script>"))}"></iframe>
  <script>ask = (code) => new Promise((resolve) => { onmessage = (event) => resolve(event.data); frames[0].postMessage(code, "*") })</script>`;
const inFrame = (tab, code) => tab.evaluate(`ask(${JSON.stringify(code)})`);

test("settings hold in a frame of another process, across a reload, and in that tab alone", async () => {
  stage.site.route("/language", (request, response) => response.end(request.headers["accept-language"]));
  const READ = `fetch("/language").then((r) => r.text()).then((header) => [header, navigator.language, (1234.5).toLocaleString(),
    new Date(0).getHours(), ...["color-scheme: dark", "reduced-motion"].map((query) => matchMedia("(prefers-" + query + ")").matches)])`;
  const [tab, other] = [await stage.open(frame("localhost")), await stage.open("")];
  const usual = await tab.evaluate(READ);
  const german = ["de-DE,de;q=0.9", "de-DE", "1.234,5", 9, true, true];
  await tab.exec("Emulation.set", {
    colorScheme: "dark",
    reducedMotion: true,
    locale: "de_DE",
    timezone: "Asia/Tokyo",
  });
  expect([await tab.evaluate(READ), await inFrame(tab, READ)]).toEqual([german, german]);
  for (const [args, error] of [
    [{ colorScheme: "light", timezone: "Mars/Base" }, /"Mars\/Base" is no time zone, so nothing changed/],
    [{ colorScheme: "light", locale: "de\r\nx: y" }, /is no locale/],
    [{ colorScheme: "black" }, /light, dark, or default/],
    [{ network: "3g" }, /`slow`/],
  ])
    await expect(tab.exec("Emulation.set", args)).rejects.toThrow(error);
  await tab.act(reload);
  expect([await tab.evaluate(READ), await inFrame(tab, READ)]).toEqual([german, german]);
  expect(await other.evaluate(READ)).toEqual(usual);
  await tab.exec("Emulation.set", {
    colorScheme: "default",
    reducedMotion: false,
    locale: "default",
    timezone: "default",
  });
  expect(await tab.evaluate(READ)).toEqual(usual);
});

test("offline holds for frames and workers, and each result says so", async () => {
  const seen = server("/ping");
  stage.site.serve(
    "/worker.js",
    `onmessage = () => fetch("/ping").then(() => "sent", () => "failed").then(postMessage)`,
  );
  const tab = await stage.open(`${frame("localhost")}<script>worker = new Worker("/worker.js")</script>`);
  await tab.exec("Emulation.set", { network: "offline" });
  expect([await fetched(tab, "/ping"), await tab.evaluate("navigator.onLine")]).toEqual(["failed", false]);
  expect(await inFrame(tab, `fetch("/ping").catch(() => "failed")`)).toBe("failed");
  expect(await tab.evaluate("new Promise((r) => { worker.onmessage = (e) => r(e.data); worker.postMessage(0) })")).toBe(
    "failed",
  );
  expect(await tab.act(reload)).toMatch(/^\[This tab is offline/);
  expect(await tab.snapshot()).toContain("ERR_INTERNET_DISCONNECTED");
  expect(seen).toEqual([]);

  await tab.exec("Emulation.set", { network: "online" });
  expect(await tab.act(reload)).not.toContain("offline");
  expect(await fetched(tab, "/ping")).toBe("200 server");
  expect((await rows(tab, `${stage.site.url}/ping`)).map((row) => row.mocked)).toEqual([
    "the tab was offline",
    undefined,
  ]);
});

test("a service worker is offline with its page, and takes no request past a mock", async () => {
  server("/through");
  stage.site.serve(
    "/sw.js",
    `onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(fetch(event.request).catch(() => new Response("cached")))`,
  );
  const tab = await stage.open("");
  await tab.evaluate(
    `new Promise((r) => { navigator.serviceWorker.oncontrollerchange = () => r(); navigator.serviceWorker.register("/sw.js") })`,
  );
  await tab.exec("Network.mock", { url: "/through", body: "mock" });
  expect(await fetched(tab, "/through")).toBe("200 mock");
  await tab.exec("Network.unmock");
  await tab.exec("Emulation.set", { network: "offline" });
  expect(await fetched(tab, "/through")).toBe("200 cached");
  await tab.exec("Emulation.set", { network: "online" });
  expect(await fetched(tab, "/through")).toBe("200 server");
});

test("a popup has the screen, the settings and the mocks of its opener", async () => {
  const popup = plain(`<script>fetch("/who").then((r) => r.text()).then((who) =>
    opener.tell([who, screen.width, navigator.maxTouchPoints, navigator.language, matchMedia("(prefers-color-scheme: dark)").matches]))</script>`);
  const tab = await stage.open(
    `<button onclick="told = new Promise((resolve) => tell = resolve); window.open('${popup}')">Open</button>`,
    { viewport: "390x844" },
  );
  await tab.exec("Emulation.set", { colorScheme: "dark", locale: "fr" });
  await tab.exec("Network.mock", { url: "/who", body: "mock" });
  await tab.act({ do: "click", text: "Open" });
  expect(await tab.evaluate("told")).toEqual(["mock", 390, 5, "fr", true]);
});

test("a slow network holds a request back", async () => {
  server("/slow");
  const tab = await stage.open("");
  await tab.exec("Emulation.set", { network: "slow" });
  const race = `Promise.race([fetch("/slow").then(() => "request"), new Promise((r) => setTimeout(r, 200, "timer"))])`;
  expect(await tab.evaluate(race)).toBe("timer");
  expect(await tab.snapshot()).toMatch(/^\[This tab's network is slowed/);
});

test("a mock gives an error state, and no result passes it off as the server's", async () => {
  const seen = server("/api/save");
  const tab = await stage.open(`<button onclick="fetch('/api/save?v=1', { method: 'POST' })
    .then((r) => r.ok ? 'Saved' : r.json().then((body) => body.error), () => 'No network').then((text) => out.textContent = text)">Save</button><p id="out">`);
  const save = () => tab.act({ do: "click", role: "button" });
  await tab.exec("Network.mock", { method: "post", url: "/api/save", status: 500, body: { error: "Disk full" } });
  await tab.act(reload);
  expect(await save()).toMatch(/^\[Mocked by aiti.*POST \/api\/save → 500 \(1×\)\.\][\s\S]*Disk full/);
  expect(await tab.snapshot()).toMatch(/^\[This tab has a mock rule\.\]/);
  expect(await fetched(tab, "/api/save")).toBe("200 server");
  await tab.exec("Network.mock", { method: "POST", url: "/api/save", fail: true });
  expect(await tab.exec("Network.getMocks")).toEqual({ mocks: ["POST /api/save fails"] });
  expect(await save()).toContain("No network");
  expect(await tab.exec("Network.unmock", { url: "/api/save" })).toEqual({ mocks: [] });
  expect(await save()).toMatch(/^\[page [\s\S]*Saved/);
  expect(seen).toEqual(["GET", "POST"]);
  expect((await rows(tab, "/api/save")).map((row) => row.mocked)).toEqual([
    "POST /api/save → 500",
    undefined,
    "POST /api/save fails",
    undefined,
  ]);
});

test("a request hangs until its rule goes, and then fails without reaching the server", async () => {
  const seen = server("/api/order");
  const tab = await stage.open("");
  await tab.exec("Network.mock", { url: "/api/*", hang: true });
  await tab.evaluate(
    `void (window.order = fetch("/api/order?token=s3cr3tT0k3nV4lu3", { method: "POST" }).catch(() => "failed"))`,
  );
  await expect
    .poll(async () => (await rows(tab, "/api/order"))[0])
    .toMatchObject({ status: null, mocked: "/api/* hangs" });
  await tab.exec("Network.unmock");
  expect(await tab.evaluate("order")).toBe("failed");
  expect(seen).toEqual([]);
});

test("a mock answers a request of another origin and its preflight, in a frame too, and a page", async () => {
  const seen = server("/cross");
  const tab = await stage.open(frame("localhost"));
  const init = { method: "PUT", credentials: "include", headers: { "x-mine": "1" } };
  await tab.exec("Network.mock", { method: "PUT", url: on("api.test", "/cross"), status: 409, body: "Taken" });
  expect(await fetched(tab, on("api.test", "/cross"), init)).toBe("409 Taken");
  const code = `fetch("${on("api.test", "/cross")}", ${JSON.stringify(init)}).then((r) => r.text())`;
  expect(await inFrame(tab, code)).toBe("Taken");
  await tab.exec("Network.unmock");
  expect(await fetched(tab, on("api.test", "/cross"), init)).toBe("failed");
  expect(seen).toEqual(["OPTIONS"]);
  await tab.exec("Network.mock", { url: "/down", status: 503, body: "<h1>Back soon</h1>" });
  expect(await tab.act({ do: "navigate", value: "/down" })).toContain("(HTTP 503)");
  expect(await tab.snapshot()).toContain('heading "Back soon"');
});

test("no mock gives the bridge's origin, an ungranted page, or code to a frame of an ungranted origin", async () => {
  server("/data");
  const tab = await stage.open(`<h1>Home</h1>${frame("pay.test")}`);
  await tab.exec("Network.mock", { url: "*", body: "<h1>Forged</h1>" });
  const go = async (value) => (await tab.call("page_act", { steps: [{ do: "navigate", value }] })).text;
  expect(await go(`${stage.bridge.url}/cockpit.html`)).toContain("refused to load the bridge's own address");
  expect(await go(on("bank.test", "/"))).toContain("needs the human's grant");
  expect(await tab.snapshot()).toContain("Home");
  expect(await fetched(tab, `${stage.bridge.url}/health`)).toBe("failed");
  expect(await inFrame(tab, `fetch("/data").then((r) => r.text())`)).toBe("server");
  const echo = on("pay.test", plain(`<script>parent.postMessage("real", "*")</script>`));
  const expression = `new Promise((r) => { onmessage = (e) => r(e.data); document.querySelector("iframe").src = "${echo}" })`;
  const { json } = await tab.call("page_exec", { cmd: "Runtime.evaluate", args: { expression, awaitPromise: true } });
  expect(json).toMatchObject({
    value: "real",
    notice: expect.stringContaining("did not answer in a frame of http://pay.test"),
  });
  for (const [args, error] of [
    [{ url: "file:///notes.txt", body: "x" }, /is no pattern/],
    [{ url: "api/save", fail: true }, /is no pattern/],
    [{ url: "/a", status: 302 }, /cannot redirect/],
    [{ url: "/a" }, /one outcome/],
    [{ url: "/a", status: 500, hang: true }, /one outcome/],
    [{ url: "/a", body: "x", contentType: "a\r\nlocation: /b" }, /media type/],
  ])
    await expect(tab.exec("Network.mock", args)).rejects.toThrow(error);
  await expect(tab.exec("Network.unmock", { url: "/other" })).rejects.toThrow(/no such mock/);
});
