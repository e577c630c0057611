// What a server that floods its terminal costs: `AITI_BIN=target/release/aiti node bench/server-output.mjs`.
// Memory is flat if later, equal loads add nothing to the first.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { BIN, startBridge, tempDir, until } from "../tests/support/bridge.js";
import { residentMiB } from "./compare/footprint.mjs";

const MB_PER_SECOND = 10;
const SECONDS = 5;
const ROUNDS = 3;

/** At each line of input, prints one round at that pace, and then how long it took. */
const SERVER = `const line = (row) => (row % 10 ? "GET /cart 200 " : "Error: ").padEnd(99, "x") + "\\n";
const tenthOfMegabyte = Array.from({ length: 1000 }, (_, row) => line(row)).join("");
process.stdin.on("data", async (round) => {
  const start = performance.now();
  for (let sent = 1; sent <= ${MB_PER_SECOND * SECONDS * 10}; sent++) {
    process.stdout.write(tenthOfMegabyte);
    const ahead = start + (sent * 100) / ${MB_PER_SECOND} - performance.now();
    if (ahead > 0) await new Promise((next) => setTimeout(next, ahead));
  }
  console.log("round", Number(round), "took", (performance.now() - start) / 1000);
});
console.log("round 0 took 0");`;

const bridge = await startBridge();
const args = ["dev", "--url", bridge.url, "--listen", "0", "--", process.execPath, "-e", SERVER];
const dev = spawn(BIN, args, { cwd: tempDir(), env: bridge.env, stdio: ["pipe", "ignore", "inherit"] });

try {
  console.log("| Printed, MB | Pace, MB/s | aiti dev, MiB | Bridge, MiB |\n|--:|--:|--:|--:|");
  for (let round = 0; round <= ROUNDS; round++) {
    if (round) dev.stdin.write(`${round}\n`);
    const [, seconds] = await until(async () => {
      const { text } = await bridge.call("page_logs", { source: "server", limit: 1 });
      return text.match(new RegExp(`round ${round} took ([\\d.]+)`));
    });
    const pace = round ? ((MB_PER_SECOND * SECONDS) / seconds).toFixed(1) : "";
    const memory = [dev.pid, bridge.pid].map((pid) => residentMiB(pid).toFixed(1));
    console.log(`| ${round * MB_PER_SECOND * SECONDS} | ${pace} | ${memory.join(" | ")} |`);
  }
} finally {
  dev.kill();
  await Promise.all([once(dev, "exit"), bridge.stop()]);
}
