import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/bridge.js";
import { chromiumPath } from "../support/chromium.js";

export function program(name, script, folder = tempDir("bin")) {
  writeFileSync(join(folder, name), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  return join(folder, name);
}

/** A Chromium for which each name under `.test` is this machine, and yet not a loopback origin. */
export const chromiumWithTestNames = () =>
  program(
    "chromium",
    `exec ${chromiumPath()} "\${@/--host-resolver-rules=/--host-resolver-rules=MAP *.test 127.0.0.1,}"`,
  );

/** The processes whose command line names a profile of this bridge. */
export function browserProcesses(bridge) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      return command.includes(`--user-data-dir=${bridge.dataDir}/browser/`) ? { pid: Number(pid), command } : [];
    } catch {
      return [];
    }
  });
}

export const mainProcess = (bridge) =>
  browserProcesses(bridge).find(({ command }) => !/--type=|task supervise/.test(command));

export const redirect = (site, path, location) => {
  site.route(path, (_, response) => response.writeHead(302, { location }).end());
  return site.url + path;
};
