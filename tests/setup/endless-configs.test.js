import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { run } from "../support/bridge.js";
import { makeHome, PROGRAM } from "./home.js";

test.each(["setup", "doctor"])(
  "%s refuses a config that is huge or never ends, without reading it",
  async (command) => {
    const home = makeHome({ "huge.json": "{}" }, { AITI_BRIDGE_PORT: "0" });
    truncateSync(home.path("huge.json"), 4 * 2 ** 30);
    execFileSync("mkfifo", [home.path("pipe.json")]);
    for (const [name, cause] of [
      ["huge.json", "over the limit of 64 MiB"],
      ["pipe.json", "not a plain file"],
    ]) {
      const capped = ["-c", 'ulimit -d 300000; exec "$@"', "sh", PROGRAM, command, "--mcp-config", home.path(name)];
      const { code, stdout, stderr } = await run("/bin/sh", capped, { env: home.env, cwd: home.root });
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(cause)]);
    }
  },
);
