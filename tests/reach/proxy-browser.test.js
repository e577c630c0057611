import { readFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { aiti, BIN, cleanEnv, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser, openCockpit, signIn } from "../support/browser.js";
import {
  colourAt,
  connectedPage,
  forward,
  keepRunning,
  listen,
  PATIENT,
  request,
  startProxy,
  startUpstream,
  writeFiles,
} from "./support.js";

// An app inside a larger repository.
const project = join(tempDir(), "apps/shop");
writeFiles(project, { "package.json": "{}", "../../.git/HEAD": "" });

let bridge, upstream, proxy, browser, context;
beforeAll(async () => {
  [bridge, upstream, browser] = await Promise.all([startBridge(), startUpstream(), launchBrowser()]);
  proxy = await startProxy(bridge, upstream.url, { cwd: project });
  context = await browser.newContext();
  await signIn(context, bridge);
});
afterAll(async () => {
  await Promise.all([browser?.close(), proxy?.stop()]);
  await Promise.all([upstream?.stop(), bridge?.stop()]);
});

async function visit(url) {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  const violations = [];
  page.on("console", (row) => /Content Security Policy/.test(row.text()) && violations.push(row.text()));
  await page.goto(url);
  return { page, violations, tab: await connectedPage(bridge, url) };
}

const STRICT = "default-src 'none'; script-src 'nonce-app'; require-trusted-types-for 'script'; trusted-types 'none'";
const APP = `<link rel="help" href="/"><title>Shop</title><button>Buy</button><script nonce="app">console.error("at once")</script>`;

test.each([
  ["a header", "127.0.0.1", { "content-security-policy": STRICT }, ""],
  ["a meta tag", "localhost", {}, `<meta http-equiv="Content-Security-Policy" content="${STRICT}">`],
])("under a strict CSP in %s, on %s, the page is driven and shows the cockpit", async (_, name, headers, meta) => {
  const path = upstream.serve(headers, `<!doctype html>${meta}${APP}`);
  const { page, tab, violations } = await visit(`http://${name}:${proxy.port}${path}`);
  expect(tab).toMatchObject({ project, controllable: true });
  expect((await tab.call("page_logs")).text).toContain("at once");
  expect(await tab.snapshot()).toContain('button "Buy"');
  expect(JSON.stringify(await tab.exec("Runtime.evaluate", { expression: "document.title + 6 * 7" }))).toContain(
    "Shop42",
  );
  await (await openCockpit(page)).getByRole("textbox", { name: "Message" }).waitFor();
  // The inline script's own source map is looked for, which this policy forbids to the app as well.
  expect(violations.filter((text) => !text.includes(path))).toEqual([]);
});

test("under a strict CSP, a screenshot can be redrawn", async () => {
  const html = '<!doctype html><body bgcolor="#00ff00">';
  const { tab } = await visit(proxy.url + upstream.serve({ "content-security-policy": STRICT }, html));
  const args = { maxWidth: 200, format: "png", quality: 1 };
  const { value } = await bridge.human("page/assist", { pageId: tab.pageId, op: "redraw", args });
  expect(colourAt(value.dataUrl, 50, 50)).toEqual([0, 255, 0]);
});

test("the app's own policy still holds", async () => {
  const html = `<script nonce="app">ran = ["allowed"]</script><script>ran.push("forbidden")</script>`;
  const { page } = await visit(proxy.url + upstream.serve({ "content-security-policy": STRICT }, html));
  expect(await page.evaluate("ran")).toEqual(["allowed"]);
});

test.each([
  ["Shift_JIS", {}, Buffer.from("<!doctype html><meta charset=shift_jis><p>\x95\x5c\x8e\xa6", "latin1")],
  ["UTF-16", { "content-type": "text/html; charset=utf-16" }, Buffer.from("\ufeff<!doctype html><p>表示", "utf16le")],
])("a page in %s reads as before, in standards mode", async (_, headers, body) => {
  const { page } = await visit(proxy.url + upstream.serve(headers, body));
  expect(await page.evaluate("[document.querySelector('p').textContent, document.compatMode]")).toEqual([
    "表示",
    "CSS1Compat",
  ]);
});

test("one forwarded port with another number carries the app, the socket and the cockpit", async () => {
  const tunnel = await forward(proxy.port);
  onTestFinished(tunnel.stop);
  const { page, tab } = await visit(`http://localhost:${tunnel.port}${upstream.serve({}, APP)}`);
  expect(tab).toMatchObject({ project, controllable: true });

  const cockpit = await openCockpit(page);
  const code = await cockpit.getByText(/^\w{4}-\w{4}$/).textContent();
  expect((await aiti(["open", code], { env: bridge.env })).code).toBe(0);
  await cockpit.getByRole("textbox", { name: "Message" }).waitFor();
  expect(new URL(page.frames()[1].url()).origin).toBe(`http://aiti.localhost:${tunnel.port}`);
});

test("in a terminal, the proxy prints a link that signs in and goes on to the app", async () => {
  const command = `'${BIN}' proxy ${upstream.url}${upstream.serve({}, APP)} --listen 0 --no-open`;
  const terminal = keepRunning(["script", "--quiet", "--command", command, "/dev/null"], { env: bridge.env });
  onTestFinished(async () => {
    terminal.child.stdin.write("\x03");
    await terminal.child.ended;
  });
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(await terminal.printed(/Open: +(\S+) /), { waitUntil: "commit" });
  await page.getByRole("button", { name: "Buy" }).waitFor();
  await (await openCockpit(page)).getByRole("textbox", { name: "Message" }).waitFor();
});

test("a server that is down gets a page that says so, and loads the app once it is up", async () => {
  // The server hangs up rather than leaving its port, which another test could take.
  let up = false;
  const server = http.createServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<h1>Back</h1>"),
  );
  const late = await listen(server.on("connection", (socket) => up || socket.destroy()));
  onTestFinished(late.stop);
  const front = await startProxy(bridge, late.url);
  onTestFinished(front.stop);
  const page = await context.newPage();
  onTestFinished(() => page.close());

  expect((await page.goto(`${front.url}/cart`)).status()).toBe(502);
  await page.getByRole("heading", { name: `${late.url} is not answering` }).waitFor();
  up = true;
  await page.getByRole("heading", { name: "Back" }).waitFor();
  expect(page.url()).toBe(`${front.url}/cart`);
  const { pageId } = await connectedPage(bridge, `${front.url}/cart`);
  expect((await bridge.call("page_network", { pageId, url: "/__aiti/" })).json.requests).toEqual([]);
});

test("a proxied page loads at most 18 KB gzipped before first use, and its launcher is on the devtools' ignore list", async () => {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  await page.goto(proxy.url + upstream.serve({}, "<!doctype html><p>Shop"));
  await page.locator(".aiti-open[data-connection=connected]").waitFor();
  const loaded = await page.evaluate('performance.getEntriesByType("resource").map(({ name }) => name)');
  const launcher = `${proxy.url}/__aiti/aiti-launcher.js`;
  expect(loaded.filter((name) => name.includes("aiti"))).toEqual([launcher]);
  const { text } = await request(launcher);
  expect(gzipSync(text).length).toBeLessThanOrEqual(18_000);
  const map = await request(new URL(text.match(/sourceMappingURL=(\S+)\n$/)[1], launcher).href);
  expect(JSON.parse(map.text).ignoreList).toEqual([0]);
});

test("with its bridge out of reach, a proxied page still gets the reason from the proxy", async () => {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  await page.goto(proxy.url + upstream.serve({}, "<!doctype html><p>Shop"));
  await page.locator(".aiti-open[data-connection=connected]").waitFor();
  // The proxy cannot widen a policy that a script adds.
  await page.evaluate(() => {
    const policy = { httpEquiv: "Content-Security-Policy", content: "connect-src 'self'" };
    document.head.append(Object.assign(document.createElement("meta"), policy));
    window.__dbgLauncherInstalled.host.switchBridge(null);
  });
  await page.locator(".aiti-note", { hasText: `Add ${bridge.url}` }).waitFor();
});

test("the proxy starts a bridge, and another if that one dies", async () => {
  const data = tempDir();
  const env = { ...cleanEnv(), AITI_BRIDGE_DATA_DIR: data, AITI_BRIDGE_PORT: "0" };
  const own = await startProxy({ env }, upstream.url);
  onTestFinished(async () => {
    await own.stop();
    await aiti(["stop"], { env });
  });
  const running = () => JSON.parse(readFileSync(join(data, "bridge.json"), "utf8"));
  const { pid } = running();
  process.kill(pid, "SIGKILL");
  await expect.poll(() => running().pid, PATIENT).not.toBe(pid);
  await expect.poll(async () => (await request(`${own.url}/__aiti/aiti-launcher.js`)).status).toBe(200);
});

test("a program that takes the bridge's port gets no key, and the proxy follows the bridge to its new one", async () => {
  const first = await startBridge();
  const front = await startProxy(first, upstream.url);
  // Held still, or it would start a bridge of its own in between.
  front.child.kill("SIGSTOP");
  await first.kill();
  const credentials = [];
  const record = ({ headers }, response) => response.end(void credentials.push(headers.authorization));
  const squatter = await listen(http.createServer(record), first.port);
  const second = await startBridge({ dataDir: first.dataDir });
  onTestFinished(async () => {
    await front.stop();
    await Promise.all([squatter.stop(), second.stop()]);
  });
  front.child.kill("SIGCONT");

  const url = front.url + upstream.serve({}, "<!doctype html><p>x");
  const page = async () => (await request(url, { headers: { host: `localhost:${front.port}` } })).text;
  await expect.poll(page, PATIENT).toContain(`data-bridge-url="http://localhost:${second.port}/aiti"`);
  expect(credentials.filter(Boolean)).toEqual([]);
});
