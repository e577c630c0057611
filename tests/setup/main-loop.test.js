// What a new user does first, from an empty folder. `scripts/check-install` runs this on each installed binary.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { aiti, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser, openTab, signIn } from "../support/browser.js";

process.chdir(tempDir("empty"));

test("demo, setup, a message from the cockpit, an action on the page, and the reply", async () => {
  const cwd = tempDir("shop");
  const [bridge, browser] = await Promise.all([
    startBridge({ command: "demo", args: ["--dir", cwd] }),
    launchBrowser(),
  ]);
  onTestFinished(() => Promise.all([browser.close(), bridge.stop()]));
  const context = await browser.newContext();
  context.setDefaultTimeout(60_000);
  const cockpit = await signIn(context, bridge);
  const shop = await openTab(context, bridge, bridge.child.output.stdout.match(/App +(\S+)/)[1]);

  await aiti(["setup", "--mcp-config", "mcp.json"], { env: bridge.env });
  const { command, args } = JSON.parse(readFileSync("mcp.json", "utf8")).mcpServers.aiti;
  const agent = new Client({ name: "agent", version: "1.0.0" });
  await agent.connect(new StdioClientTransport({ command, args, cwd, env: { HOME: bridge.env.HOME } }));
  onTestFinished(() => agent.close());
  const call = async (name, values) => (await agent.callTool({ name, arguments: values })).content[0].text;

  await cockpit.getByRole("textbox", { name: "Message" }).fill("Try the coupon");
  await cockpit.getByRole("button", { name: "Send", exact: true }).click();
  const [message] = JSON.parse(await call("aiti_inbox", { wait: 45 })).messages;
  expect(message.text).toContain("Try the coupon");

  await call("page_act", { steps: [{ do: "fill", role: "textbox", name: "Coupon", value: "BEANS10" }] });
  expect(await shop.page.getByLabel("Coupon").inputValue()).toBe("BEANS10");

  await call("aiti_inbox", { ack: { ids: [message.id], summary: "I typed it in" } });
  await cockpit.getByText("I typed it in").first().waitFor();
});

test.each([
  ["openclaw", "openclaw.plugin.json"],
  ["openclaw-macp", "openclaw.plugin.json"],
  ["extension", "manifest.json"],
  ["static", "aiti-launcher.js"],
])("the binary carries the %s files", async (target, file) => {
  await aiti(["setup", target, "--out", target, "--dry-run"]);
  expect(existsSync(target)).toBe(false);
  await aiti(["setup", target, "--out", target]);
  expect(existsSync(join(target, file))).toBe(true);
});
