import { expect, onTestFinished, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { signIn } from "../support/browser.js";
import { button, composer, gone, sees, useDesk } from "./desk.js";

const desk = useDesk();
const savedAddresses = async () => (await desk.sites()).flatMap(({ aiUrl }) => aiUrl ?? []);

async function connectTo(cockpit, address) {
  await cockpit.getByLabel("Bridge address").fill(address);
  await cockpit.getByLabel("Bridge address").press("Enter");
}

/** A second bridge, to which the browser is signed in too. */
async function otherBridge() {
  const other = await startBridge();
  onTestFinished(other.kill);
  await (await signIn(await desk.context(), other)).close();
  return other;
}

test("nothing says connected while the bridge is down", async () => {
  const [welcome, settings] = [await desk.cockpit(), await desk.cockpit()];
  await sees(welcome, "Bridge connected at");
  await button(settings, "Settings").click();
  await connectTo(settings, desk.bridge.url);
  await sees(settings, "Connected: aiti");
  await desk.bridge.kill();
  await gone(settings.getByText("Connected: aiti"));
  await gone(welcome.getByText("Bridge connected at"));
});

test("a page whose chosen bridge is down names it, and offers the way back", async () => {
  const other = await otherBridge();
  const { page, cockpit } = await desk.app();
  await button(cockpit, "Settings").press("Enter");
  await connectTo(cockpit, other.url);
  await sees(cockpit, `Bridge connected at 127.0.0.1:${other.port}`);
  await other.kill();
  await page.reload();
  await sees(cockpit, `This page uses the bridge at ${other.url}`);
  expect(await cockpit.getByText("Bridge connected").count()).toBe(0);
  await button(cockpit, `Use 127.0.0.1:${desk.bridge.port}`).press("Enter");
  await expect.poll(async () => (await desk.bridge.agent("sessions")).length).toBe(1);
});

test("Reset forgets the web agent that the first bridge saved, from the cockpit of another", async () => {
  const other = await otherBridge();
  const { page, cockpit } = await desk.app();
  const head = `<script src="${desk.bridge.url}/aiti/host-protocol.js"></script>`;
  const address = desk.site.url + desk.site.add("<h1>My web agent</h1>", { head });
  await cockpit.getByLabel("AI server address").fill(address);
  await cockpit.getByLabel("AI server address").press("Enter");
  await expect.poll(savedAddresses).toEqual([address]);
  await page.getByText("Cockpit", { exact: true }).click();
  await button(cockpit, "Settings").press("Enter");
  await connectTo(cockpit, other.url);
  await sees(cockpit, `Bridge connected at 127.0.0.1:${other.port}`);
  expect(await savedAddresses()).toEqual([address]);

  await button(cockpit, "Settings").press("Enter");
  await button(cockpit, "Reset").press("Enter");
  await expect.poll(savedAddresses).toEqual([]);
  await gone(page.locator(".agent iframe"));
});

test.each([
  ["signed out", false],
  ["signed in on one name", true],
])("Sign out ends both loopback names of a browser that was %s", async (_, signedIn) => {
  const context = await desk.newContext({ signedIn: false });
  const [here, twin] = [await context.newPage(), await context.newPage()];
  const twinUrl = `http://localhost:${desk.bridge.port}/aiti/cockpit.html`;
  if (signedIn) {
    const { code } = await desk.bridge.owner("login/code", {});
    await twin.goto(`${twinUrl}#code=${code}&twin=1`);
    await composer(twin).waitFor();
  }
  await here.goto(await desk.bridge.signInLink(), { waitUntil: "commit" });
  await composer(here).waitFor();
  await twin.goto(twinUrl);
  await composer(twin).waitFor();
  await desk.bridge.restart();

  await button(here, "Settings").click();
  await button(here, /^Sign out.*This one/).click();
  await sees(twin, "Sign in to aiti");
  await sees(here, "Sign in to aiti");
  expect((await desk.bridge.human("sign-ins")).signIns, "the test's own token").toHaveLength(1);
});
