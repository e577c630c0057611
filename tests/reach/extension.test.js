import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, cleanEnv, startBridge, tempDir, until } from "../support/bridge.js";
import { CHROMIUM_FLAGS, chromiumPath, cockpitIn, openCockpit } from "../support/browser.js";
import { approveCard, asPublicSite, colourAt, connectedPage, listenSecurely, pick } from "./support.js";

const POLICY = "default-src 'none'; script-src 'nonce-site'; frame-src https:; require-trusted-types-for 'script'";
const folder = tempDir("extension");

// The tests tell one story, of a site that is enabled, used and disabled.
let bridge, server, context, id, shop, page, popup, tab;
beforeAll(async () => {
  bridge = await startBridge();
  await aiti(["setup", "extension", "--out", folder], { env: bridge.env });
  server = await listenSecurely(({ url }, response) => {
    // Only real pixels can show what is in a frame of another origin.
    if (url === "/ad") return response.setHeader("content-type", "text/html").end('<body bgcolor="#00ff00">');
    response.writeHead(200, { "content-type": "text/html", "content-security-policy": POLICY });
    response.end(
      `<!doctype html><iframe src="https://ads.test:${server.port}/ad"></iframe><input aria-label="Coupon"><script nonce="site"></script>`,
    );
  });
  shop = `https://shop.test:${server.port}`;
  context = await chromium.launchPersistentContext(tempDir("profile"), {
    executablePath: chromiumPath(),
    env: cleanEnv(),
    ignoreDefaultArgs: ["--disable-extensions"],
    // The last flag replaces Playwright's, which turns storage partitioning off and so leaves a frame no storage.
    args: [
      ...CHROMIUM_FLAGS,
      ...asPublicSite(server),
      "--enable-unsafe-extension-debugging",
      "--disable-features=Translate",
    ],
    permissions: ["local-network-access"],
  });
  ({ id } = await command("Extensions.loadUnpacked", { path: folder }));
  const worker = await until(() => context.serviceWorkers().find((worker) => worker.url().includes(id)));
  await until(() => worker.evaluate("!!globalThis.chrome?.storage"));
  await worker.evaluate((bridge) => chrome.storage.local.set({ bridge }), bridge.url);
  popup = await context.newPage();
  page = await context.newPage();
});
afterAll(() => Promise.all([context?.close(), server?.stop(), bridge?.stop()]));

async function command(name, parameters) {
  return (await context.browser().newBrowserCDPSession()).send(name, parameters);
}

/** Presses the extension's icon. Playwright cannot reach the real popup, so its page is opened in a tab behind. */
async function pressIcon() {
  await page.bringToFront();
  const { targetInfos } = await command("Target.getTargets", { filter: [{ type: "tab" }] });
  await command("Extensions.triggerAction", {
    id,
    targetId: targetInfos.find(({ url }) => url === page.url()).targetId,
  });
  await popup.goto(`chrome-extension://${id}/popup.html`);
}

/** Sends the relay a message as the site's own script, and gives its answer. */
const forge = (message) =>
  page.evaluate(
    (message) =>
      new Promise((resolve) => {
        addEventListener("aiti-to-page", ({ detail }) => detail.includes("4242") && resolve(JSON.parse(detail)));
        dispatchEvent(new CustomEvent("aiti-to-relay", { detail: JSON.stringify(message) }));
      }),
    message,
  );

const hasLauncher = (page) => page.evaluate("'__dbgLauncherInstalled' in window");

test("it is off everywhere at first, and holds no site's permission", async () => {
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  expect(manifest.manifest_version).toBe(3);
  expect([manifest.content_scripts, manifest.host_permissions]).toEqual([undefined, undefined]);
  await page.goto(shop);
  expect(await hasLauncher(page)).toBe(false);
});

test("enabling a site connects its open tab, without a reload and under its CSP", async () => {
  // This stands for the answer to Chrome's own question, which no test can click.
  await popup.goto("chrome://extensions");
  await popup.evaluate(([id, site]) => chrome.developerPrivate.addHostPermission(id, site), [id, `${shop}/*`]);
  await page.getByLabel("Coupon").fill("typed before");
  await pressIcon();
  await popup.getByText(/aiti .* is running/).waitFor();
  await popup.getByRole("button", { name: "Enable on this site" }).click();

  expect(await approveCard(bridge)).toMatchObject({ origin: shop, card: { capability: "connect" } });
  tab = await connectedPage(bridge, shop);
  expect(await tab.snapshot()).toContain("typed before");
});

test("the cockpit loads although the site's CSP forbids that frame", async () => {
  const cockpit = await openCockpit(page);
  await aiti(["open", await cockpit.getByText(/^\w{4}-\w{4}$/).textContent()], { env: bridge.env });
  await expect.poll(() => cockpit.getByRole("textbox", { name: "Message" }).isVisible()).toBe(true);
});

test("after a reload it is the same page, still signed in, and is driven once control is granted", async () => {
  await page.reload();
  await Promise.all([tab.act({ do: "fill", role: "textbox", value: "SAVE10" }), approveCard(bridge)]);
  expect(await page.getByLabel("Coupon").inputValue()).toBe("SAVE10");
  await cockpitIn(page).getByRole("textbox", { name: "Message" }).waitFor();
});

test("picks and evaluation work under that CSP", async () => {
  expect(JSON.stringify(await pick(tab, page, page.getByLabel("Coupon")))).toContain("Coupon");
  expect(JSON.stringify(await tab.exec("Runtime.evaluate", { expression: "'sum ' + 6 * 7" }))).toContain("sum 42");
});

test("a screenshot that the human sends has the tab's real pixels", async () => {
  await pressIcon();
  const asked = tab.call("page_exec", { cmd: "Page.captureScreenshot", args: { maxWidth: 1280, format: "png" } });
  // With no gesture of the human behind the click, only the extension can give the pixels.
  await cockpitIn(page).getByRole("button", { name: "Capture" }).dispatchEvent("click");
  await cockpitIn(page).getByText("Real pixels").waitFor();
  await cockpitIn(page).getByRole("button", { name: "Send screenshot" }).dispatchEvent("click");
  expect(colourAt((await asked).json.dataUrl, 60, 60)).toEqual([0, 255, 0]);
});

test("so has each of several in a row", async () => {
  const args = { maxWidth: 100, format: "png", quality: 1 };
  for (let count = 0; count < 4; count++) {
    const { value } = await bridge.human("page/assist", { pageId: tab.pageId, op: "redraw", args });
    expect(value.mode).toBe("capture");
  }
});

test("the site's scripts get no screenshot and no socket of their own", async () => {
  expect(await forge({ type: "capture", id: 4242 })).toEqual({
    type: "captured",
    id: 4242,
    error: "The bridge has not asked for a screenshot.",
  });
  let reached = false;
  server.server.once("upgrade", () => (reached = true));
  const elsewhere = `wss://ads.test:${server.port}/aiti/bridge/page`;
  expect(await forge({ type: "open", socket: 4242, url: elsewhere })).toMatchObject({ type: "close" });
  expect(reached).toBe(false);
});

test("another origin stays off", async () => {
  const other = await context.newPage();
  await other.goto(`https://other.test:${server.port}`);
  expect(await hasLauncher(other)).toBe(false);
  await other.close();
});

test("a bridge that is down is named as the cause, and the tab connects once it is back", async () => {
  await bridge.kill();
  await page.reload();
  await page.getByText("“aiti serve” is not running").waitFor();
  await bridge.restart();
  await connectedPage(bridge, shop);
});

test("disabling the site cuts its tab off at once", async () => {
  await pressIcon();
  await popup.getByRole("button", { name: "Disable on this site" }).click();
  await expect.poll(() => bridge.agent("sessions")).toEqual([]);
  await page.getByRole("button", { name: "Open aiti" }).waitFor({ state: "hidden" });
  await expect.poll(() => page.reload().then(() => hasLauncher(page))).toBe(false);
});
