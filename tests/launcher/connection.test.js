import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { driver, useStage } from "../support/browser.js";

const stage = useStage({
  browser: {
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
    // No test may reach a bridge that happens to run on this machine's default port.
    args: ["--host-resolver-rules=MAP localhost:8777 ~NOTFOUND"],
  },
});

const evaluate = async (tab, expression) => (await tab.exec("Runtime.evaluate", { expression })).value;
const textsOf = async (tab) => (await tab.call("page_logs")).json.logs.map(({ text }) => text);
const pagesAt = async (path) =>
  (await stage.bridge.agent("sessions")).filter(({ url, active }) => active && url.endsWith(path));
const launcherText = async () => (await fetch(`${stage.bridge.url}/aiti/aiti-launcher.js`)).text();

/** Lets a test cut the launcher's socket. */
const exposingSocket = () => ({
  head: `<script>WebSocket = class extends WebSocket { constructor(url) { window.socket = super(url) } }</script>${stage.site.launcherTag()}`,
});

/** A route that answers only when told to. */
function gate(path) {
  const reached = new Promise((resolve) => stage.site.route(path, (_, response) => resolve(response)));
  return { reached, open: async () => (await reached).end() };
}

test("the launcher is under 18 KB gzipped, and loads no other part by itself", async () => {
  expect(gzipSync(await launcherText()).length).toBeLessThan(18_000);
  const { page } = await stage.open("");
  const loaded = await page.evaluate('performance.getEntriesByType("resource").map(({ name }) => name)');
  expect(loaded.filter((name) => name.includes("/aiti"))).toEqual([`${stage.bridge.url}/aiti/aiti-launcher.js`]);
});

test("a reload keeps the page's id and last words, and voids its refs", async () => {
  const tab = await stage.open('<p>x</p><script>addEventListener("pagehide", () => console.log("leaving"))</script>');
  const { ref } = await tab.exec("DOM.querySelector", { selector: "p" });
  await tab.page.reload();
  await expect.poll(() => textsOf(tab)).toEqual(["leaving"]);
  await expect(tab.exec("DOM.getInnerText", { ref })).rejects.toThrow("from before the page loaded again");
  expect((await tab.exec("DOM.querySelector", { selector: "p" })).ref).not.toBe(ref);
});

test("a duplicated tab gets an id of its own, and a second script tag does nothing", async () => {
  const path = stage.site.add(stage.site.launcherTag());
  const tab = await stage.visit(stage.site.url + path);
  await tab.exec("Page.reload");
  // Like a duplicated tab, a window that a page opens starts with a copy of its sessionStorage.
  const [copy] = await Promise.all([tab.page.waitForEvent("popup"), tab.page.evaluate("void open(location.href)")]);
  await expect.poll(() => pagesAt(path)).toHaveLength(2);
  expect(await evaluate(tab, "opener")).toBe(null);
  await copy.close();
});

test("the bridge follows the page's address, title and framework", async () => {
  const tab = await stage.open("<div></div>");
  await tab.page.evaluate(
    'history.pushState(0, "", "/moved?token=abc"); document.title = "Moved"; document.querySelector("div").__vue_app__ = {}',
  );
  await expect.poll(() => pagesAt("/moved?token=***")).toMatchObject([{ title: "Moved", frameworks: ["vue"] }]);
});

test("a result that is ready while the socket is down arrives, and the call runs once", async () => {
  const tab = await stage.open("<script>runs = 0</script>", exposingSocket());
  expect(await evaluate(tab, "socket.close(); ++runs")).toBe(1);
  expect(await evaluate(tab, "runs")).toBe(1);
});

test("a call that a reload cuts off is reported as unknown, and not run again", async () => {
  const tab = await stage.open("");
  const expression = "sessionStorage.runs += '!'; location.reload(); await new Promise(() => {})";
  await expect(evaluate(tab, expression)).rejects.toThrow(/reloaded during the call.*unknown/);
  expect(await evaluate(tab, "sessionStorage.runs")).toBe("undefined!");
});

test("dialogs of every document on a redirecting way are answered and reported", async () => {
  const last = stage.site.add("<script>document.title = confirm('last')</script><p>Arrived</p>");
  const middle = stage.site.add(`<script>alert("middle"); location.replace("${last}")</script>`);
  const tab = await stage.open(`<a href="${middle}" onclick="alert('first')">Go</a>`);
  const report = await tab.act(
    { do: "click", text: "Go", dialog: "dismiss" },
    { do: "wait", text: "Arrived", dialog: "dismiss" },
  );
  expect(report).toMatch(/alert "first" was closed.*alert "middle" was closed.*confirm "last" was dismissed/s);
  expect(await tab.page.title()).toBe("false");
});

test("a call that a blocked page gets too late never runs", async () => {
  const { reached, open } = gate("/block");
  // It blocks right after its hello, so the bridge's welcome comes late too.
  const head = `<script>
    runs = 0;
    WebSocket = class extends WebSocket {
      send(text) {
        super.send(text);
        if (window.request) return;
        window.request = new XMLHttpRequest();
        request.open("GET", "/block", false);
        request.send();
      }
    };
  </script>${stage.site.launcherTag()}`;
  const path = stage.site.add("", { head });
  const page = await stage.context.newPage();
  await page.goto(stage.site.url + path, { waitUntil: "commit" });
  await reached;
  await expect.poll(() => pagesAt(path)).toHaveLength(1);
  const tab = driver(stage.bridge, (await pagesAt(path))[0].pageId);
  await expect(evaluate(tab, "runs++")).rejects.toThrow("nothing ran");
  await open();
  // The page connects anew once it has seen the late call.
  await expect.poll(() => evaluate(tab, "runs").catch(() => {})).toBe(0);
  await page.close();
});

test("a page from the back/forward cache is the same page again", async () => {
  const tab = await stage.open(
    '<script>addEventListener("pageshow", (event) => { window.cached = event.persisted })</script>',
  );
  const first = (await tab.exec("Page.getMeta")).url;
  await tab.exec("Page.navigate", { url: stage.site.add("") });
  await evaluate(tab, "history.back()");
  await expect.poll(() => pagesAt(first)).toMatchObject([{ pageId: tab.pageId }]);
  expect(await evaluate(tab, "[cached, sessionStorage.length]")).toEqual([true, 0]);
});

test("steps go on in a page that comes back from the back/forward cache", async () => {
  const second = stage.site.add('<button onclick="history.back()">Back</button>');
  const tab = await stage.open(
    `<a href="${second}">On</a><button onclick="clicks++">Count</button><script>clicks = 0</script>`,
  );
  const click = (text) => ({ do: "click", text });
  await tab.act(click("Count"), click("On"), click("Back"), click("Count"));
  expect(await evaluate(tab, "clicks")).toBe(2);
});

test("pages outlive a bridge's restart, and one that opened before the bridge joins it", async () => {
  const script = stage.site.serve("/static/aiti-launcher.js", await launcherText());
  const head = `<script src="${script}" data-bridge-url="${stage.bridge.url}/mcp"></script>`;
  const early = stage.site.add('<script>console.log("early")</script>', { head });
  const tab = await stage.open("");
  await stage.bridge.kill();
  await tab.page.evaluate('console.log("while it was down")');
  const page = await stage.context.newPage();
  await page.goto(stage.site.url + early);
  await page.getByRole("button", { name: "Open aiti" }).click();
  await page.getByText("No bridge answers").waitFor();

  await stage.bridge.restart();
  await expect.poll(() => textsOf(tab).catch(() => [])).toEqual(["while it was down"]);
  await expect.poll(() => pagesAt(early)).toHaveLength(1);
  const [{ pageId }] = await pagesAt(early);
  expect((await stage.bridge.call("page_logs", { pageId })).json.logs).toMatchObject([{ text: "early" }]);
  await page.close();
});

test.each(["127.0.0.1", "localhost"])(
  "a launcher from a static host on %s turns to the default bridge",
  async (name) => {
    const script = stage.site.serve("/static/aiti-launcher.js", await launcherText());
    const head = `<script src="http://${name}:${stage.site.port}${script}"></script>`;
    const page = await stage.context.newPage();
    const frames = [];
    await page.routeWebSocket("ws://localhost:8777/aiti/bridge/page", (mock) =>
      mock.onMessage((text) => frames.push(JSON.parse(text))),
    );
    await page.goto(stage.site.url + stage.site.add("", { head }));
    await expect.poll(() => frames[0]).toMatchObject({ type: "hello", claim: null });
    await page.close();
  },
);

test("a policy that blocks the socket is named, with what to add", async () => {
  const page = await stage.context.newPage();
  await page.goto(
    stage.site.url + stage.site.add("", { headers: { "content-security-policy": "connect-src 'self'" } }),
  );
  const note = page.getByText("Content-Security-Policy blocks the bridge");
  expect(await note.textContent()).toContain(`ws://127.0.0.1:${stage.bridge.port} to connect-src`);
  await page.close();
});

test("a handover that is not the launcher's is ignored", async () => {
  const head = `<script>sessionStorage.__aiti1 = '{"identity":7,"rows":[]}'</script>${stage.site.launcherTag()}`;
  expect(await evaluate(await stage.open("", { head }), "sessionStorage.length")).toBe(0);
});
