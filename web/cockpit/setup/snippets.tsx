import { t } from "../i18n.ts";
import { connectInfo } from "../state/live.ts";
import { Snippet } from "../ui/copy.tsx";

const shellWord = (word: string) => (/^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The address holds the agent token: it is copied, and kept off the screen. */
const masked = (text: string) => text.replace(/\/t\/[^/]+/, "/t/••••••");

export function Snippets() {
  if (!connectInfo.value) return null;
  const { command, env, mcpUrl } = connectInfo.value;
  const variables = Object.entries(env).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
  const server = { command, args: ["mcp"], env: variables.length ? env : undefined };
  const config = JSON.stringify({ mcpServers: { aiti: server } }, null, 2).replace(/\[\s+"mcp"\s+\]/, '["mcp"]');
  const claude = ["claude", "mcp", "add", "aiti", ...variables, "--", command, "mcp"].map(shellWord).join(" ");
  return (
    <>
      <Snippet label="Claude Code" text={claude} />
      <Snippet label="mcp.json" text={config} />
      <Snippet label={t("MCP over HTTP")} text={mcpUrl} shown={masked(mcpUrl)} />
    </>
  );
}

export function InboxPrompt() {
  return (
    connectInfo.value && (
      <Snippet label={t("Prompt that makes an agent listen")} text={connectInfo.value.listenPrompt} />
    )
  );
}
