import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aiti } from "../../support/bridge.js";
import { world } from "../world.js";

export function removal() {
  test("--remove uninstalls one plugin, leaves the other, and says what stays", async () => {
    const { gateway, bridge } = world;
    await gateway.kill();
    const args = ["setup", "openclaw-macp", "--remove", "--data-dir", bridge.dataDir];
    const removed = await aiti(args, { env: gateway.env });
    expect(removed).toMatchObject({ code: 0, stdout: expect.stringContaining("openclaw agents delete") });
    expect(gateway.config().plugins.load.paths).toEqual([join(bridge.dataDir, "plugins/aiti-devtools")]);
    expect(existsSync(join(bridge.dataDir, "plugins/macp"))).toBe(false);
  });
}
