// A bridge, a site and a browser for one test file.

import { afterAll, afterEach, beforeAll } from "vitest";
import { startBridge, until } from "./bridge.js";
import { launchBrowser, startSite } from "./chromium.js";

export * from "./chromium.js";

/** The tools, aimed at one page. `exec`, `act` and `snapshot` throw on an error result. */
export function driver(bridge, pageId) {
  const call = (tool, args, extra) => bridge.call(tool, { pageId, ...args }, extra);
  async function succeed(tool, args) {
    const result = await call(tool, args);
    if (result.isError) throw new Error(result.json?.error ?? result.text);
    return result;
  }
  return {
    pageId,
    call,
    /** The command's own value, without what the bridge adds. */
    async exec(cmd, args) {
      const { untrusted, pageId, notice, ...value } = (await succeed("page_exec", { cmd, args })).json;
      return value.ok === true && "result" in value && Object.keys(value).length === 2 ? value.result : value;
    },
    act: async (...steps) => (await succeed("page_act", { steps })).text,
    snapshot: async (args) => (await succeed("page_snapshot", args)).text,
  };
}

/** Opens a URL in a new tab, and waits until its launcher has reached the bridge. */
export async function openTab(context, bridge, url) {
  const known = new Set((await bridge.owner("status")).pages.map((row) => row.pageId));
  const page = await context.newPage();
  await page.goto(url);
  const isNew = (row) => !known.has(row.pageId) && row.frameId === "host";
  const { pageId } = await until(async () => (await bridge.agent("sessions")).find(isNew), `${url} connects`);
  return { page, ...driver(bridge, pageId) };
}

/** The fields are set once the tests run. Tabs from `open` are closed after each test. */
export function useStage({ bridge, browser, context } = {}) {
  const tabs = [];
  const stage = {
    async open(body, options) {
      return stage.visit(stage.site.url + stage.site.add(body, options));
    },
    async visit(url) {
      const tab = await openTab(stage.context, stage.bridge, url);
      tabs.push(tab);
      return tab;
    },
  };
  beforeAll(async () => {
    [stage.bridge, stage.browser] = await Promise.all([startBridge(bridge), launchBrowser(browser)]);
    stage.site = await startSite(stage.bridge);
    stage.context = await stage.browser.newContext({ viewport: { width: 1280, height: 720 }, ...context });
    stage.context.setDefaultTimeout(45_000);
  });
  afterEach(() => Promise.all(tabs.splice(0).map((tab) => tab.page.close())));
  afterAll(async () => {
    await stage.browser?.close();
    stage.site?.stop();
    await stage.bridge?.stop();
  });
  return stage;
}
