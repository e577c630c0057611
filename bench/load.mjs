// The bridge under load: `node bench/load.mjs`. Prints its tables of docs/performance.md. Linux only (it reads /proc).

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";

process.env.AITI_BIN ??= fileURLToPath(new URL("../target/release/aiti", import.meta.url));
const { BIN, run, start, startBridge } = await import("../tests/support/bridge.js");
const { cockpitPeer, pagePeer, streamPeer } = await import("../tests/support/peers.js");
const { HOSTS_BIN } = await import("../tests/support/agents.js");

const PAGES = 1000;
const AGENTS = 200;
/** Each agent calls this often: far more than a language model can. */
const CALLS_PER_SECOND = 5;
const PHASE_SECONDS = 10;
const SOAK_SECONDS = Number(process.env.AITI_SOAK_SECONDS ?? 60);

const rank = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
const ms = (value) => `${value.toFixed(2)} ms`;
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const memory = ({ pid }, field = "VmRSS") =>
  `${(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1] / 1024).toFixed(1)} MiB`;

async function timed(work) {
  const begun = performance.now();
  await work();
  return performance.now() - begun;
}

/** Lighter than fetch, whose own cost would be most of what is measured. */
const connections = new Agent({ keepAlive: true });
async function snapshot(bridge, agentKey, pageId) {
  const headers = { authorization: `Bearer ${bridge.agentToken}` };
  const sent = request(`${bridge.url}/bridge/agent/tools/call`, { method: "POST", headers, agent: connections });
  sent.end(JSON.stringify({ agentKey, tool: "page_snapshot", args: { pageId } }));
  const { result } = await json((await once(sent, "response"))[0]);
  if (!result.endsWith(`\n${pageId}`)) throw new Error(`Page ${pageId} did not answer: ${result}`);
}

async function crowd() {
  const bridge = await startBridge();
  const pages = [];
  for (let count = 0; count < PAGES; count += 50) {
    const open = async () => {
      const page = await pagePeer(bridge, { answer: () => page.pageId });
      pages.push(page);
    };
    await Promise.all(Array.from({ length: 50 }, open));
  }
  const keys = Array.from({ length: AGENTS }, (_, index) => `agent/${index}`);
  await Promise.all(keys.map((key) => streamPeer(bridge, key)));

  async function traffic(seconds, pause = 1000 / CALLS_PER_SECOND) {
    const [times, end] = [[], performance.now() + seconds * 1000];
    const work = async (key) => {
      while (performance.now() < end) {
        if (pause) await delay(Math.random() * 2 * pause);
        const { pageId } = pages[Math.floor(Math.random() * PAGES)];
        times.push(await timed(() => snapshot(bridge, key, pageId)));
      }
    };
    await Promise.all(keys.map(work));
    return `${Math.round(times.length / seconds)} calls/s, p50 ${ms(rank(times, 0.5))}, p99 ${ms(rank(times, 0.99))}`;
  }

  await traffic(2);
  row(`${PAGES} pages and ${AGENTS} agents`, await traffic(PHASE_SECONDS), memory(bridge));

  const flood = start(process.execPath, [join(import.meta.dirname, "flood.mjs"), bridge.url]);
  (await cockpitPeer(bridge)).socket.pause();
  await bridge.fetch("agent/sse?agentKey=stalled/main", bridge.agentToken);
  for (let count = 0; count < 100; count++)
    await bridge.human("push", { to: "stalled/main", text: "x".repeat(100_000) });
  row(
    "The same, with a page that floods its log and two clients that do not read",
    await traffic(PHASE_SECONDS),
    memory(bridge),
  );

  const sizes = [];
  for (let part = 0; part < 4; part++) {
    await traffic(SOAK_SECONDS / 4);
    sizes.push(memory(bridge));
  }
  row(`That for ${SOAK_SECONDS} s more, after each quarter`, "", sizes.join(", "));
  if (flood.exitCode !== null) throw new Error(`The flood ended early: ${flood.output.stderr}`);
  flood.kill();
  row("Every agent calling without a pause", await traffic(PHASE_SECONDS, 0), `${memory(bridge, "VmHWM")} at the peak`);
  await bridge.stop();
}

/** Straight into the database, since a million pushes would each wait for the disk. Every tenth stays open. */
async function storeMessages(dataDir, count) {
  const sql = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO messages (id, group_id, kind, sender, agent_key, text, at, status)
    SELECT hex(randomblob(6)), hex(randomblob(6)), 'user_message', 'window', 'test/main', 'The total is wrong in row ' || i,
      strftime('%Y-%m-%dT%H:%M:%fZ', 1700000000 + i, 'unixepoch'), iif(i % 10, 'consumed', 'pending') FROM n`;
  const script = "new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec(process.argv[2])";
  const { code, stderr } = await run(join(HOSTS_BIN, "node"), ["-e", script, join(dataDir, "aiti.db"), sql]);
  if (code !== 0) throw new Error(stderr);
}

async function startUp({ env }) {
  const child = start(BIN, ["serve", "--no-open"], { env });
  const took = await timed(() => once(child.stdout, "data"));
  child.kill();
  await child.ended;
  return took;
}

async function longHistory() {
  const bridges = [];
  for (const count of [1000, 1_000_000]) {
    const bridge = await startBridge();
    await bridge.call("aiti_hello");
    await bridge.stop();
    await storeMessages(bridge.dataDir, count);
    bridges.push(bridge);
  }
  /** The two bridges take turns. */
  async function compare(name, rounds, measure) {
    const times = [[], []];
    for (let round = 0; round < rounds; round++) {
      for (const [index, bridge] of bridges.entries()) times[index].push(await measure(bridge));
    }
    const [few, many] = times.map((all) => rank(all, 0.5));
    row(name, ms(few), ms(many), `${(many / few).toFixed(2)}×`);
  }
  await compare("Start-up", 30, startUp);
  for (const bridge of bridges) await bridge.restart();
  await compare("A push", 300, (bridge) => timed(() => bridge.human("push", { text: "Hello", to: "test/main" })));
  await compare("A page of history", 300, (bridge) => timed(() => bridge.human("history")));
  await compare("A page of one agent's messages", 300, (bridge) =>
    timed(() => bridge.agent("messages?agentKey=test/main")),
  );
}

console.log("| Load | Calls | Resident memory |\n|---|---|---|");
await crowd();
console.log("\n| Median | 1,000 messages | 1,000,000 | Ratio |\n|---|---|---|---|");
await longHistory();
process.exit();
