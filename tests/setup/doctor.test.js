import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";
import { makeHome } from "./home.js";

const stage = useStage();
const CURSOR = ".cursor/mcp.json";

const homeOfBridge = (files) => makeHome(files, { AITI_BRIDGE_DATA_DIR: stage.bridge.dataDir, AITI_BRIDGE_PORT: "0" });

async function doctor(home, ...args) {
  const { code, stdout } = await home.aiti(["doctor", "--json", ...args]);
  const report = JSON.parse(stdout);
  expect(code).toBe(report.ok ? 0 : 1);
  return { ...report, why: report.checks.find((check) => check.status === "broken")?.detail };
}

test("without a bridge, names it and starts none", async () => {
  const home = makeHome();
  expect(await doctor(home)).toMatchObject({ broken: "bridge", why: expect.stringContaining("Start it with `aiti`") });
  expect(home.files()).toEqual({});
});

test.each([
  ["No agent is set up", "{}"],
  ["No agent is set up", { command: "/bin/false", disabled: true }],
  ["not valid JSON", "{"],
  ["/gone/aiti is gone", { command: "/gone/aiti" }],
  ["uses another bridge", { command: "/bin/false", args: ["--data-dir", "/elsewhere"] }],
  ["exited at once: no luck", { command: "/bin/sh", args: ["-c", "echo no luck >&2"] }],
  ["does not speak MCP", { command: "/bin/echo" }],
])("names a broken agent config: %s", async (why, entry) => {
  const env = { AITI_BRIDGE_DATA_DIR: stage.bridge.dataDir };
  const text = typeof entry === "string" ? entry : JSON.stringify({ mcpServers: { aiti: { env, ...entry } } });
  expect(await doctor(homeOfBridge({ [CURSOR]: text }))).toMatchObject({
    broken: "agent config",
    why: expect.stringContaining(why),
  });
});

test("tries a project's own config only when it is named", async () => {
  const home = homeOfBridge();
  const named = ["--mcp-config", ".mcp.json"];
  expect((await home.aiti(["doctor", ...named])).stderr).toContain("There is no file .mcp.json");
  await home.aiti(["setup", ...named]);
  expect(await doctor(home)).toMatchObject({ broken: "agent config" });
  expect((await doctor(home, ...named)).checks[1]).toMatchObject({ link: "agent config", status: "ok" });
});

test("names a missing page, then proves the round trip, takes no message and leaves no row", async () => {
  const home = homeOfBridge({ ".gemini/settings.json": "{}" });
  await home.aiti(["setup", "codex", "cursor", "opencode"]);
  await stage.bridge.human("push", { text: "waiting for an agent" });
  expect(await doctor(home)).toMatchObject({ broken: "page" });

  const tab = await stage.open("<button>Save</button>");
  const { code, stdout } = await home.aiti(["doctor"]);
  expect(code, stdout).toBe(0);
  for (const agent of ["codex", "cursor", "opencode"])
    expect(stdout).toMatch(new RegExp(`ok +agent config +${agent}:`));
  expect(stdout).toContain("gemini is not set up");
  expect(stdout).toContain(`page_snapshot went over MCP to ${tab.pageId}`);

  await stage.bridge.human("push", { text: "sent after the doctor" });
  const { messages } = await stage.bridge.owner("history?tools=true");
  expect(messages).toMatchObject(Array(2).fill({ agentKey: null, status: "pending" }));
});

test("names the tool call when a connected page cannot answer", async () => {
  const home = homeOfBridge();
  await home.aiti(["setup", "cursor"]);
  await stage.context.route("**/aiti-engine.js*", (route) => route.abort());
  await stage.open("<button>Save</button>");
  expect(await doctor(home)).toMatchObject({ broken: "tool call", why: expect.stringContaining("page_snapshot") });
});
