// What a human has in front of them: a bridge, a site and a signed-in browser. Each test gets its own.

import { on } from "node:events";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import WebSocket from "ws";
import { startBridge, until } from "../support/bridge.js";
import { cockpitIn, launchBrowser, openCockpit, openTab, startSite } from "../support/browser.js";

export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });
export const composer = (scope) => scope.getByRole("textbox", { name: "Message" });
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const gone = (locator) => locator.waitFor({ state: "hidden" });
export const draftOf = (scope) => expect.poll(() => composer(scope).inputValue());

export async function say(scope, text) {
  await composer(scope).fill(text);
  await button(scope, "Send").click();
}

export const pickerIn = (page) => page.locator(".picker .prompt");

/** Clicks an element of the app, once the picker is armed. */
export async function point(page, selector) {
  await pickerIn(page).waitFor();
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await gone(pickerIn(page));
}

export async function pick(page, selector) {
  await button(cockpitIn(page), "Pick element").click();
  await point(page, selector);
}

async function connectAgent(bridge, name, profile) {
  const identity = { agentId: name, sessionId: "main" };
  const { agentKey } = await bridge.agent("agent/register", { ...identity, name, ...profile });
  const call = (tool, args, extra) => bridge.call(tool, args, { ...identity, ...extra });
  return {
    agentKey,
    call,
    /** The result of a call, which may be left unanswered when the test ends. */
    ask(tool, args, extra) {
      const asked = call(tool, args, extra).then(({ json, image }) => ({ ...json, image }));
      asked.catch(() => {});
      return asked;
    },
    answer: (text, more) => bridge.agent("agent/answer", { agentKey, text, ...more }),
    inbox: async () => (await call("aiti_inbox", {})).json.messages,
    /** Waits for unconsumed messages. */
    next() {
      return until(async () => {
        const messages = await this.inbox();
        return messages.length && messages;
      });
    },
    leave: () => bridge.agent("agent/leave", { agentKey }),
  };
}

async function sitesOf({ url, humanToken }) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/bridge/cockpit`, ["aiti", `bearer.${humanToken}`]);
  for await (const [data] of on(socket, "message")) {
    const { sites } = JSON.parse(data);
    if (!sites) continue;
    socket.terminate();
    return sites;
  }
}

export function useDesk(browserOptions, bridgeOptions) {
  let browser;
  const contexts = [];
  const desk = {
    async newContext({ signedIn = true, ...options } = {}) {
      const localStorage = [{ name: "aiti.token", value: JSON.stringify(desk.bridge.humanToken) }];
      const storageState = { cookies: [], origins: signedIn ? [{ origin: desk.bridge.url, localStorage }] : [] };
      const context = await browser.newContext({ viewport: { width: 1100, height: 760 }, storageState, ...options });
      context.setDefaultTimeout(45_000);
      contexts.push(context);
      return context;
    },
    /** The cockpit alone in a tab. */
    async cockpit(context) {
      const page = await (context ?? (await desk.context())).newPage();
      await page.goto(`${desk.bridge.url}/aiti/cockpit.html`);
      await page.getByRole("main").waitFor();
      return page;
    },
    context: async () => contexts[0] ?? desk.newContext(),
    /** An app's tab, with the window open over it. */
    async app(body = "<h1>Shop</h1>", options = {}) {
      const tab = await openTab(await desk.context(), desk.bridge, desk.site.url + desk.site.add(body, options));
      const cockpit = await openCockpit(tab.page);
      await expect.poll(() => button(cockpit, "Pick element").isEnabled()).toBe(true);
      return { ...tab, cockpit };
    },
    agent: (name = "claude", profile = {}) => connectAgent(desk.bridge, name, profile),
    history: async () => (await desk.bridge.human("history")).messages,
    sites: () => sitesOf(desk.bridge),
  };
  beforeAll(async () => {
    browser = await launchBrowser(browserOptions);
  });
  beforeEach(async () => {
    desk.bridge = await startBridge(bridgeOptions);
    desk.site = await startSite(desk.bridge);
  });
  afterEach(async () => {
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    desk.site.stop();
    await desk.bridge.kill();
  });
  afterAll(() => browser?.close());
  return desk;
}
