// Edits in a Vite project that holds its API too.

import { afterAll, beforeAll, expect, test } from "vitest";
import { writeFiles } from "../reach/support.js";
import { openTab, useStage } from "../support/browser.js";
import { shopComponent, startDevApp, VITE_API } from "../support/dev-apps.js";

const stage = useStage();
const shop = (label) => ({ "src/Shop.jsx": shopComponent(VITE_API, label) });
let app, tab;

beforeAll(async () => {
  app = startDevApp(stage.bridge, "vite");
  tab = await openTab(stage.context, stage.bridge, await app.url());
  await tab.page.waitForFunction(() => document.title === "ready");
});
afterAll(async () => {
  await tab?.page.close();
  await app?.stop();
});

test("an edit to a server's file with the name of a page's module is not called stale", async () => {
  writeFiles(app.root, { "server/src/main.jsx": "" });
  expect(await tab.snapshot()).not.toContain("stale");
});

test("a build error is in a context and an inspection for as long as it stands, without Vite's own stack", async () => {
  const context = async () => (await stage.bridge.human("context", { pageId: tab.pageId })).context.text;
  writeFiles(app.root, shop("</b>"));
  await expect.poll(context).toContain("! Vite cannot build src/Shop.jsx:9: ");
  await tab.page.locator("vite-error-overlay .stack").waitFor({ state: "attached" });
  expect(await tab.snapshot()).not.toContain("node_modules/vite");
  expect((await tab.call("page_inspect", { selector: "body" })).text).toContain("build error: Vite cannot build");
  writeFiles(app.root, shop("Store"));
  await expect.poll(context).not.toContain("cannot build");
});

test("an inspection right after an edit sees the new code", async () => {
  await tab.snapshot();
  writeFiles(app.root, shop("Keep"));
  expect((await tab.call("page_inspect", { selector: "button" })).text).toContain('button "Keep"');
});
