// The real codex, pi and opencode, on the config that `aiti setup` wrote. Only the model is scripted.

import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { agentEnv, HOSTS_BIN } from "../support/agents.js";
import { aiti, run, startBridge, tempDir, until } from "../support/bridge.js";
import { startModel } from "../support/model.js";

const HEADLESS = {
  // The flag stands in for the user's /hooks review, which `codex exec` cannot show.
  codex: ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-c", 'approval_policy="never"', "-"],
  pi: ["--print", "--no-session"],
  opencode: ["run", "--title", "test"],
};

let bridge, model;
beforeAll(async () => {
  [bridge, model] = await Promise.all([startBridge(), startModel()]);
});
afterAll(async () => {
  model.stop();
  await bridge.stop();
});

test.each(Object.keys(HEADLESS))("%s reaches a tool, and its next prompt carries a cockpit message", async (agent) => {
  const cwd = tempDir("project");
  const env = agentEnv(model, { PWD: cwd });
  expect((await aiti(["setup", agent, "--data-dir", bridge.dataDir, "--port", "0"], { env })).code).toBe(0);
  async function prompt(script) {
    Object.assign(model, { script, requests: [] });
    const { code, stderr } = await run(join(HOSTS_BIN, agent), HEADLESS[agent], { env, cwd, input: "Carry on." });
    expect(code, stderr).toBe(0);
    // Until then its `aiti mcp` holds the slot that the next run is to inherit.
    await until(async () => (await bridge.agent("agents")).agents.every((known) => !known.online));
    return model.requests;
  }

  const first = await prompt(({ results }) => (results.length ? { text: "Done." } : { tool: "aiti_hello" }));
  const { agentKey } = (await bridge.agent("agents")).agents.find((known) => known.cwd === cwd);
  expect(first.at(-1).results[0]).toContain(agentKey);
  expect(JSON.stringify(first[0].body)).not.toContain("came from the user's aiti cockpit");

  const { messages } = await bridge.human("push", { text: "The total is wrong", to: agentKey });
  const ack = { ids: [messages[0].id], summary: "Fixed it" };
  const second = await prompt(({ results }) =>
    results.length ? { text: "Done." } : { tool: "aiti_inbox", args: { ack } },
  );
  expect(JSON.stringify(second[0].body)).toContain("The total is wrong");
  expect((await bridge.agent(`inbox-status?agentId=${agentKey}`)).messages).toMatchObject([{ status: "consumed" }]);
});
