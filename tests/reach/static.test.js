import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser, openCockpit } from "../support/browser.js";
import { approveCard, asPublicSite, connectedPage, listenSecurely } from "./support.js";

const out = join(tempDir(), "files");
let bridge, host, browser, shop, cors;
beforeAll(async () => {
  bridge = await startBridge();
  const { stdout } = await aiti(["setup", "static", "--out", out], { env: bridge.env });
  // The page has the tag that the command printed, and the files are on another origin, as on a CDN.
  host = await listenSecurely(({ url }, response) => {
    const tag = stdout.match(/<script.*script>/)[0].replace("YOUR-HOST", `cdn.test:${host.port}`);
    const page = `<!doctype html>${tag.replace("http://127.0.0.1:8777", bridge.url)}<h1>Staging</h1>`;
    const { pathname } = new URL(url, shop);
    if (!pathname.endsWith(".js"))
      return response.writeHead(pathname === "/" ? 200 : 404, { "content-type": "text/html" }).end(page);
    response.writeHead(200, { "content-type": "text/javascript", ...cors });
    response.end(readFileSync(join(out, pathname)));
  });
  shop = `https://shop.test:${host.port}`;
  browser = await launchBrowser({ args: asPublicSite(host) });
});
afterAll(() => Promise.all([browser?.close(), host?.stop(), bridge?.stop()]));

test("the folder has the cockpit", () => {
  expect(readFileSync(join(out, "cockpit.html"), "utf8")).toMatch(/<script/);
});

test("a public page that may not reach loopback says why and what to do", async () => {
  const context = await browser.newContext({ permissions: [] });
  const page = await context.newPage();
  await page.goto(shop);
  const note = page.getByText("denies this site Local Network Access");
  expect(await note.textContent()).toContain("Allow it in the site's settings");
  await context.close();
});

test("once allowed and admitted, it is read with parts from the static host", async () => {
  cors = { "access-control-allow-origin": "*" };
  const context = await browser.newContext({ permissions: ["local-network-access"] });
  await (await context.newPage()).goto(shop);
  expect(await approveCard(bridge)).toMatchObject({ origin: shop, card: { capability: "connect" } });
  const tab = await connectedPage(bridge, shop);
  expect(tab.controllable).toBe(false);
  expect((await tab.call("page_snapshot")).text).toContain('heading "Staging"');
  await context.close();
});

test("a host that offers no CORS works too, and the cockpit is the bridge's", async () => {
  cors = {};
  const context = await browser.newContext({ permissions: ["local-network-access"] });
  const page = await context.newPage();
  await page.goto(`${shop}/?again`);
  expect(await (await connectedPage(bridge, page.url())).snapshot()).toContain('heading "Staging"');
  await (await openCockpit(page)).getByRole("heading", { name: "Sign in to aiti" }).waitFor();
  expect(new URL(page.frames()[1].url()).origin).toBe(bridge.url);
  await context.close();
});

test("a folder that cannot be written gets one clear error", async () => {
  const { code, stderr } = await aiti(["setup", "static", "--out", join(out, "cockpit.html")], { env: bridge.env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Could not write to .*cockpit\.html/)]);
});
