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

/** A screenshot's facts, and `at`, which gives the colour of each `[x, y]` as `"r,g,b"`. */
export async function screenshot(tab, args = {}) {
  const { json, isError } = await tab.call("page_exec", { cmd: "Page.captureScreenshot", args });
  if (isError) throw new Error(json.error);
  const at = (...points) =>
    tab.evaluate(`
      const picture = await createImageBitmap(await (await fetch("${json.dataUrl}")).blob());
      const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      canvas.drawImage(picture, 0, 0);
      return ${JSON.stringify(points)}.map(([x, y]) => canvas.getImageData(x, y, 1, 1).data.slice(0, 3).join())`);
  return { ...json, at };
}
