// What the window says when it cannot show the cockpit.

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { signIn, useStage } from "../support/browser.js";
import { cockpitOf, windowOf } from "./helpers.js";

const stage = useStage({ browser: { args: ["--host-resolver-rules=MAP shop.test 127.0.0.1"] } });

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const deadBridge = () => serve((request) => request.destroy());

/** A static host with the given files of the bridge's, and a page that loads the launcher from it. */
function staticHost(bridge, files) {
  return serve(async (request, response) => {
    const page = `<!doctype html><script src="/aiti-launcher.js" data-bridge-url="${bridge}"></script>`;
    if (request.url === "/") return response.setHeader("content-type", "text/html").end(page);
    if (!files.test(request.url)) return response.writeHead(404).end();
    const file = await fetch(`${stage.bridge.url}/aiti${request.url}`);
    response.writeHead(file.status, { "content-type": file.headers.get("content-type") ?? "text/plain" });
    response.end(Buffer.from(await file.arrayBuffer()));
  });
}

async function openAt(url) {
  const page = await stage.context.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  await page.getByRole("button", { name: "Open aiti" }).click();
  return page;
}

test("a bridge that does not answer is named, with the command that starts one", async () => {
  const bridge = await deadBridge();
  const page = await openAt(await staticHost(bridge, /^\/aiti-/));
  await windowOf(page).getByText(`Nothing answers at ${bridge}. Start it with “aiti serve”`).waitFor();
  expect(await windowOf(page).getByRole("button", { name: "Try again" }).count()).toBe(1);
});

test("a static host's own cockpit stands in while there is no bridge", async () => {
  const host = await staticHost(await deadBridge(), /\.(js|css|html|svg)$/);
  const page = await openAt(host);
  await cockpitOf(page).getByRole("textbox").first().waitFor();
  await page.locator("aiti-ui .notice").waitFor({ state: "hidden" });
  expect(await page.locator('iframe[title="aiti"]').getAttribute("src")).toBe(`${host}/cockpit.html`);
});

test.each([
  ["frame-src 'none'", /add http.* to frame-src/],
  ["connect-src 'none'; frame-src 'none'", /Add it to connect-src, or use the aiti browser extension/],
])("the policy %s is explained", async (policy, advice) => {
  const site = await serve((_request, response) => {
    response.setHeader("content-security-policy", policy).setHeader("content-type", "text/html");
    response.end(`<!doctype html><script src="${stage.bridge.url}/aiti/aiti-launcher.js"></script>`);
  });
  const page = await openAt(site);
  await expect.poll(() => windowOf(page).textContent()).toMatch(advice);
});

test("an origin that is not admitted is offered the pop-out, and gets the cockpit once it is", async () => {
  await (await signIn(stage.context, stage.bridge)).close();
  const origin = `http://shop.test:${stage.site.port}`;
  const page = await openAt(origin + stage.site.add("<h1>Staging</h1>"));
  await windowOf(page).getByText("This site is not admitted yet").waitFor();
  expect(await page.locator("aiti-ui iframe").count()).toBe(0);

  const offer = page.getByRole("button", { name: "Open in a separate window" });
  const [popup] = await Promise.all([page.waitForEvent("popup"), offer.click()]);
  await popup.getByText(origin).first().waitFor();
  await popup.getByRole("button", { name: "Approve" }).click();
  await popup.getByRole("button", { name: "Approve" }).waitFor({ state: "detached" });
  await popup.close();
  await page.getByRole("button", { name: "Open aiti" }).click();
  await page.locator('iframe[title="aiti"]').waitFor();
  await page.locator("aiti-ui .notice").waitFor({ state: "hidden" });
});
