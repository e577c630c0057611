// Slips that a user makes on the command line.

import { expect, test } from "vitest";
import { makeHome } from "./home.js";

test.each([
  [["--dry-run"], "need a command"],
  [["--json", "status"], "--json cannot come before `status`"],
  [["--public-url", "http://localhost:1", "serve"], "--public-url cannot come before `serve`"],
  [["--register-mcp=pi", "status"], "--register-mcp cannot come before `status`"],
])("aiti %j is refused, and starts nothing", async (args, reason) => {
  const home = makeHome({}, { AITI_BRIDGE_PORT: "0" });
  expect(await home.aiti(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
  expect(home.files()).toEqual({});
});

test("the bridge's options go before a command too, and an empty variable counts as unset", async () => {
  const home = makeHome({}, { AITI_BRIDGE_PORT: "", AITI_BRIDGE_HOST: "", AITI_BRIDGE_DATA_DIR: "" });
  await home.aiti(["--port", "9100", "setup", "pi"]);
  expect(home.json(".pi/agent/mcp.json").mcpServers.aiti.args).toEqual(["mcp", "--port", "9100"]);
  await home.aiti(["setup", "pi"]);
  expect(home.json(".pi/agent/mcp.json").mcpServers.aiti.args).toEqual(["mcp"]);
});

test("an error gives the cause, then the next step", async () => {
  const home = makeHome({ file: "" });
  const { stderr } = await home.aiti(["serve", "--port", "0", "--data-dir", "file"]);
  expect(stderr).toMatch(/^aiti: Cannot write to .*file: File exists.*\. Fix its permissions or pass --data-dir\.\n$/);
});

test.each([
  [["setup", "vite", "--out", "app"], "package.json"],
  [["setup", "extension", "--out", "app"], "manifest.json"],
  [["setup", "static", "--out", "app"], "cockpit.css"],
  [["demo", "--port", "0", "--dir", "app"], "app.js"],
])("aiti %j does not overwrite the app's own %s", async (args, name) => {
  const home = makeHome({ [`app/${name}`]: '{ "name": "waiting-list" }' });
  const { code, stderr } = await home.aiti(args);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`would overwrite app/${name}`)]);
  expect(home.json(`app/${name}`)).toEqual({ name: "waiting-list" });
});

test.each(["vite", "extension", "static"])("setup %s replaces its own earlier files", async (target) => {
  const home = makeHome({ "out/notes.txt": "mine" });
  for (const _ of ["writes", "updates"]) expect((await home.aiti(["setup", target, "--out", "out"])).code).toBe(0);
});
