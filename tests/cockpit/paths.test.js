import { expect, onTestFinished, test } from "vitest";
import { run, startBridge } from "../support/bridge.js";
import { button, gone, sees, useDesk } from "./desk.js";

const desk = useDesk();
const savedAddresses = async () => (await desk.sites()).flatMap(({ aiUrl }) => aiUrl ?? []);
const agentFrame = (page) => page.frameLocator(".agent iframe");

function webAgent() {
  const head = `<script src="${desk.bridge.url}/aiti/host-protocol.js"></script>`;
  return desk.site.url + desk.site.add("<h1>My web agent</h1>", { head });
}

async function enter(scope, label, address) {
  await scope.getByLabel(label).fill(address);
  await scope.getByLabel(label).press("Enter");
}

test("with no configuration it shows the status, and snippets that reach this bridge", async () => {
  await desk.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const { page, cockpit, pageId } = await desk.app();
  await sees(cockpit, `Bridge connected at 127.0.0.1:${desk.bridge.port}`);
  await sees(cockpit, /^claude mcp add aiti -e AITI_BRIDGE_DATA_DIR=\S+ -- \S+ mcp$/);
  expect(await cockpit.locator("body").textContent()).not.toContain(desk.bridge.agentToken);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await button(cockpit, "Copy: MCP over HTTP").click();
  await expect.poll(clipboard).toBe(`${desk.bridge.url}/t/${desk.bridge.agentToken}/mcp`);

  await button(cockpit, "Copy: mcp.json").click();
  await expect.poll(clipboard).toContain("mcpServers");
  const { command, args, env } = JSON.parse(await clipboard()).mcpServers.aiti;
  expect(args).toEqual(["mcp"]);
  const status = await run(command, ["call", "bridge_status"], {
    env: { ...env, HOME: desk.bridge.env.HOME, AITI_BRIDGE_PORT: "0" },
  });
  expect(status.stdout).toContain(pageId);
});

test("a web agent that answers is saved, opens by itself, yields to cards, and can be left", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app();
  const address = webAgent();
  await button(cockpit, "Settings").click();
  await enter(cockpit, "AI server address", "javascript:alert(1)");
  await sees(cockpit, "not an http or https address");
  await enter(cockpit, "AI server address", address);
  await expect.poll(savedAddresses).toEqual([address]);

  await page.reload();
  await sees(agentFrame(page), "My web agent");
  const asked = agent.ask("user_confirm", { prompt: "Still there?" });
  await button(cockpit, "Approve").click();
  expect((await asked).value.approved).toBe(true);

  await page.locator(".pane.agent:not([inert])").waitFor();
  await page.getByText("Cockpit", { exact: true }).click();
  await button(cockpit, "Settings").click();
  await button(cockpit, "Switch to cockpit").click();
  await expect.poll(savedAddresses).toEqual([]);
  await gone(page.locator(".agent iframe"));
});

test("a site that stays silent is not saved, nor proposed again", async () => {
  const address = desk.site.url + desk.site.add("<h1>Plain</h1>", { head: "" });
  const head = desk.site.launcherTag().replace("<script", `<script data-ai-url="${address}"`);
  const { cockpit } = await desk.app("<h1>Shop</h1>", { head });
  await enter(cockpit, "AI server address", address);
  await sees(cockpit, "did not answer as an aiti agent");
  await button(cockpit, "Back to onboarding").click();
  await gone(cockpit.getByText("did not answer"));
  expect(await button(cockpit, "Use it").count()).toBe(0);
  expect(await savedAddresses()).toEqual([]);
});

test("data-ai-url is a proposal until the human accepts it, and Reset forgets it", async () => {
  const address = webAgent();
  const head = desk.site.launcherTag().replace("<script", `<script data-ai-url="${address}"`);
  const { page, cockpit } = await desk.app("<h1>Shop</h1>", { head });
  await sees(cockpit, "This page suggests the web agent");
  expect([await savedAddresses(), await page.locator(".agent iframe").count()]).toEqual([[], 0]);
  await button(cockpit, "Use it").click();
  await expect.poll(savedAddresses).toEqual([address]);

  await page.getByText("Cockpit", { exact: true }).click();
  await button(cockpit, "Settings").click();
  await button(cockpit, "Reset").click();
  await expect.poll(savedAddresses).toEqual([]);
  await gone(page.locator(".agent iframe"));
});

test("a cockpit on a static host probes a typed address and hands over to that bridge", async () => {
  for (const name of ["cockpit.html", "cockpit.js", "cockpit.css", "cockpit.svg", "bridge-client.js"]) {
    const file = await desk.bridge.fetch(`/aiti/${name}`);
    desk.site.serve(`/static/${name}`, await file.text(), file.headers.get("content-type").split(";")[0]);
  }
  const page = await (await desk.context()).newPage();
  await page.goto(`${desk.site.url}/static/cockpit.html#bridge=${desk.bridge.url}`);
  await enter(page, "Bridge address", desk.site.url);
  await sees(page, "No bridge answers at");
  await sees(page, "aiti setup extension");
  await enter(page, "Bridge address", `127.0.0.1:${desk.bridge.port}/aiti/mcp/mcp`);
  await sees(page, "claude mcp add");
  expect(page.url()).toBe(`${desk.bridge.url}/aiti/cockpit.html`);
});

test("a typed bridge address moves the page to that bridge, which never sees this one's token", async () => {
  const other = await startBridge();
  onTestFinished(other.kill);
  const { page, cockpit } = await desk.app();
  const sent = [];
  page.on(
    "request",
    (request) =>
      request.url().startsWith(other.url) &&
      sent.push(JSON.stringify([request.url(), request.headers(), request.postData()])),
  );
  await button(cockpit, "Settings").click();
  await enter(cockpit, "Bridge address", other.url);
  await sees(cockpit, "Sign in to aiti");
  await expect.poll(async () => (await other.agent("sessions")).length).toBe(1);
  expect(sent.join()).toContain("healthz");
  expect(sent.join()).not.toContain(desk.bridge.humanToken);
});
