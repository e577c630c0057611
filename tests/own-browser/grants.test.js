// How far a grant reaches in aiti's browser, and that revoking it holds.

import { expect, onTestFinished, test } from "vitest";
import { click, failure, refOf } from "../engine/steps.js";
import { driver } from "../support/browser.js";
import { useOwnBrowser } from "../support/own-browser.js";
import { humanPeer } from "../support/peers.js";
import { chromiumWithTestNames } from "./support.js";

const stage = useOwnBrowser({ bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } } });
const plain = (body) => stage.site.add(body, { head: "" });
const originOf = (host) => `http://${host}:${stage.site.port}`;
const revoke = (origin) => stage.bridge.human("sites/revoke", { origin, capability: "control" });
const PAY = `<button onclick="fetch('/charge').then((r) => r.text()).then((text) => this.after(text))">Pay</button>`;

async function approved(call, always) {
  const human = await humanPeer(stage.bridge);
  onTestFinished(human.close);
  await human.reply(await human.card(), { approved: true, always });
  return call;
}

/** A tab whose frame of that origin has been clicked, with the human's approval. */
async function checkoutWith(origin, always) {
  stage.site.serve("/charge", "Charged", "text/plain");
  const tab = await stage.open(`<iframe src="${origin + plain(PAY)}"></iframe><a href="" target="_blank">Again</a>`);
  const ref = refOf(await tab.snapshot(), 'button "Pay"');
  expect(await approved(tab.act({ do: "click", ref }), always)).toContain("Charged");
  return tab;
}

test("revoking a frame's origin holds for the tab that asked for it", async () => {
  const tab = await checkoutWith(originOf("pay.test"), true);
  await revoke(originOf("pay.test"));
  expect(await failure(tab, click("Pay"))).toContain("needs the human's grant");
});

test("a tab that has left an origin cannot go back once it is revoked", async () => {
  const shop = originOf("shop.test") + plain("<h1>Shop</h1>");
  const tab = await approved(stage.visit(shop), true);
  await tab.act({ do: "navigate", value: stage.site.url + plain(`<a href="${shop}">Shop</a>`) });
  await revoke(originOf("shop.test"));
  expect(await tab.act({ do: "click", text: "Shop" })).toContain("needs the human's grant");
});

test("an approval of a frame for one tab holds for its mocks and its popups", async () => {
  const tab = await checkoutWith(originOf("bank.test"), false);
  await tab.exec("Network.mock", { url: "/charge", body: "Declined" });
  expect(await tab.act(click("Pay"))).toContain("Declined");
  const popup = driver(stage.bridge, (await tab.act({ do: "click", text: "Again" })).match(/opened as page (\S+),/)[1]);
  expect(await popup.act(click("Pay"))).toContain("Declined");
});
