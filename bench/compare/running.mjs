// A contender as it runs: its MCP client, its browser, and the apps that it is served.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { tempDir } from "../../tests/support/bridge.js";
import { serveApps } from "./apps.mjs";
import { browserThroughAiti, quietChromium, startBrowser } from "./browser.mjs";
import { CONTENDERS } from "./contenders.mjs";

const CALL_LIMIT_MS = 45_000;

async function connect(name, { bridge, scriptTag, ...program }) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  const stdio = new StdioClientTransport({ ...program, cwd: tempDir("project"), stderr: "ignore" });
  await client.connect(stdio);
  /** The text of each result since this was last emptied, and the last picture. */
  const [received, pictures] = [[], []];

  async function call(tool, args = {}) {
    const result = await client.callTool({ name: tool, arguments: args }, undefined, { timeout: CALL_LIMIT_MS });
    const text = result.content.map((part) => part.text ?? "").join("\n");
    if (result.isError) throw new Error(`${tool}: ${text}`);
    received.push(text);
    pictures[0] = result.content.find((part) => part.type === "image")?.data;
    return text;
  }

  const tool = { name, bridge, client, call, pid: stdio.pid, received, pictures, ...CONTENDERS[name].drive(call) };
  tool.disconnect = async () => {
    await tool.quit?.().catch(() => {});
    await client.close();
    await bridge?.stop();
  };
  return tool;
}

/** A tool that starts its own browser when it first needs one. */
export const startAlone = async (name) => connect(name, await CONTENDERS[name].launchAlone(quietChromium));

export async function startContender(name) {
  const { launch } = CONTENDERS[name];
  const joined = launch && (await startBrowser());
  const program = await launch?.(joined);
  const tool = await (program ? connect(name, program) : startAlone(name));
  const browser = joined ?? browserThroughAiti(tool.call);
  const apps = await serveApps(program?.scriptTag);
  const contender = {
    ...tool,
    browser,
    apps,
    tools: (await tool.client.listTools()).tools,
    open: (path, ready) => browser.visit(apps + path, ready),
    async stop() {
      if (contender.stopped) return;
      contender.stopped = true;
      await tool.disconnect();
      await joined?.stop();
    },
  };
  return contender;
}
