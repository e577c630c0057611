/** The keys of `openclaw.plugin.json`, with its defaults filled in by OpenClaw. */
export interface Config {
  defaultModel?: string;
  systemPrompt?: string;
  timeoutMs: number;
  logDir?: string;
  repoRoot?: string;
  orchDir?: string;
  defaultDispatch: string;
  defaultRuntime: string;
  controller?: string;
}
