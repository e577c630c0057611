// Tabs of aiti's own browser. The bridge finds Chromium on PATH, as it does for a user.

import { afterAll, afterEach, beforeAll } from "vitest";
import { startBridge } from "./bridge.js";
import { driver, startSite } from "./browser.js";

/** Gives `driver`'s tools, and `evaluate` and `close`. `caller` is the agent: `{agentId, sessionId, cwd}`. */
export async function openOwnTab(bridge, url, options = {}, caller = {}) {
  const agent = { call: (tool, args, extra) => bridge.call(tool, args, { ...caller, ...extra }) };
  const { isError, json } = await agent.call("page_open", { url, ...options });
  if (isError || !json.pageId) throw new Error(json.error ?? json.message);
  const tab = driver(agent, json.pageId);
  return {
    ...tab,
    opened: json,
    evaluate: async (expression) =>
      (await tab.exec("Runtime.evaluate", { expression, awaitPromise: true, maxChars: 100_000 })).value,
    close: () => tab.call("page_exec", { cmd: "Page.close" }),
  };
}

/** Like `useStage`. Its pages carry no launcher's tag unless `head` has one. */
export function useOwnBrowser({ bridge } = {}) {
  const tabs = [];
  const stage = {
    open: (body, { viewport, ...page } = {}) =>
      stage.visit(stage.site.url + stage.site.add(body, { head: "", ...page }), { viewport }),
    async visit(url, options, caller) {
      const tab = await openOwnTab(stage.bridge, url, options, caller);
      tabs.push(tab);
      return tab;
    },
  };
  beforeAll(async () => {
    stage.bridge = await startBridge(bridge);
    stage.site = await startSite(stage.bridge);
  });
  afterEach(() => Promise.all(tabs.splice(0).map((tab) => tab.close())));
  afterAll(async () => {
    await stage.bridge?.stop();
    stage.site?.stop();
  });
  return stage;
}
