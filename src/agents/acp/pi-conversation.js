// Loaded by pi for a conversation: adds the page's tools, asks before a call that changes anything, and reports errors.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const { serverName, server, questionTitle, errorPrefix } = JSON.parse(
  readFileSync(new URL("pi-settings.json", import.meta.url), "utf8"),
);

/** The call as ACP describes one. */
function describe({ toolCallId, toolName, input }) {
  const call = { toolCallId, title: toolName, kind: "other", rawInput: input };
  if (toolName === "bash") return { ...call, title: input.command, kind: "execute" };
  // pi gives these beginnings of a path a meaning of its own.
  if (!["write", "edit"].includes(toolName) || /^(~|@|file:)/.test(input.path)) return call;
  return { ...call, kind: "edit", locations: [{ path: resolve(String(input.path)) }] };
}

export default function (pi) {
  pi.registerMcpServer(serverName, server);
  pi.on("tool_call", async (call, { ui }) => {
    if (["read", "grep", "find", "ls"].includes(call.toolName)) return;
    if (await ui.confirm(questionTitle, JSON.stringify(describe(call)))) return;
    return { block: true, reason: "The user did not approve this call." };
  });
  // pi-acp would end the turn normally, and say nothing. The last answer decides, since pi retries after an error.
  let lastAnswer;
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastAnswer = message;
  });
  pi.on("agent_settled", (_, { ui }) => {
    if (lastAnswer?.stopReason === "error") ui.notify(`${errorPrefix}${lastAnswer.errorMessage}`, "error");
    lastAnswer = undefined;
  });
}
