import { onTestFinished } from "vitest";
import { writeFiles } from "../reach/support.js";
import { tempDir } from "../support/bridge.js";
import { runDev } from "../support/dev-apps.js";

/** For a script: `serve(type, body)` listens on a free port, and resolves with the server and its `url`. */
const PRELUDE = `import { once } from "node:events";
import http from "node:http";
async function serve(type, body) {
  const answer = (_, response) => response.writeHead(200, { "content-type": type }).end(body);
  const server = http.createServer(typeof type === "function" ? type : answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(server, { url: "http://127.0.0.1:" + server.address().port + "/" });
}
`;

/** Runs a script under `aiti dev` in a project of its own, until the test ends. */
export function runScript(bridge, script, options) {
  const root = tempDir("project");
  writeFiles(root, { "server.mjs": PRELUDE + script });
  const dev = runDev(bridge, root, [process.execPath, "server.mjs"], options);
  onTestFinished(dev.stop);
  return dev;
}

/** Calls `page_logs` as an agent that works in `root`. */
export async function askForLines(bridge, root, args = {}) {
  const agent = { agentId: "test", sessionId: root.split("/").at(-1) };
  await bridge.agent("agent/register", { ...agent, cwd: root });
  return bridge.call("page_logs", { source: "server", ...args }, agent);
}

export const rowsOf = async (...args) => (await askForLines(...args)).json.logs ?? [];
export const textsOf = async (...args) => (await rowsOf(...args)).map((row) => row.text);
