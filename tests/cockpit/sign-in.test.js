import { expect, test } from "vitest";
import { aiti } from "../support/bridge.js";
import { openCockpit, openTab, signIn } from "../support/browser.js";
import { button, composer, pick, say, sees, useDesk } from "./desk.js";

const desk = useDesk();

async function shownCode(scope) {
  await scope.getByRole("status", { name: "Pairing code" }).getByText("-").waitFor();
  return scope.getByRole("status", { name: "Pairing code" }).textContent();
}

test("one link signs in the frame over an app on localhost and on 127.0.0.1", async () => {
  const context = await desk.newContext({ signedIn: false });
  const page = await signIn(context, desk.bridge);
  expect(page.url()).toBe(`${desk.bridge.url}/aiti/cockpit.html`);
  const agent = await desk.agent();
  const path = desk.site.add("<h1>Shop</h1>");
  for (const host of ["localhost", "127.0.0.1"]) {
    await page.goto(`http://${host}:${desk.site.port}${path}`);
    await say(await openCockpit(page), `from ${host}`);
    await expect.poll(async () => (await agent.inbox()).at(-1)?.text).toContain(`from ${host}`);
  }
  expect(await context.cookies()).toEqual([]);
});

test("a cross-origin isolated page can be driven, and its frame is signed in", async () => {
  const context = await desk.newContext({ signedIn: false });
  await signIn(context, desk.bridge);
  const agent = await desk.agent();
  const headers = { "cross-origin-embedder-policy": "require-corp", "cross-origin-opener-policy": "same-origin" };
  const path = desk.site.add(`<button onclick="this.textContent = 'Bought'">Buy</button>`, { headers });
  const { page } = await openTab(context, desk.bridge, `http://localhost:${desk.site.port}${path}`);
  expect(await page.evaluate("crossOriginIsolated")).toBe(true);
  expect((await agent.call("page_act", { steps: [{ do: "click", text: "Buy" }] })).text).toContain("Bought");
  const cockpit = await openCockpit(page);
  await pick(page, "body > button");
  await button(cockpit, "Send").click();
  expect((await agent.next())[0].text).toContain("Bought");
});

test("a link goes on to a local `next` only, and signing in again adds no sign-in", async () => {
  const page = await (await desk.newContext({ signedIn: false })).newPage();
  const app = desk.site.url + desk.site.add("<h1>Shop</h1>");
  await page.goto(`${await desk.bridge.signInLink()}&next=${encodeURIComponent(app)}`, { waitUntil: "commit" });
  await page.getByRole("heading", { name: "Shop" }).waitFor();
  const { signIns } = await desk.bridge.human("sign-ins");

  await page.route("http://elsewhere.test/**", (route) => route.fulfill({ body: "elsewhere" }));
  await page.goto(`${await desk.bridge.signInLink()}&next=http://elsewhere.test/`, { waitUntil: "commit" });
  await composer(page).waitFor();
  expect(new URL(page.url()).origin).toBe(desk.bridge.url);
  expect((await desk.bridge.human("sign-ins")).signIns).toEqual(signIns);
});

test("a spent link says so, and `aiti open CODE` pairs that cockpit", async () => {
  const link = await desk.bridge.signInLink();
  await desk.bridge.fetch("login", undefined, { code: link.split("#code=")[1] });
  const page = await (await desk.newContext({ signedIn: false })).newPage();
  await page.goto(link);
  await sees(page, "used or expired");
  expect(page.url()).not.toContain("code=");
  expect((await aiti(["open", await shownCode(page)], { env: desk.bridge.env })).code).toBe(0);
  await composer(page).waitFor();
});

test("a signed-in cockpit confirms a frame's code, and can sign it out again", async () => {
  const trusted = await desk.cockpit();
  const page = await (await desk.newContext({ signedIn: false })).newPage();
  await page.goto(desk.site.url + desk.site.add("<h1>Shop</h1>"));
  const frame = await openCockpit(page);

  await button(trusted, "Settings").click();
  await trusted.getByLabel("Pairing code").fill("NOPE-NOPE");
  await button(trusted, "Confirm").click();
  await sees(trusted, "No cockpit shows that code");
  await trusted.getByLabel("Pairing code").fill(await shownCode(frame));
  await button(trusted, "Confirm").click();
  await composer(frame).waitFor();

  await button(trusted, "Done").click();
  await button(trusted, "Settings").click();
  await button(trusted, /^Sign out/)
    .filter({ visible: true })
    .nth(1)
    .click();
  await sees(frame, "Sign in to aiti");
});
