// A task with no open page works in a tab of aiti's browser. The agent is the real Codex, and the model is scripted.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { startBridge, until } from "../support/bridge.js";
import { startSite } from "../support/browser.js";
import { startModel } from "../support/model.js";
import { cockpitPeer, pagePeer } from "../support/peers.js";
import { newProject, QUEUE } from "./project.js";

/** `moves(url)` are the model's calls. `results()` gives what they returned. */
async function setUp(moves) {
  const model = await startModel();
  const { HOME, ...settings } = agentEnv(model);
  const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(join(HOME, ".profile"), profile.join(""));
  const bridge = await startBridge({ env: { HOME, SHELL: "/bin/sh" } });
  const [site, cockpit] = [await startSite(bridge), await cockpitPeer(bridge)];
  onTestFinished(async () => {
    model.stop();
    site.stop();
    await bridge.stop();
  });
  const project = newProject({ env: { ...settings, HOME, AITI_BRIDGE_DATA_DIR: bridge.dataDir } });
  site.serve("/", "<h1>Shop</h1>", "text/html");
  await bridge.owner("sites/project", { origin: site.url, root: project.root });
  let results;
  model.script = async (request) => {
    results = request.results.map((result) => JSON.stringify(result));
    return (await moves(site.url)[results.length]) ?? { text: "Done." };
  };
  return { model, bridge, site, cockpit, project, results: () => results };
}

const snapshot = { tool: "page_snapshot", args: {} };

test("a task of the command line is told the app's address, and its tab ends with it", async () => {
  const { model, site, cockpit, project, results } = await setUp((url) => [
    snapshot,
    { tool: "page_open", args: { url } },
    snapshot,
  ]);
  expect(await project.complete("look", "--runtime", "codex", "Look")).toMatchObject({ output: "Done." });
  expect(JSON.stringify(model.requests[0])).toContain(`This project's app runs at ${site.url}`);
  expect(results()[0]).toMatch(new RegExp(`No page is connected.*page_open .*${site.url}`));
  expect(results()[2]).toMatch(/heading .*Shop/);
  expect(cockpit.frames.some(({ tabs }) => tabs?.[0]?.project === project.root)).toBe(true);
  await until(() => cockpit.latest("roster").tabs.length === 0);
});

test("a task of the cockpit goes on in a tab of its own, and copies no page that is not its project's", async () => {
  let stranger;
  const { model, bridge, site, project, results } = await setUp((url) => [
    { tool: "page_open", args: { from: stranger.pageId } },
    { tool: "page_open", args: { url } },
    snapshot,
  ]);
  stranger = await pagePeer(bridge, { origin: `http://localhost:${site.port}` });
  const page = await pagePeer(bridge, { origin: site.url });
  const { id } = await bridge.human("tasks/start", { pageId: page.pageId, text: "Look", runtime: "codex" });
  await page.close();
  await until(() => project.has(`${QUEUE}/results/${id}.json`));
  expect(JSON.stringify(model.requests[0])).toContain(`If that page is gone, open ${site.url} in a tab of your own`);
  expect(results()[0]).toContain("is not of this project, so it was not copied");
  expect(results()[2]).toMatch(/heading .*Shop/);
});
