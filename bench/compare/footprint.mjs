// What aiti costs while nobody calls it.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { until } from "../../tests/support/bridge.js";
import { serveApps } from "./apps.mjs";

export const residentMiB = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function launcherBytes({ bridge }) {
  return gzipSync(await (await fetch(`${bridge.url}/aiti/aiti-launcher.js`)).text()).length;
}

/**
 * For each round, the busy app's time with the launcher and a second time without it, both relative to its time
 * without. The second shows how much of the first is noise.
 */
export async function idleSlowdown(aiti, rounds) {
  const { browser, bridge } = aiti;
  const plain = await serveApps();
  const connected = async () =>
    (await bridge.agent("sessions")).some(({ active, url }) => active && url.includes("/busy.html"));
  const loads = [
    () => browser.visit(`${plain}/busy.html`),
    () => aiti.open("/busy.html").then(() => until(connected, "the busy app connects")),
    () => browser.visit(`${plain}/busy.html`),
  ];
  const ratios = { launcher: [], control: [] };
  for (let round = 0; round < rounds; round++) {
    const times = [];
    for (let turn = 0; turn < loads.length; turn++) {
      const which = (round + turn) % loads.length;
      await loads[which]();
      // The first pass warms the compiler up.
      times[which] = await browser.evaluate("work().then(work)");
    }
    ratios.launcher.push(times[1] / times[0]);
    ratios.control.push(times[2] / times[0]);
  }
  return ratios;
}
