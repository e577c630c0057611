// A task that the cockpit started, and that still waits for its turn when the bridge restarts or stops.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agentEnv, HOSTS_BIN } from "../support/agents.js";
import { startBridge, until } from "../support/bridge.js";
import { startModel } from "../support/model.js";
import { pagePeer } from "../support/peers.js";
import { newProject, QUEUE, waitFor } from "./project.js";

/** Queues a codex task behind another, which ends when the test calls `runIt`. */
async function queuedTask() {
  const model = await startModel(() => ({ text: "Done." }));
  const { HOME, ...settings } = agentEnv(model);
  const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(join(HOME, ".profile"), `${profile.join("")}PATH="$HOME:$PATH"\n`);
  const notingToken = `#!/bin/sh\nprintf %s "$AITI_BRIDGE_TOKEN" > ~/token; exec '${HOSTS_BIN}/codex' "$@"\n`;
  writeFileSync(join(HOME, "codex"), notingToken, { mode: 0o755 });
  const bridge = await startBridge({ env: { HOME, SHELL: "/bin/sh", PATH: "/usr/bin:/bin" } });
  const project = newProject();
  onTestFinished(() => {
    project.release("go");
    model.stop();
    return bridge.stop();
  });
  await project.exec("first", `echo begun; ${waitFor("go")}`);
  project.start("run", "--id", "first");
  await project.logged("first", "begun");
  const origin = "http://localhost:5173";
  await bridge.owner("sites/project", { origin, root: project.root });
  const { pageId } = await pagePeer(bridge, { origin });
  const { id } = await bridge.human("tasks/start", { pageId, text: "Look", runtime: "codex" });
  async function runIt() {
    project.release("go");
    await until(() => project.has(`${QUEUE}/results/${id}.json`));
    return project.result(id);
  }
  return { bridge, model, project, home: HOME, id, runIt };
}

test("it has the page's tools after two restarts, with a token that still ends with it", async () => {
  const { bridge, model, home, runIt } = await queuedTask();
  await bridge.restart();
  await bridge.restart();
  let token;
  let statusWhileRunning;
  model.script = async () => {
    token = readFileSync(join(home, "token"), "utf8");
    statusWhileRunning = (await bridge.fetch("sessions", token)).status;
    return { text: "Done." };
  };
  expect(await runIt()).toMatchObject({ error: null, output: "Done." });
  expect(model.requests[0].tools.map((tool) => tool.name).join()).toContain("page_snapshot");
  expect(statusWhileRunning).toBe(200);
  await expect.poll(async () => (await bridge.fetch("sessions", token)).status).toBe(401);
  await bridge.restart();
  expect((await bridge.fetch("sessions", token)).status).toBe(401);
});

test("it runs without the page's tools if the bridge has stopped, and says so", async () => {
  const { bridge, project, id, runIt } = await queuedTask();
  await bridge.stop();
  expect(await runIt()).toMatchObject({ error: null, output: "Done." });
  expect(project.log(id)).toContain("The bridge is not running");
});
