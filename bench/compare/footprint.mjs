// What aiti costs while nobody calls it.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { until } from "../../tests/support/bridge.js";
import { serveApps } from "./apps.mjs";
import { startBrowser } from "./browser.mjs";

const PASSES = 10;

export const residentMiB = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function launcherBytes({ bridge }) {
  return gzipSync(await (await fetch(`${bridge.url}/aiti/aiti-launcher.js`)).text()).length;
}

/**
 * For each pass, the busy app's time with the launcher and a second time without it, both relative to its time
 * without. The second shows how much of the first is noise. Three browsers take turns pass by pass, since the
 * machine's speed drifts from one second to the next, and they swap roles each round.
 */
export async function idleSlowdown({ bridge, apps }, rounds) {
  const plain = await serveApps();
  const browsers = await Promise.all([startBrowser(), startBrowser(), startBrowser()]);
  const ratios = { launcher: [], control: [] };
  try {
    for (let round = 0; round < rounds; round++) {
      const path = `/busy.html?round=${round}`;
      browsers.push(browsers.shift());
      for (const [role, site] of [plain, apps, plain].entries()) {
        await browsers[role].visit(site + path);
        // Warms the compiler up.
        await browsers[role].evaluate("work()");
      }
      await until(async () => (await bridge.agent("sessions")).some(({ url }) => url === apps + path));
      for (let pass = 0; pass < PASSES; pass++) {
        const times = [];
        for (let turn = 0; turn < browsers.length; turn++) {
          const role = (pass + turn) % browsers.length;
          times[role] = await browsers[role].evaluate("work()");
        }
        ratios.launcher.push(times[1] / times[0]);
        ratios.control.push(times[2] / times[0]);
      }
    }
  } finally {
    await Promise.all(browsers.map((browser) => browser.stop()));
  }
  return ratios;
}
