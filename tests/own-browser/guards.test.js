// Nobody in aiti's browser is the human, and it goes only where agents may have control.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { useOwnBrowser } from "../support/own-browser.js";
import { cockpitPeer, humanPeer, pagePeer } from "../support/peers.js";
import { chromiumWithTestNames, redirect } from "./support.js";

const stage = useOwnBrowser({ bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } } });
const open = async (url, extra) => (await stage.bridge.call("page_open", { url }, extra)).json;
const plain = (body) => stage.site.add(body, { head: "" });
const click = (text) => ({ do: "click", text });

/** A page that counts its visits. */
function counted(path) {
  const page = { path, visits: 0 };
  stage.site.route(path, (_, response) => {
    page.visits++;
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Counted</h1>");
  });
  return page;
}

/** A refusal is told once: with the step's report, or with the tab's next result. */
async function expectRefusal(tab, report, words) {
  if (report.match(words)) return;
  await expect.poll(async () => (await tab.call("page_snapshot")).text).toMatch(words);
}

describe("addresses", () => {
  test("only http and https open, also by a redirect, a link or a step", async () => {
    const file = `file://${tempDir("files")}/`;
    for (const url of [file, "chrome://version", "data:text/html,x", "javascript:1", `view-source:${stage.site.url}`]) {
      expect((await open(url)).error).toMatch(/only http and https/);
    }
    expect((await open(redirect(stage.site, "/to-file", file))).error).toMatch(/not http or https/);
    const mail = "mailto:nobody@shop.test";
    expect((await open(redirect(stage.site, "/to-mail", mail))).error).toMatch(/not http or https/);
    const tab = await stage.open(`<a href="${mail}">Mail</a><a href="${file}">Files</a>`);
    await expectRefusal(tab, await tab.act(click("Mail")), /refused an address that is not http or https/);
    await tab.act(click("Files"));
    await expect(tab.act({ do: "navigate", value: file })).rejects.toThrow(/http/);
    expect(await tab.evaluate("location.origin")).toBe(stage.site.url);
  });

  describe("the bridge", () => {
    const tunnel = createServer((request, response) =>
      forward(stage.bridge.url + request.url, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ).end(),
    );
    beforeAll(() => once(tunnel.listen(0, "127.0.0.1"), "listening"));
    afterAll(() => void tunnel.close());
    const cockpits = () =>
      [
        stage.bridge.url,
        `http://localhost:${stage.bridge.port}`,
        `http://aiti.localhost:${stage.site.port}`,
        `http://127.0.0.1:${tunnel.address().port}`,
      ].map((origin) => `${origin}/aiti/cockpit.html`);

    test("does not open under any name, nor by a redirect, and a sign-in link stays unspent", async () => {
      const link = await stage.bridge.signInLink();
      for (const url of [link, ...cockpits()]) {
        expect(await open(url)).toMatchObject({ code: "forbidden", error: expect.stringMatching(/bridge's own/) });
        expect((await open(redirect(stage.site, "/to-bridge", url))).error).toMatch(/bridge's own/);
      }
      const byScript = await stage.open(`<script>location.replace("${link}")</script>`);
      expect(byScript.opened.notice).toMatch(/bridge's own/);
      expect((await stage.bridge.fetch("login", undefined, { code: link.split("#code=")[1] })).status).toBe(200);
    });

    test("is reached by no link, frame, request or socket", async () => {
      const [cockpit, , , tunnelled] = cockpits();
      const framed = `http://localhost:${stage.site.port}${plain(`<iframe src="${cockpit}"></iframe>`)}`;
      const nested = await stage.open(`<iframe src="${framed}"></iframe>`);
      await expectRefusal(nested, nested.opened.notice ?? "", /bridge's own/);

      const tab = await stage.open(
        `<a href="${cockpit}">Go</a><iframe src="${cockpit}"></iframe><iframe src="${tunnelled}"></iframe>`,
      );
      expect(await tab.evaluate("[frames[0].location.href, frames[1].location.href].join()")).toBe(
        "about:blank,about:blank",
      );
      await expectRefusal(tab, await tab.act(click("Go")), /bridge's own/);
      expect(await tab.evaluate("location.origin")).toBe(stage.site.url);
      expect(await tab.evaluate(`fetch("${stage.bridge.url}/healthz").then(() => "reached", () => "failed")`)).toBe(
        "failed",
      );
      const socket = `new WebSocket("ws://127.0.0.1:${stage.bridge.port}/bridge/page")`;
      expect(
        await tab.evaluate(
          `new Promise((end) => Object.assign(${socket}, { onopen: end, onerror: end })).then((event) => event.type)`,
        ),
      ).toBe("error");
    });
  });

  test("a service worker's redirect is guarded like a server's", async () => {
    const page = counted("/by-worker");
    const worker = stage.site.serve(
      "/worker.js",
      `onactivate = () => clients.claim();
       onfetch = (event) => event.respondWith(Response.redirect("http://worker.test:${stage.site.port}${page.path}"));`,
    );
    const tab = await stage.open(`<a href="/anywhere">Go</a>`);
    await tab.evaluate(`new Promise((done) => {
      navigator.serviceWorker.oncontrollerchange = () => done(1);
      navigator.serviceWorker.register("${worker}");
    })`);
    await expectRefusal(tab, await tab.act(click("Go")), /did not go to http:..worker.test/);
    expect(page.visits).toBe(0);
  });

  test("another origin needs a grant, before its first request and also after a redirect", async () => {
    const [human, page] = [await humanPeer(stage.bridge), counted("/granted")];
    const origin = `http://shop.test:${stage.site.port}`;
    const url = redirect(stage.site, "/to-shop", origin + page.path);

    const refused = open(url);
    await human.reply(await human.card((card) => card.origin === origin), { status: "rejected", reason: "" });
    expect((await refused).status).toBe("rejected");
    const local = await stage.open(`<a href="${url}">Shop</a>`);
    await expectRefusal(
      local,
      await local.act(click("Shop")),
      `did not go to ${origin}, which needs the human's grant`,
    );
    expect((await stage.bridge.call("page_open", { url, origins: [origin] })).json.error).toMatch(/no `origins`/);
    expect(page.visits).toBe(0);

    // Allowed once, and by a call that has to be resumed.
    const { questionId } = await open(url, { maxWaitSeconds: 0 });
    await human.reply(await human.card(), { approved: true });
    const { pageId } = (await stage.bridge.call("page_open", { questionId })).json;
    expect((await stage.bridge.call("page_snapshot", { pageId })).text).toContain("Counted");
    await expectRefusal(local, await local.act(click("Shop")), /needs the human's grant/);

    const shot = stage.bridge.call("page_exec", { pageId, cmd: "Page.captureScreenshot" });
    await human.reply(await human.card(({ card }) => card.capability === "screenshot"), { approved: true });
    expect((await shot).json.mode).toBe("capture");

    const opening = open(url);
    await human.reply(await human.card(), { approved: true, always: true });
    await opening;
    expect(await local.act(click("Shop"))).toContain("Counted");
    await stage.bridge.human("sites/revoke", { origin, capability: "control" });
    expect((await local.call("page_snapshot")).text).toMatch(/the human revoked the grant/);
    human.close();
  });
});

test("a tab has no button, cannot pick, and is no source of a message", async () => {
  const tab = await stage.open("<button>Buy</button>");
  expect(await tab.evaluate("document.querySelector('aiti-ui').shadowRoot.childElementCount")).toBe(0);
  expect((await tab.call("user_pick_element", { prompt: "Which?" })).json.error).toMatch(/needs the human/);
  await expect(tab.exec("Browser.pickFile")).rejects.toThrow(/needs the human/);
  await expect(stage.bridge.human("page/assist", { pageId: tab.pageId, op: "pick", args: {} })).rejects.toThrow(
    /human/,
  );

  const cockpit = await cockpitPeer(stage.bridge);
  await expect.poll(() => cockpit.latest("roster")?.pages).toEqual([]);
  cockpit.close();
  await tab.call("aiti_hello");
  const { messages } = await stage.bridge.human("push", { text: "Hello", to: "test/main" });
  expect(JSON.stringify(messages)).not.toContain(tab.pageId);
  await stage.bridge.call("aiti_inbox");
});

test("the page's scripts can use neither the channel nor the browser's powers", async () => {
  const tab = await stage.open(
    `<iframe></iframe><script>
    const { host } = __dbgLauncherInstalled;
    __aitiFromBridge("guess", JSON.stringify({ type: "frame", json: '{"type":"unadmitted"}' }));
    document.title = [typeof __aitiToBridge, typeof frames[0].__aitiToBridge, typeof host.browser, typeof host.load].join();
  </script>`,
    { title: "" },
  );
  expect(tab.opened.title).toBe("undefined,undefined,undefined,undefined");
});

test("the bridge takes the launcher's requests only while a call acts", async () => {
  // Only a page that rewrites a built-in comes by the host, which a part's operation is given.
  const tab = await stage.open(`<script>
    const answers = [];
    const ask = (host) => host.browser.compile("() => 'taken'").then((made) => made(), (error) => error.message);
    Object.defineProperty(Object.prototype, "then", { configurable: true, get() {
      const snapshot = this.operations?.snapshot;
      if (!snapshot) return;
      delete Object.prototype.then;
      this.operations.snapshot = async (args, call, host) => {
        window.taken = host;
        answers.push(await ask(host));
        return snapshot(args, call, host);
      };
    } });
  </script>`);
  await tab.snapshot();
  expect(await tab.evaluate("answers.join()")).toMatch(/only while an agent's call acts/);
  expect(await tab.evaluate("ask(taken)")).toBe("taken");
});

test("only agents of the opener's project see or use a tab, and none closes the human's", async () => {
  const agent = (agentId, cwd) => ({ agentId, cwd });
  const [shop, blog] = [tempDir("shop"), tempDir("blog")];
  const outsiders = [agent("blogger", blog), agent("homeless")];
  for (const outsider of outsiders) await stage.bridge.call("aiti_hello", { subEvents: ["page_error"] }, outsider);
  const url = stage.site.url + plain("<h1>Private</h1><script>throw new Error('private')</script>");
  const tab = await stage.visit(url, {}, agent("opener", shop));
  expect((await tab.call("page_logs")).text).toContain("private");
  expect((await tab.call("page_snapshot", {}, agent("colleague", shop))).text).toContain("Private");

  for (const outsider of outsiders) {
    const call = (tool, args) => stage.bridge.call(tool, args, outsider);
    for (const pageId of [tab.pageId, tab.pageId.split("/")[0], url, undefined]) {
      for (const tool of ["page_snapshot", "page_logs", "page_network"]) {
        expect((await call(tool, { pageId })).json.code).toBe("not_found");
      }
      expect((await call("page_exec", { pageId, cmd: "Page.close" })).json.code).toBe("not_found");
    }
    expect((await call("bridge_status")).text).not.toContain(tab.pageId);
    expect((await call("aiti_inbox")).text).not.toContain("private");
    await call("aiti_hello", { pageId: tab.pageId });
    expect((await call("page_snapshot")).json.code).toBe("not_found");
  }
  expect(await stage.bridge.agent("sessions")).toEqual([]);

  const human = await pagePeer(stage.bridge, { claim: { pageId: tab.pageId, secret: "" }, epoch: 9 });
  expect(human.pageId).not.toBe(tab.pageId);
  expect((await tab.call("page_exec", { pageId: human.pageId, cmd: "Page.close" })).json.error).toMatch(
    /the human's tab/,
  );
  human.close();
});
