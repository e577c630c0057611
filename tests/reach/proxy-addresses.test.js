// Apps that name their own address, or check the one that they are asked for.

import http from "node:http";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { useStage } from "../support/browser.js";
import { listen, NAVIGATION, request, startProxy } from "./support.js";

const stage = useStage();

const frontPage = (base) => `<!doctype html><title>Blog</title>
  <a href="${base}/about?by=link">About</a>
  <form method="post" action="${base}/about?by=form"><button>Post</button></form>
  <button onclick="location.href = '${base}/about?by=script'">Go</button>
  <textarea>${base}/stored</textarea>
  <img src="${base}/dot.svg">
  <script type="module" src="${base}/module.js"></script>
  <script>
    const base = "${base}";
    const first = (source) => new Promise((resolve) => (source.onmessage = ({ data }) => resolve(data)));
    const loadAll = async () => [
      await (await fetch((await (await fetch("/links")).json()).next)).text(),
      await (await fetch(new Request(base + "/more", { method: "POST" }))).text(),
      await new Promise((resolve) => {
        const xhr = Object.assign(new XMLHttpRequest(), { onloadend: () => resolve(xhr.responseText) });
        xhr.open("GET", base + "/more");
        xhr.send();
      }),
      await first(new WebSocket(base.replace("http", "ws"))),
      await first(new EventSource(base + "/events")),
    ];
  </script>`;

/** `accepts(headers, own)` is the app's check, and `baseOf(headers, own)` how it makes addresses. */
async function startApp({ accepts = () => true, baseOf = ({ host }) => `http://${host}` }, name = "127.0.0.1") {
  const hosts = [];
  const server = http.createServer(({ url, headers }, response) => {
    const send = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
    if (!accepts(headers, own)) return response.writeHead(403).end("Refused");
    const base = baseOf(headers, own);
    hosts.push(headers.host);
    if (url === "/more") return send("text/plain", "more");
    if (url === "/links") return send("application/json", JSON.stringify({ next: `${base}/more` }));
    if (url === "/events") return send("text/event-stream", "data: event\n\n");
    if (url === "/module.js") return send("text/javascript", "window.moduleRan = true");
    if (url === "/dot.svg") return send("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="7"/>');
    response.setHeader("content-security-policy", "img-src 'self'");
    send("text/html", url.startsWith("/about") ? "<!doctype html><h1>About us</h1>" : frontPage(base));
  });
  new WebSocketServer({ server }).on("connection", (socket, { headers }) =>
    socket.send(headers.origin === `http://${headers.host}` && accepts(headers, own) ? "frame" : "refused"),
  );
  const app = await listen(server);
  const own = `${name}:${app.port}`;
  const proxy = await startProxy(stage.bridge, own);
  return { own, hosts, proxy, stop: () => Promise.all([proxy.stop(), app.stop()]) };
}

const sameOrigin = ({ host, origin }) => !origin || origin === `http://${host}`;
const ownHost = (headers, own) => headers.host === own && sameOrigin(headers);
const ownOrigin = ({ origin }, own) => !origin || origin === `http://${own}`;

describe.each([
  ["builds addresses from Host, and compares Origin with it", { accepts: sameOrigin }, "proxy"],
  ["builds addresses from Host, and refuses all but its own", { accepts: ownHost }, "server"],
  ["has its address in its settings", { accepts: ownOrigin, baseOf: (_, own) => `http://${own}` }, "server"],
])("an app that %s", (_, habits, named) => {
  let app;
  beforeAll(async () => {
    app = await startApp(habits);
    return app.stop;
  });

  test("loads its scripts, pictures and data, and keeps its text", async () => {
    const { page } = await stage.visit(app.proxy.url);
    expect(await page.evaluate("window.moduleRan")).toBe(true);
    await expect.poll(() => page.evaluate("document.images[0].naturalWidth")).toBe(7);
    expect(await page.evaluate("loadAll()")).toEqual(["more", "more", "more", "frame", "event"]);
    const base = named === "proxy" ? app.proxy.url : `http://${app.own}`;
    expect(await page.locator("textarea").inputValue()).toBe(`${base}/stored`);
  });

  test("stays in the proxy after a link, a form and a script's navigation", async () => {
    const tab = await stage.visit(app.proxy.url);
    for (const [text, by] of [
      ["About", "link"],
      ["Post", "form"],
      ["Go", "script"],
    ]) {
      await tab.act({ do: "navigate", value: "/" }, { do: "click", text });
      expect(await tab.snapshot()).toContain("About us");
      expect(tab.page.url()).toBe(`${app.proxy.url}/about?by=${by}`);
    }
  });
});

test("a subdomain reaches the server as that subdomain", async () => {
  const app = await startApp({ baseOf: () => "" }, "localhost");
  onTestFinished(app.stop);
  await request(app.proxy.url.replace("localhost", "127.0.0.1"), {
    headers: { ...NAVIGATION, host: `acme.localhost:${app.proxy.port}` },
  });
  expect([...new Set(app.hosts)]).toEqual([`acme.${app.own}`]);
});

test("a virtual host is asked for by its own name, whatever name the proxy is visited under", async () => {
  const app = await startApp({}, "shop.localhost");
  onTestFinished(app.stop);
  await request(`http://127.0.0.1:${app.proxy.port}/`, { headers: NAVIGATION });
  expect([...new Set(app.hosts)]).toEqual([app.own]);
});
