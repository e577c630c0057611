import type { ConversationView } from "../../protocol/index.ts";
import type { Entry } from "../chat/entries.ts";
import { t } from "../i18n.ts";
import { conversationOfAgent, order } from "../state/project-agent.ts";
import { runningTurnOf } from "../state/turns.ts";
import { cancel } from "../state/waiting.ts";
import { ActionButton } from "../ui/action-button.tsx";

const takesMessageAtOnce = ({ state, conversationId }: ConversationView) =>
  state.kind === "ready" || (state.kind === "working" && !runningTurnOf(conversationId));

/** Under a message that waits for the project's agent. */
export function Queued({ copies }: { copies: Entry }) {
  const message = copies.find(({ status, agentKey }) => status === "pending" && conversationOfAgent(agentKey));
  const conversation = message && conversationOfAgent(message.agentKey);
  if (!message || !conversation?.agent || takesMessageAtOnce(conversation)) return null;
  const name = conversation.agent.title;
  return (
    <p class="queued">
      {t("Queued for {name}", { name })}
      {/* After `aiti agent stop`, the queue does not start the agent by itself. */}
      {conversation.state.kind === "idle" && (
        <ActionButton class="link" act={() => order("start", conversation.project, {})}>
          {t("Start {name}", { name })}
        </ActionButton>
      )}
      <ActionButton class="link" act={() => cancel(message)}>
        {t("Withdraw")}
      </ActionButton>
    </p>
  );
}
