// A scripted human meets each bug of the shop, picks what looks wrong, and sends. The message must hold the cause.

import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, composer, draftOf, pick } from "../cockpit/desk.js";
import { keepRunning } from "../reach/support.js";
import { BIN, ROOT, startBridge, until } from "../support/bridge.js";
import { cockpitIn, launchBrowser, openCockpit, openTab, signIn } from "../support/browser.js";
import { clientBugs, SESSION_TOKEN } from "./shop/client-bugs.js";
import { API_KEY, PASSWORD, serverBugs } from "./shop/server-bugs.js";
import { contextIn, tokensIn } from "./tokens.js";

const BUGS = Object.entries({ ...serverBugs, ...clientBugs });
/** Nothing of it reaches the network or the console, so only its code tells. */
const UNSEEN = ["numbers sorted as text"];
let bridge, browser, shop, url, tab;

beforeAll(async () => {
  [bridge, browser] = await Promise.all([startBridge(), launchBrowser()]);
  const command = [BIN, "dev", "--listen", "0", "--no-open", "--", process.execPath, "server.js"];
  shop = keepRunning(command, { env: bridge.env, cwd: join(ROOT, "tests/context/shop") });
  url = new URL(await shop.printed(/App: +(\S+)\s/)).origin;
  const context = await browser.newContext({ viewport: { width: 1100, height: 760 } });
  await (await signIn(context, bridge)).close();
  await bridge.call("aiti_inbox");
  tab = await openTab(context, bridge, url);
  await openCockpit(tab.page);
});

afterAll(async () => {
  await browser?.close();
  await shop?.stop();
  await bridge?.stop();
});

async function open(name) {
  await tab.page.goto(`${url}/bug/${BUGS.findIndex(([each]) => each === name)}`);
  await tab.page.locator("body[data-ready]").waitFor({ state: "attached" });
}

async function send(words) {
  const cockpit = cockpitIn(tab.page);
  await composer(cockpit).pressSequentially(words);
  await button(cockpit, "Send").click();
  const { id, text } = await until(async () => (await bridge.call("aiti_inbox")).json.messages[0]);
  await bridge.call("aiti_inbox", { ack: [id] });
  return text;
}

test.each(BUGS)("%s", async (name, { meet, symptom, cause }) => {
  const { page } = tab;
  await open(name);
  await meet?.(page);
  await page.locator("#out, pre").filter({ hasText: symptom }).waitFor();
  await pick(page, "#out, pre");
  await draftOf(cockpitIn(page)).toMatch(/element1/);
  const text = await send("wrong");
  const context = contextIn(text);

  expect(
    cause.every((part) => part.test(context)),
    context,
  ).toBe(!UNSEEN.includes(name));
  expect(tokensIn(context)).toBeLessThanOrEqual(900);
  for (const secret of [PASSWORD, API_KEY, SESSION_TOKEN]) expect(text).not.toContain(secret);
  expect(context.includes("\n! ")).toBe(/Contradiction|twice|out of order|not open/.test(cause.join()));
  expect([text.split(tab.pageId).length, text.split(url).length]).toEqual([2, 2]);
});

test("an agent's click reports the reason, the server's lines and the contradiction, and the history keeps none", async () => {
  await open("an exception that only the server's log has");
  const report = await tab.act({ do: "click", text: "Invoice" });
  expect(report).toMatch(
    /response: .*Internal Server Error.*\n +server.*: .*"vat_rate" does not exist.*server-bugs\.js:\d+/,
  );

  await open("success shown without a look at the status");
  expect(await tab.act({ do: "click", text: "Save" })).toMatch(/Contradiction: .*"Saved".*403.*profile:write/s);
  const calls = await until(async () => {
    const details = (await bridge.human("history")).messages.flatMap(({ detail }) => detail ?? []).join();
    return details.includes("/api/profile") && details;
  });
  expect(calls).not.toMatch(/profile:write|vat_rate/);

  await open("an exception in a minified bundle");
  expect(await tab.act({ do: "click", text: "Discount" })).toMatch(/src\/discount\.js:2:/);
  await open("a send on a socket that has closed");
  expect(await tab.act({ do: "click", text: "Chat" })).toMatch(/Contradiction: .*"Sent".*not open/);
  await open("numbers sorted as text");
  expect(await tab.act({ do: "click", text: "Sort" })).not.toContain("Behind these steps");
});
