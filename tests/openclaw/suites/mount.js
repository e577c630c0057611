import { expect, test } from "vitest";
import { cleanEnv } from "../../support/bridge.js";
import { connectMcp } from "../../support/mcp.js";
import { startNginx } from "../nginx.js";
import { openDemo, world } from "../world.js";
import { confirmInPage } from "./tools.js";

export function mount() {
  test("MCP works through it, needs the token, and leaves none in its logs", async () => {
    const { front, bridge, nginx } = world;
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    const initialize = (path) =>
      fetch(front + path, {
        method: "POST",
        headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
      });
    const path = `/aiti/t/${bridge.agentToken}/mcp`;
    expect(await (await initialize(path)).text()).toContain("serverInfo");
    expect((await initialize("/aiti/mcp")).status).toBe(401);
    const remote = await connectMcp({ env: cleanEnv({ AITI_BRIDGE_URL: front + path }) });
    expect((await remote.call("bridge_status")).isError).toBe(false);
    await remote.close();
    await bridge.kill();
    const { status } = await initialize(path);
    await bridge.restart();
    expect(status).toBe(502);
    expect(nginx.logs()).toContain("/aiti/mcp");
    expect(nginx.logs()).not.toContain(bridge.agentToken);
  });

  test("the same-origin form serves the app and its cockpit together", async () => {
    await world.app.page.close();
    await world.nginx.stop();
    world.nginx = await startNginx("same-origin", world.ports);
    await confirmInPage("same-origin", await openDemo(world.front));
  });
}
