import { beforeAll, expect, onTestFinished, test } from "vitest";
import { signIn, startSite, useStage } from "../support/browser.js";
import { clickOn, cockpitOf, draftOf, openWindow, pickerOf, windowOf } from "./helpers.js";

const stage = useStage();
// Closed at once, since a cockpit that is on show keeps cards from opening the window.
beforeAll(async () => (await signIn(stage.context, stage.bridge)).close());
const agentOf = (page) => page.frameLocator('iframe[title="Web agent"]');

/** Each test has an origin of its own, since the address is saved per origin. */
async function openApp() {
  const site = await startSite(stage.bridge);
  const tab = await stage.visit(site.url + site.add("<button>Pay</button>", { title: "Shop" }));
  onTestFinished(site.stop);
  await openWindow(tab.page);
  await draftOf(tab.page).evaluate(() => {
    window.probed = [];
    addEventListener("message", ({ data }) => data.type === "aiti_ai_probed" && probed.push(data.payload));
  });
  return { ...tab, origin: site.url };
}

const inCockpit = (page, script, argument) => cockpitOf(page).locator("body").evaluate(script, argument);
const probed = (page) => inCockpit(page, () => window.probed);
const setUrl = ({ page, origin }, url) =>
  inCockpit(
    page,
    (_, [url, origin]) => parent.postMessage({ __aiti: 1, type: "aiti_ai_set_url", payload: { url } }, origin),
    [url, origin],
  );

function agentPage(path, script) {
  stage.site.route(path, (_request, response) =>
    response.setHeader("content-type", "text/html").end(`<script>${script}</script>`),
  );
  return stage.site.url + path;
}

test("the example agent opts in, asks for a pick and receives it; cards still surface", async () => {
  const app = await openApp();
  const { page } = app;
  const url = `${stage.bridge.url}/aiti/web-agent.html`;
  await setUrl(app, url);
  await agentOf(page).getByText("Beside Shop").waitFor();
  await expect.poll(() => probed(page)).toEqual([{ url, ready: true }]);

  await agentOf(page).getByRole("button", { name: "Point at something" }).press("Enter");
  await pickerOf(page).waitFor();
  await clickOn(page.getByRole("button", { name: "Pay" }));
  await expect.poll(() => agentOf(page).getByRole("listitem").allTextContents()).toEqual(["body > button"]);

  const asked = stage.bridge.call("user_confirm", { pageId: app.pageId, prompt: "Ship it?" });
  await page.locator('iframe[title="aiti"]').waitFor();
  await cockpitOf(page).getByRole("button", { name: "Approve" }).press("Enter");
  expect((await asked).json.status).toBe("answered");
  await page.locator('iframe[title="Web agent"]').waitFor();

  await setUrl(app, null);
  await page.locator('iframe[title="Web agent"]').waitFor({ state: "detached" });
});

test("a saved address opens by itself, and an older client is answered in its own words", async () => {
  const { page, origin } = await openApp();
  const url = agentPage(
    "/older",
    `addEventListener("message", ({ data }) => document.body.append(data.__dbg + data.type));
     if (location.hash === "#__dbg_aiwin=1") onload = () => parent.postMessage({ __dbg: 1, type: "dbg_ai_ready" }, "${origin}")`,
  );
  await stage.bridge.human("/bridge/sites/ai-url", { origin, url });
  const next = await stage.context.newPage();
  onTestFinished(() => next.close());
  await next.goto(page.url());
  await agentOf(next).getByText("1dbg_ai_boot").waitFor();
  expect(await windowOf(next).getByRole("button", { name: "Web agent", pressed: true }).count()).toBe(1);
});

test("only the cockpit sets an address, and only that page can answer the probe", async () => {
  const app = await openApp();
  const { page, origin } = app;
  const forged = { __aiti: 1, type: "aiti_ai_set_url", payload: { url: `${stage.bridge.url}/aiti/web-agent.html` } };
  const url = agentPage("/silent", `parent.postMessage(${JSON.stringify(forged)}, "${origin}")`);
  await setUrl(app, "javascript:alert(1)");
  await setUrl(app, url);
  await page.locator('iframe[title="Web agent"]').waitFor({ state: "attached" });
  await page.evaluate((forged) => {
    for (const message of [forged, { __aiti: 1, type: "aiti_ai_ready" }]) postMessage(message, location.origin);
  }, forged);
  await expect
    .poll(() => probed(page), { timeout: 60_000 })
    .toEqual([
      { url: "javascript:alert(1)", ready: false },
      { url, ready: false },
    ]);
  expect(await page.locator("aiti-ui iframe").count()).toBe(1);
  await page.locator('iframe[title="aiti"]').waitFor();
});
