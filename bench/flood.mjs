// A page that sends log rows as fast as the bridge takes them: `node bench/flood.mjs BRIDGE_URL`.

import { promisify } from "node:util";
import { pagePeer } from "../tests/support/peers.js";

const { socket } = await pagePeer({ url: process.argv[2] });
const send = promisify(socket.send.bind(socket));
for (let count = 0; ; ) {
  const line = () => ({
    type: "log",
    level: "error",
    kind: "console",
    text: `failure ${count++} `.repeat(20),
    ts: count,
    count: 1,
  });
  const entries = Array.from({ length: 100 }, line);
  await send(JSON.stringify({ type: "timeline", entries }));
}
