// A tab of aiti's browser is an ordinary page.

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { listenSecurely, startProxy } from "../reach/support.js";
import { useOwnBrowser } from "../support/own-browser.js";
import { redirect } from "./support.js";

const stage = useOwnBrowser();
const plain = (body, options) => stage.site.add(body, { head: "", ...options });
const onLocalhost = (path) => `http://localhost:${stage.site.port}${path}`;
const COUNTER = `<button onclick="console.warn('clicked'); this.textContent = 'Clicks: ' + (window.clicks = (window.clicks ?? 0) + 1)">Count</button>`;

async function deadAddress() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}/`;
}

test("a page with no tag is opened, read, driven and closed", async () => {
  const tab = await stage.open(COUNTER, { title: "Counter", viewport: "390x844" });
  expect(tab.opened).toMatchObject({ title: "Counter", viewport: "390x844" });
  expect(await tab.snapshot()).toContain('button "Count" [ref=e1]');
  expect(await tab.act({ do: "click", ref: "e1" })).toContain("Clicks: 1");
  expect((await tab.call("page_logs")).text).toContain("clicked");
  expect((await tab.call("page_inspect", { ref: "e1" })).isError).toBe(false);
  expect((await stage.bridge.call("page_snapshot")).text).toContain(`[page ${tab.pageId}:`);

  expect((await tab.close()).json.closed).toBe(true);
  expect((await tab.call("page_snapshot")).text).toMatch(/was closed, since an agent called Page.close/);
  expect((await stage.bridge.call("page_snapshot")).json.error).toMatch(/No page is connected.*page_open/);
});

test("the strictest policy stops neither the launcher nor an evaluation, and still binds the app", async () => {
  const app = stage.site.serve(
    "/strict.js",
    `document.querySelector("button").onclick = ({ target }) => {
      try { eval("1"); target.textContent = "Evaluated"; } catch { target.textContent = "Forbidden"; }
    }`,
  );
  const policy = `default-src 'none'; script-src ${stage.site.url}${app}; require-trusted-types-for 'script'; trusted-types 'none'`;
  const tab = await stage.open(`<button>Try</button><script>window.inline = 1</script><script src="${app}"></script>`, {
    headers: { "content-security-policy": policy },
  });
  expect(await tab.act({ do: "click", text: "Try" })).toContain("Forbidden");
  expect(await tab.evaluate("const kind = typeof inline; kind")).toBe("undefined");
  expect(await tab.evaluate("await Promise.resolve(7)")).toBe(7);
  await expect(tab.evaluate("1 +")).rejects.toThrow(/SyntaxError/);
});

test("a page with a launcher of its own, by tag or proxy, is still one page with no error", async () => {
  const path = stage.site.add(COUNTER);
  const proxy = await startProxy(stage.bridge, stage.site.url);
  for (const url of [stage.site.url + path, proxy.url + plain(COUNTER)]) {
    const tab = await stage.visit(url);
    expect((await tab.call("page_logs")).json.logs).toEqual([]);
    expect(await tab.act({ do: "click", text: "Count" })).toContain("Clicks: 1");
    expect(await tab.evaluate("document.querySelectorAll('[data-injected]').length")).toBe(0);
    const { sessions } = (await tab.call("bridge_status", { pageId: undefined })).json;
    expect(sessions.filter((page) => page.active).map((page) => page.pageId)).toEqual([tab.pageId]);
    await tab.close();
  }
  await proxy.stop();
});

test("one call goes to another origin and back, and runs each step once", async () => {
  let saves = 0;
  stage.site.route("/save", (_, response) => response.end(String(++saves)));
  const save = `<button onclick="fetch('/save')">Save</button>`;
  const home = plain(`${save}<h1>Home again</h1>`);
  const away = plain(`${save}<a href="${stage.site.url}${home}">Return</a>`);
  const tab = await stage.open(`${save}<a href="${redirect(stage.site, "/leave", onLocalhost(away))}">Leave</a>`);
  const click = (text) => ({ do: "click", text });
  const report = await tab.act(click("Save"), click("Leave"), click("Save"), click("Return"), click("Save"));
  expect(report).toContain("Home again");
  expect(saves).toBe(3);

  await tab.act({ do: "navigate", value: onLocalhost(away) });
  const { sessions } = (await stage.bridge.call("bridge_status")).json;
  expect(sessions.find((page) => page.active)).toMatchObject({ pageId: tab.pageId, origin: onLocalhost("") });
  expect((await tab.call("page_network", { url: "/save" })).json.requests).toHaveLength(3);
});

test("a link to another origin has its effect, also if that page comes before any timer has run", async () => {
  const tab = await stage.open(`<a href="${onLocalhost(plain("<h1>Away</h1>"))}">Leave</a>
    <script>onbeforeunload = () => { for (let id = 1; id < 999; id++) clearTimeout(id) }</script>`);
  expect(await tab.act({ do: "click", text: "Leave" })).toMatch(/1 step done\nnavigated: /);
});

test("no report of real input sends the agent to the human", async () => {
  stage.site.route("/nothing", (_, response) => response.writeHead(204).end());
  const tab = await stage.open("<button>Dead</button>");
  const steps = [{ do: "navigate", value: "/nothing" }];
  const reports = [await tab.act({ do: "click", text: "Dead" }), (await tab.call("page_act", { steps })).text].join();
  expect(reports).toMatch(/no effect seen.*The tab stayed/s);
  expect(reports).not.toContain("human");
});

test("a tab keeps its id on JSON, on an error status and on the browser's error page", async () => {
  const tab = await stage.open("<h1>Start</h1>");
  const go = (value) => tab.act({ do: "navigate", value });
  await go(stage.site.serve("/data.json", '{"total": 42}', "application/json"));
  expect(await tab.snapshot()).toContain("42");
  // The server sent no body, and the page that the browser shows instead is no response.
  expect(await go("/missing")).not.toContain("response:");
  expect((await tab.call("page_network", { url: "/missing" })).json.requests).toMatchObject([{ status: 404 }]);
  expect(await tab.snapshot()).toContain("404");
  stage.site.route("/sold-out", (_, response) => response.writeHead(410).end("Sold out"));
  expect(await go(`${stage.site.url}/sold-out`)).toContain("response: Sold out");
  await go(await deadAddress());
  expect(await tab.snapshot()).toContain("ERR_CONNECTION_REFUSED");
  expect(await go(stage.site.url + plain("<h1>Back</h1>"))).toContain("Back");
});

test("a navigation that the browser drops is not waited for", async () => {
  stage.site.route("/empty", (_, response) => response.writeHead(204).end());
  const tab = await stage.open(`<a href="/empty">Empty</a>`);
  await expect(tab.exec("Page.navigate", { url: "/empty" })).rejects.toThrow(/or gave a download or no content/);
});

test("tabs share no cookie and no storage", async () => {
  const [one, other] = [await stage.open(""), await stage.open("")];
  const read = "document.cookie + localStorage.length";
  expect(await one.evaluate(`document.cookie = "a=b"; localStorage.a = 1; ${read}`)).toBe("a=b1");
  expect(await other.evaluate(read)).toBe("0");
});

test("a screenshot has the real pixels of what is scrolled to, with no card", async () => {
  const tab = await stage.open(
    `<body style="margin:0"><div style="height:2000px"></div><div style="height:2000px;background:rgb(0,128,255)"></div>`,
    { viewport: "800x600" },
  );
  await tab.exec("Page.scrollTo", { top: 2500 });
  for (const [args, size] of [
    [{}, { width: 800, height: 600 }],
    [{ maxWidth: 400 }, { width: 400, height: 300 }],
  ]) {
    const { json } = await tab.call("page_exec", { cmd: "Page.captureScreenshot", args });
    expect(json).toMatchObject({ ...size, mode: "capture" });
    const pixel = await tab.evaluate(`
      const picture = await createImageBitmap(await (await fetch("${json.dataUrl}")).blob());
      const canvas = new OffscreenCanvas(20, 20).getContext("2d");
      canvas.drawImage(picture, 0, 0);
      return canvas.getImageData(10, 10, 1, 1).data.join()`);
    expect(pixel).toBe("0,128,255,255");
  }
});

test("what cannot be opened says why, and leaves no tab", async () => {
  const error = async (args) => (await stage.bridge.call("page_open", args)).json.error;
  expect(await error({ url: await deadAddress() })).toMatch(/did not load \(net::ERR_CONNECTION_REFUSED\)/);
  expect(await error({ url: stage.site.url, viewport: "phone" })).toMatch(/"phone" is no viewport.*390x844/);
  expect(await error({})).toMatch(/url/);
  const { sessions } = (await stage.bridge.call("bridge_status")).json;
  expect(sessions.filter((page) => page.active)).toEqual([]);
});

test("a loopback server may sign its own certificate", async () => {
  const server = await listenSecurely((_, response) =>
    response.setHeader("content-type", "text/html").end("<h1>Secure"),
  );
  expect(await (await stage.visit(`https://localhost:${server.port}/`)).snapshot()).toContain('heading "Secure"');
});
