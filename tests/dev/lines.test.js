// A dev server's lines: what is kept of them, whose they are, and who gets them. And edits to its files.

import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { keepRunning, startProxy, writeFiles } from "../reach/support.js";
import { aiti, BIN, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { useStage } from "../support/browser.js";
import { askForLines, rowsOf, runScript, textsOf } from "./support.js";

const stage = useStage();

test("lines are stamped, plain and masked, and come back after the bridge has restarted", async () => {
  const bridge = await startBridge();
  onTestFinished(bridge.stop);
  const script = `console.log("\\x1b[32mready\\x1b[0m with", process.env.MAIL_KEY, "at postgres://ada:pw1@db/shop");
    console.error(new TypeError("no stock left"));
    process.stdout.write("Continue? ");
    process.stdin.resume();`;
  const dev = runScript(bridge, script, { env: { MAIL_KEY: "k9-plain-value" } });
  const ts = expect.stringMatching(/^\d{4}-.*Z$/);
  await expect
    .poll(() => rowsOf(bridge, dev.root))
    .toEqual([
      { ts, level: "log", text: "ready with *** at postgres://***@db/shop" },
      { ts, level: "error", text: expect.stringMatching(/^TypeError: no stock left\n +at .*server\.mjs:\d+/) },
      { ts, level: "log", text: "Continue?" },
    ]);
  expect(dev.output()).toContain("k9-plain-value");
  const rows = await rowsOf(bridge, dev.root);
  expect(await rowsOf(bridge, dev.root, { level: "error" })).toEqual([rows[1]]);

  await bridge.restart();
  await expect.poll(() => rowsOf(bridge, dev.root)).toEqual(rows);
});

test("a flood keeps its end and the error before it, and says what it dropped", async () => {
  const script = `console.log("Error: before the flood");
    for (let row = 0; row < 3000; row++) console.log("x".repeat(999));
    console.log("the end");`;
  const dev = runScript(stage.bridge, script);
  await dev.child.ended;
  await expect.poll(() => textsOf(stage.bridge, dev.root, { limit: 1 })).toEqual(["the end"]);
  const { logs, bufferSize, dropped } = (await askForLines(stage.bridge, dev.root, { level: "error" })).json;
  expect(logs.map((row) => row.text)).toEqual(["Error: before the flood"]);
  expect(bufferSize).toBeLessThan(1100);
  expect(bufferSize + dropped).toBe(3002);
});

test("lines are tied to their requests, and go only to the project's agents", async () => {
  const script = `const held = [];
    const server = await serve((request, response) => {
      if (request.url === "/late") return response.writeHead(500).end(() => console.log("Error: after the response"));
      if (request.url === "/sign-in") return request.on("data", (text) => response.end(console.log("tried " + text)));
      if (!request.url.startsWith("/held")) return response.setHeader("content-type", "text/html").end("<input type=password>");
      if (held.push(response) < 2) return;
      console.log("while both ran");
      for (const each of held) each.end();
    });
    console.log("Local:", server.url);`;
  const dev = runScript(stage.bridge, script);
  const tab = await stage.visit(await dev.url());
  const rowOf = async (text) => (await rowsOf(stage.bridge, dev.root)).find((row) => row.text.includes(text));

  await tab.page.evaluate(() => Promise.all([fetch("/held-1"), fetch("/held-2")]));
  await expect.poll(() => rowOf("while both ran")).toMatchObject({ during: expect.any(Array) });
  expect((await rowOf("while both ran")).during.join()).toMatch(/GET \/held-1 200.*GET \/held-2 200/);
  await tab.page.evaluate(() => fetch("/late", { method: "POST" }));
  await expect.poll(async () => JSON.stringify(await rowOf("after the response"))).toContain("POST /late 500");

  // The browser reads `cache` inside `fetch`, which here takes until the clock has moved on.
  const calledAt = await tab.page.evaluate(async () => {
    let readAt;
    const init = {
      get cache() {
        readAt = Date.now();
        while (Date.now() === readAt);
        return "default";
      },
    };
    await fetch("/slow-to-send", init);
    return readAt;
  });
  const { requests } = (await tab.call("page_network", {})).json;
  expect(Date.parse(requests.find(({ url }) => url.endsWith("/slow-to-send")).ts)).toBeLessThanOrEqual(calledAt);

  await tab.page.locator("input").fill("k9-typed-value");
  await tab.page.evaluate(() => fetch("/sign-in", { method: "POST", body: document.querySelector("input").value }));
  await expect.poll(() => rowOf("tried")).toMatchObject({ text: "tried ***" });

  for (const [args, reason] of [
    [{ pageId: tab.pageId }, "of another project"],
    [{}, "aiti dev -- COMMAND"],
  ]) {
    const refused = await askForLines(stage.bridge, tempDir("other"), args);
    expect(refused).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
  }
});

test("a page that has not loaded an edited script is told to run stale code", async () => {
  const script = `import { readFileSync } from "node:fs";
    const server = await serve((request, response) => {
      // A browser would keep so old a file for months.
      const headers = { "content-type": "text/javascript", "last-modified": new Date(0).toUTCString() };
      if (request.url === "/shop.js") return response.writeHead(200, headers).end(readFileSync("public/shop.js"));
      response.setHeader("content-type", "text/html").end("<script src=/shop.js></script><button>Save</button>");
    });
    console.log("Local:", server.url);`;
  const dev = runScript(stage.bridge, script);
  writeFiles(dev.root, { "public/shop.js": "" });
  const tab = await stage.visit(await dev.url());
  writeFiles(dev.root, { "server/shop.js": "" });
  expect(await tab.snapshot()).not.toContain("stale");

  // The page's `/shop.js` would fit this file too.
  writeFiles(dev.root, { "shop.js": "" });
  expect(await tab.snapshot()).toContain("the page may be stale: shop.js changed");

  writeFiles(dev.root, { "public/shop.js": "document.title = 'edited'" });
  const notice = "stale code: the page has not loaded the edit of public/shop.js.";
  expect(await tab.act({ do: "click", role: "button" })).toContain(notice);
  expect(await tab.snapshot()).toContain(notice);
  await tab.act({ do: "navigate", value: "reload" });
  expect(await tab.snapshot()).not.toContain("stale");
  expect(await tab.page.title()).toBe("edited");
});

test("aiti proxy follows a log file from its end, through rotation and truncation", async () => {
  const root = tempDir("project");
  const log = join(root, "server.log");
  writeFileSync(log, "from yesterday\n");
  const proxy = await startProxy(stage.bridge, stage.site.url, { cwd: root, args: ["--log", "server.log"] });
  onTestFinished(proxy.stop);
  const expected = [];
  const shows = (...texts) =>
    expected.push(...texts) && expect.poll(() => textsOf(stage.bridge, root)).toEqual(expected);

  appendFileSync(log, "appended\r\n");
  await shows("appended");
  renameSync(log, `${log}.1`);
  appendFileSync(`${log}.1`, "last of the old\n");
  writeFileSync(log, "rotated\n");
  await shows("last of the old", "rotated");
  writeFileSync(log, "truncated, and longer than before\n");
  await shows("truncated, and longer than before");

  const refused = await aiti(["proxy", stage.site.url, "--log", root], { env: stage.bridge.env });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("is not a regular file") });
});

test("the Vite plugin supplies the lines, each once, also across a restart", async () => {
  const root = tempDir("project");
  const config = `import aiti from ${JSON.stringify(join(ROOT, "integrations/vite/index.js"))};
    const api = ({ middlewares }) => {
      console.log("configured");
      middlewares.use("/api", (request, response) => response.end(console.error("asked for", request.url)));
    };
    export default { plugins: [aiti(), { name: "api", configureServer: api }] };`;
  writeFiles(root, { "vite.config.mjs": config });
  const words = [process.execPath, join(ROOT, "node_modules/vite/bin/vite.js"), "--port", "0", "--host", "127.0.0.1"];
  const vite = keepRunning(words, { cwd: root, env: { ...stage.bridge.env, AITI_BIN: BIN } });
  onTestFinished(vite.stop);
  const own = async () => (await textsOf(stage.bridge, root)).filter((text) => /^(configured|asked)/.test(text));

  await fetch(`${await vite.printed(/Local: +(\S+)\n/)}api/cart?token=a1b2c3d4`);
  await expect.poll(own).toEqual(["configured", "asked for /cart?token=***"]);
  writeFiles(root, { "vite.config.mjs": `${config}\n` });
  await expect.poll(async () => (await textsOf(stage.bridge, root)).join()).toContain("server restarted");
  expect(await own()).toEqual(["configured", "asked for /cart?token=***", "configured"]);
});
