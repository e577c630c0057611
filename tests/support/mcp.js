// The official TypeScript MCP client, over both transports.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BIN, parsed, tempDir } from "./bridge.js";

/** `bridge` needs only `env` for stdio. */
export async function connectMcp(
  bridge,
  { transport = "stdio", name = "test-agent", cwd = tempDir("project"), query = "" } = {},
) {
  const client = new Client({ name, version: "1.0.0" });
  const link =
    transport === "stdio"
      ? new StdioClientTransport({ command: BIN, args: ["mcp"], env: bridge.env, cwd })
      : new StreamableHTTPClientTransport(new URL(`${bridge.url}/t/${bridge.agentToken}/mcp${query}`));
  await client.connect(link);
  return {
    client,
    cwd,
    pid: link.pid,
    async call(tool, args = {}, options = undefined) {
      const { content, isError } = await client.callTool({ name: tool, arguments: args }, undefined, options);
      return { isError: isError === true, text: content[0].text, json: parsed(content[0].text), content };
    },
    close: () => client.close(),
  };
}
