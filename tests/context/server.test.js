// What a context has of a dev server's lines, and which agents may read them.

import { expect, test } from "vitest";
import { askForLines, runScript, textsOf } from "../dev/support.js";
import { until } from "../support/bridge.js";
import { useStage } from "../support/browser.js";

const stage = useStage();
const SCRIPT = `const server = await serve((request, response) => {
    if (request.url === "/crash") return void request.user.id;
    if (request.url === "/save") console.log("saved 0 rows");
    if (request.url === "/") console.log("found 0 posts");
    if (request.url === "/noise") {
      setInterval(() => console.log("worker poll " + Date.now()), 20);
      setInterval(() => console.error("Error: no metrics host"), 150);
    }
    response.setHeader("content-type", "text/html").end("<button onclick=fetch('/save')>Save</button>");
  });
  console.log("Local:", server.url);`;

const contextOf = async ({ pageId }) => (await stage.bridge.human("context", { pageId })).context?.text ?? "";

async function start() {
  const dev = runScript(stage.bridge, SCRIPT);
  const tab = await stage.visit(await dev.url());
  return { dev, tab, context: () => contextOf(tab) };
}

test("a load has its lines, a request has none that recur by themselves, and a crash has its trace", async () => {
  const { dev, tab, context } = await start();
  await expect.poll(context).toContain("server, while the page loaded: found 0 posts");

  await tab.page.evaluate("fetch('/noise')");
  await expect.poll(context).toContain("server, again and again: Error: no metrics host");
  await tab.page.click("button");
  await expect.poll(context).toMatch(/GET \/save → 200.*\n.*\n +server: saved 0 rows\n/);
  expect(await context()).not.toContain("worker poll");

  await tab.page.evaluate("fetch('/crash').catch(() => {})");
  const project = async () => (await stage.bridge.agent("sessions")).find((row) => row.pageId === tab.pageId).project;
  await until(async () => !(await project()));
  await expect.poll(context).toMatch(/GET \/crash.*reading 'id'.*server\.mjs:\d+/s);
  expect((await textsOf(stage.bridge, dev.root)).join()).toContain("reading 'id'");

  // The message is of no project now, and would go to this agent.
  await stage.bridge.agent("agent/leave", { agentKey: `test/${dev.root.split("/").at(-1)}` });
  const { agentKey } = await stage.bridge.agent("agent/register", { agentId: "a", sessionId: "b", cwd: "/elsewhere" });
  expect(await context()).not.toContain("reading 'id'");
  await stage.bridge.agent("agent/leave", { agentKey });
});

test("a server that no longer answers is explained by its last error, however old", async () => {
  const script = `const server = await serve("text/html", "<h1>Shop</h1>");
    console.log("Local:", server.url);
    server.on("request", ({ url }) => {
      if (url !== "/edit") return;
      console.error("SyntaxError: unexpected end of views.js");
      server.close().closeAllConnections();
      setInterval(() => {}, 1000);
    });`;
  const dev = runScript(stage.bridge, script);
  const tab = await stage.visit(await dev.url());
  await tab.page.evaluate("fetch('/edit').catch(() => {})");
  await expect.poll(() => contextOf(tab)).toContain("SyntaxError");
  const report = await tab.call("page_act", { steps: [{ do: "navigate", value: "reload" }] });
  expect(report.text).toMatch(/its last error before all this: SyntaxError: unexpected end.*502/s);
});

test("an agent's report tells of a redirected fetch and of broken JSON", async () => {
  const answer = (path, status, headers, body) =>
    stage.site.route(path, (_, response) => response.writeHead(status, headers).end(body));
  answer("/notes", 302, { location: "/sign-in" });
  answer("/sign-in", 200, { "content-type": "text/html" }, "Sign in");
  answer("/mean", 200, { "content-type": "application/json" }, "[NaN]");
  const tab = await stage.open(`<button onclick="fetch('/notes'); fetch('/mean').then((r) => r.text())">Read</button>`);
  const read = await tab.act({ do: "click", text: "Read" });
  expect(read).toMatch(/redirected to \/sign-in.*not valid JSON: \[NaN\]/s);
});

test("an agent with no folder reads a project's lines only where it gets that project's messages", async () => {
  const { dev, tab } = await start();
  const stranger = { agentId: "stranger", sessionId: "main" };
  const { agentKey } = await stage.bridge.agent("agent/register", stranger);
  const call = (tool, args) => stage.bridge.call(tool, { pageId: tab.pageId, ...args }, stranger);
  const lines = async (args) => (await call("page_logs", { source: "server", ...args })).text;
  await expect.poll(lines).toContain("found 0 posts");

  await askForLines(stage.bridge, dev.root);
  expect(await lines()).toContain("call aiti_hello with its folder");
  expect(await lines({ pageId: undefined })).not.toContain(new URL(dev.output().match(/Local: (\S+)/)[1]).host);
  const report = await call("page_act", { steps: [{ do: "click", text: "Save" }] });
  expect(report.text).toContain("/save");
  expect(report.text).not.toContain("saved 0 rows");

  await stage.bridge.human("push", { text: "Why?", to: agentKey, payload: { pageId: tab.pageId } });
  await stage.bridge.call("aiti_inbox", {}, stranger);
  await expect.poll(lines).toContain("saved 0 rows");
});
