// Tabs in Chromium, Firefox and aiti's browser, in view or hidden, behind one interface.

import puppeteer from "puppeteer-core";
import { afterAll, afterEach, beforeAll } from "vitest";
import { cleanEnv, startBridge } from "../support/bridge.js";
import { bundle, CHROMIUM_FLAGS, chromiumPath, onPath, openTab, startSite, useStage } from "../support/browser.js";
import { useOwnBrowser } from "../support/own-browser.js";

function toolsOf(stage) {
  const bundled = new Set();
  const visit = async (url, opener) => {
    const tab = await stage.visit(url, {}, opener);
    return { ...tab, read: tab.evaluate ?? ((script) => tab.page.evaluate(script)) };
  };
  const open = (body, options, opener) => visit(stage.site.url + stage.site.add(body, options), opener);
  async function mount(fixture, app) {
    if (!bundled.has(fixture))
      stage.site.serve(`/${fixture}`, await bundle(`tests/engine/fixtures/${fixture}`, { tsconfigRaw: {} }));
    bundled.add(fixture);
    return open(`<div id="app"></div><script>window.app = "${app}"</script><script src="/${fixture}"></script>`);
  }
  return { stage, visit, open, mount };
}

export const inChromium = () => toolsOf(useStage());

export const inOwnBrowser = () => toolsOf(useOwnBrowser());

function inPuppeteer(launchOptions, prepare = () => {}) {
  const tabs = [];
  const stage = {
    async visit(url) {
      const tab = await openTab(stage.browser, stage.bridge, url);
      tabs.push(tab);
      await prepare(tab, stage.browser);
      return tab;
    },
  };
  beforeAll(async () => {
    const options = { env: cleanEnv(), timeout: 120_000, defaultViewport: null, ...launchOptions() };
    [stage.bridge, stage.browser] = await Promise.all([startBridge(), puppeteer.launch(options)]);
    stage.site = await startSite(stage.bridge);
  });
  afterEach(() => Promise.all(tabs.splice(0).map((tab) => tab.page.close())));
  afterAll(async () => {
    await stage.browser?.close();
    stage.site?.stop();
    await stage.bridge?.stop();
  });
  return toolsOf(stage);
}

/** Playwright makes every page believe that it has the focus. Here another tab is really in front. */
export const inHiddenChromium = () =>
  inPuppeteer(
    () => ({
      executablePath: chromiumPath(),
      args: [...CHROMIUM_FLAGS, "--no-sandbox", "--window-size=1280,800"],
      ignoreDefaultArgs: [
        "--disable-background-timer-throttling",
        "--disable-backgrounding-occluded-windows",
        "--disable-renderer-backgrounding",
      ],
    }),
    async ({ page }, browser) => {
      await (await browser.pages())[0].bringToFront();
      await page.waitForFunction("document.hidden && !document.hasFocus()", { polling: 20, timeout: 60_000 });
    },
  );

export const inFirefox = () =>
  inPuppeteer(() => ({
    browser: "firefox",
    executablePath: onPath("firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "toolkit.telemetry.enabled": false,
      "datareporting.policy.dataSubmissionEnabled": false,
      "app.update.enabled": false,
      "app.normandy.enabled": false,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.disabled": true,
    },
  }));
