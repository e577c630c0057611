/** The keys of `openclaw.plugin.json`, with its defaults filled in by OpenClaw. */
export interface Config {
  bridgeUrl?: string;
  bridgeToken?: string;
  dataDir?: string;
  project?: string;
  relay: "aiti" | "all";
  maxConversations: number;
  waitSeconds: number;
}

export interface Definition {
  /** The name in OpenClaw. */
  name: string;
  /** The name at the bridge. */
  tool: string;
  description: string;
  parameters: object;
}

export interface Generated {
  dataDir: string | null;
  tools: Definition[];
}
