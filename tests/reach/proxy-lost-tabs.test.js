// Documents that do not come from the dev server's HTML: a service worker's, JSON, another origin's.

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { useStage } from "../support/browser.js";
import { LAUNCHER_TAG, request, startProxy, startUpstream } from "./support.js";

const stage = useStage();
let upstream, proxy;
beforeAll(async () => {
  upstream = await startUpstream();
  proxy = await startProxy(stage.bridge, upstream.url);
});
afterAll(() => Promise.all([proxy?.stop(), upstream?.stop()]));

test.each([
  ["a shell that it cached", "if (event.request.mode === 'navigate') event.respondWith(caches.match(SHELL))"],
  [
    "a page of its own making, and refuses all else",
    `event.respondWith(event.request.mode === "navigate"
      ? new Response("<!doctype html><h1>My notes</h1>", { headers: { "content-type": "text/html", "content-security-policy": "default-src 'none'" } })
      : Response.error())`,
  ],
])("a tab stays connected when a service worker serves %s", async (_, onFetch) => {
  const shell = upstream.serve({}, "<!doctype html><h1>My notes</h1>");
  const worker = upstream.serve(
    { "content-type": "text/javascript" },
    `const SHELL = "${shell}";
    addEventListener("install", (event) => event.waitUntil(caches.open("shell").then((cache) => cache.add(SHELL))));
    addEventListener("fetch", (event) => { ${onFetch} }); // A last line with no end`,
  );
  const start = upstream.serve({}, "<!doctype html><h1>First visit</h1>");
  const tab = await stage.visit(proxy.url + start);
  await tab.page.evaluate(
    ([worker, scope]) => navigator.serviceWorker.register(worker, { scope }).then(() => navigator.serviceWorker.ready),
    [worker, start],
  );
  await tab.act({ do: "navigate", value: "reload" });
  expect(await tab.snapshot()).toContain("My notes");
  const cached = await tab.page.evaluate(async (shell) => (await caches.match(shell)).text(), shell);
  expect(cached).not.toMatch(LAUNCHER_TAG);
});

test("a form cannot make the proxy show its HTML", async () => {
  const posted = { method: "POST", headers: { "content-type": "text/html" }, body: "<h1>Mine</h1>" };
  expect((await request(`${proxy.url}/__aiti/document`, posted)).status).toBe(403);
});

test("an agent is told where its tab went, and why aiti is not there", async () => {
  const elsewhere = await startUpstream();
  onTestFinished(elsewhere.stop);
  const foreign = elsewhere.url + elsewhere.serve({}, "<h1>Sign in</h1>");
  const json = proxy.url + upstream.serve({ "content-type": "application/json" }, "{}");
  const redirect = proxy.url + upstream.serve({ location: `${foreign}?token=abc123` }, "", 302);
  const plain = stage.site.url + stage.site.serve("/notes.txt", "Notes", "text/plain");
  const home = proxy.url + upstream.serve({}, "<!doctype html><p>Home");
  const cases = [
    [await stage.visit(home), json, `"${json}", which answered 200 with "application/json", and only HTML`],
    [await stage.visit(home), redirect, `"${foreign}", by a redirect, which is on another origin`],
    [await stage.visit(home), foreign, `"${foreign}", which is on another origin`],
    [await stage.open("<p>No proxy"), plain, `"${plain}", where aiti's launcher has not started`],
  ];
  const told = async ([tab, value, where]) => {
    const during = await tab.call("page_act", { steps: [{ do: "navigate", value }] });
    expect(during.text).toContain(`went to ${where}`);
    expect((await tab.call("page_snapshot")).text).toContain(`its tab went to ${where}`);
  };
  await Promise.all(cases.map(told));
});
