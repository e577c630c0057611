// What aiti costs while nobody calls it.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { until } from "../../tests/support/bridge.js";
import { serveApps } from "./apps.mjs";
import { startBrowser } from "./browser.mjs";

const PASSES = 3;

export const residentMiB = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function launcherBytes({ bridge }) {
  return gzipSync(await (await fetch(`${bridge.url}/aiti/aiti-launcher.js`)).text()).length;
}

/** Each pass's times, by role: without the launcher, with it, and without it again. */
async function timeRound(browsers, sites, path, bridge) {
  for (const [role, site] of sites.entries()) {
    await browsers[role].visit(site + path);
    // Warms the compiler up.
    await browsers[role].evaluate("work()");
  }
  await until(async () => (await bridge.agent("sessions")).some(({ url }) => url === sites[1] + path));
  const passes = [];
  for (let pass = 0; pass < PASSES; pass++) {
    const times = [];
    for (let turn = 0; turn < browsers.length; turn++) {
      const role = (pass + turn) % browsers.length;
      times[role] = await browsers[role].evaluate("work()");
      await browsers[role].drawn();
    }
    passes.push(times);
  }
  return passes;
}

/**
 * For each cycle, the busy app's time with the launcher relative to its time without, and the ratio of two series
 * without, which shows the noise. Three browsers take turns pass by pass, since the machine's speed drifts from one
 * second to the next. In a cycle each plays each role, since one process may be faster than another.
 */
export async function idleSlowdown({ bridge, apps }, cycles) {
  const plain = await serveApps();
  const browsers = await Promise.all([startBrowser(), startBrowser(), startBrowser()]);
  const ratios = { launcher: [], control: [] };
  try {
    for (let cycle = 0; cycle < cycles; cycle++) {
      const passes = [];
      for (let round = 0; round < browsers.length; round++) {
        browsers.push(browsers.shift());
        passes.push(...(await timeRound(browsers, [plain, apps, plain], `/busy.html?round=${cycle}.${round}`, bridge)));
      }
      const total = (role) => passes.reduce((sum, times) => sum + times[role], 0);
      ratios.launcher.push((2 * total(1)) / (total(0) + total(2)));
      ratios.control.push(total(2) / total(0));
    }
  } finally {
    await Promise.all(browsers.map((browser) => browser.stop()));
  }
  return ratios;
}
