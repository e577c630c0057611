// Run as task gives the agent a pick's line as the file stands then.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import react from "@vitejs/plugin-react";
import { expect, onTestFinished, test } from "vitest";
import { button, pick, useDesk } from "../cockpit/desk.js";
import { startProxy } from "../reach/support.js";
import { tempDir } from "../support/bridge.js";
import { openCockpit, openTab } from "../support/browser.js";
import { startVite } from "../window/dev-servers.js";
import { bareProject, installClaude } from "./stand-ins.js";

const agent = bareProject();
const given = installClaude(agent);
const HOME = tempDir("home");
writeFileSync(join(HOME, ".profile"), `export PATH='${agent.bin}' OUTSIDE='${agent.env.OUTSIDE}'\n`);
const desk = useDesk(undefined, { env: { HOME, SHELL: "/bin/sh", PATH: "/usr/bin:/bin" } });

test("a pick's line follows an edit that was made before Start task", async () => {
  const server = await startVite(desk.bridge, "react", { plugins: react() });
  onTestFinished(server.stop);
  const proxy = await startProxy(desk.bridge, server.url, { cwd: server.root });
  onTestFinished(proxy.stop);
  const { page } = await openTab(await desk.context(), desk.bridge, proxy.url);
  const cockpit = await openCockpit(page);
  await pick(page, "text=Check out");
  const app = join(server.root, "src/App.jsx");
  writeFileSync(app, readFileSync(app, "utf8").replace("<h1>Shop", "\n\n<h1>Store"));
  await page.getByText("Store", { exact: true }).waitFor();
  await button(cockpit, "Run as task").click();
  await button(cockpit, "Start task").click();
  await cockpit.getByRole("region", { name: "Tasks" }).getByText("completed").waitFor();
  expect(given("prompt")).toContain("source: src/App.jsx:26");
});
