// What recording costs a page that streams or floods a socket: `AITI_BIN=target/release/aiti node bench/timeline-memory.mjs`.
// Memory is flat if a second, equal load adds nothing to the first. The busy app's slowdown is a row of run.mjs.

import { once } from "node:events";
import { Readable } from "node:stream";
import { WebSocketServer } from "ws";
import { startBridge, until } from "../tests/support/bridge.js";
import { startSite } from "../tests/support/chromium.js";
import { startBrowser } from "./compare/browser.mjs";
import { residentMiB } from "./compare/footprint.mjs";

const STREAM_MB = 100;
const SOCKET_SECONDS = 10;
const MIB = 2 ** 20;

const [bridge, browser] = await Promise.all([startBridge(), startBrowser()]);
const site = await startSite(bridge);
const echo = new WebSocketServer({ host: "127.0.0.1", port: 0 });
echo.on("connection", (socket) => socket.on("message", (data) => socket.send(String(data))));
await once(echo, "listening");

const megabyte = `data: ${"x".repeat(992)}\n\n`.repeat(1000);
site.route("/stream", (_, response) => {
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  Readable.from(Array(STREAM_MB).fill(megabyte)).pipe(response);
});

const APP = `<script>
  async function stream() {
    for await (const chunk of (await fetch("/stream")).body);
  }
  async function chatter() {
    const socket = new WebSocket("ws://127.0.0.1:${echo.address().port}");
    await new Promise((opened) => (socket.onopen = opened));
    socket.onmessage = ({ data }) => JSON.parse(data);
    const start = performance.now();
    for (let sent = 0; sent < ${SOCKET_SECONDS * 1000}; await new Promise((next) => setTimeout(next, 10))) {
      while (sent < performance.now() - start) socket.send(JSON.stringify({ tick: sent++, note: "x".repeat(200) }));
    }
    socket.close();
  }
</script>`;

async function measure() {
  const { metrics } = await browser.send("Performance.getMetrics");
  await browser.send("HeapProfiler.collectGarbage");
  const { usedSize, backingStorageSize = 0 } = await browser.send("Runtime.getHeapUsage");
  const busy = metrics.find(({ name }) => name === "TaskDuration").value;
  return { page: (usedSize + backingStorageSize) / MIB, bridge: residentMiB(bridge.pid), busy };
}

try {
  await browser.send("Performance.enable", { timeDomain: "threadTicks" });
  console.log(
    "| Load | Launcher | Page's heap, MiB | Bridge, MiB | Page's CPU for one load, s |\n|---|---|--:|--:|--:|",
  );
  for (const [title, load] of [
    [`${STREAM_MB} MB streamed`, "stream()"],
    [`1,000 frames a second each way, for ${SOCKET_SECONDS} s`, "chatter()"],
  ]) {
    for (const hasLauncher of [false, true]) {
      const url = site.url + site.add(APP, hasLauncher ? {} : { head: "" });
      await browser.visit(url);
      if (hasLauncher) await until(async () => (await bridge.agent("sessions")).some((page) => page.url === url));
      const readings = [await measure()];
      for (let round = 0; round < 2; round++) {
        await browser.evaluate(load);
        readings.push(await measure());
      }
      const course = (name) => readings.map((reading) => reading[name].toFixed(1)).join(" → ");
      const seconds = (readings[2].busy - readings[1].busy).toFixed(2);
      console.log(
        `| ${title} | ${hasLauncher ? "yes" : "no"} | ${course("page")} | ${course("bridge")} | ${seconds} |`,
      );
    }
  }
} finally {
  echo.close();
  site.stop();
  await Promise.all([browser.stop(), bridge.stop()]);
}
