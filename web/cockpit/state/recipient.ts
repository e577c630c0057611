// Who gets the next message.

import { computed } from "@preact/signals";
import type { AgentView } from "../../protocol/index.ts";
import { parentOrigin } from "./launcher.ts";
import { agents, page } from "./live.ts";
import { keptInTab } from "./storage.ts";

export const EVERYONE = "all";

export const chosenRecipient = keptInTab<string | null>(`recipient.${parentOrigin}`, null);

/** A conversation stays with its agent when a second one connects. */
export const lastRecipient = keptInTab<string | null>(`last-recipient.${parentOrigin}`, null);

/** A chosen agent stays when it leaves, so that a message never goes to another one unasked. */
export const addressable = computed(() =>
  agents.value
    .filter((agent) => agent.registered && !agent.task && (agent.present || agent.agentKey === chosenRecipient.value))
    .sort((one, other) => one.agentKey.localeCompare(other.agentKey)),
);

function nested(one: string, other: string): boolean {
  const [first, second] = [one, other].map((path) => `${path.replaceAll("\\", "/").replace(/\/$/, "")}/`) as [
    string,
    string,
  ];
  return first.startsWith(second) || second.startsWith(first);
}

/** An agent's key, `EVERYONE`, or nothing when there is no agent. */
export const recipient = computed((): string | undefined => {
  const all = addressable.value;
  const chosen = chosenRecipient.value;
  if (chosen === EVERYONE ? all.length > 1 : all.some((agent) => agent.agentKey === chosen)) return chosen ?? undefined;
  const { project, pageId } = page.value ?? {};
  const hints: ((agent: AgentView) => unknown)[] = [
    (agent) => agent.boundPageId === pageId,
    (agent) => project && agent.cwd === project,
    (agent) => project && agent.cwd && nested(project, agent.cwd),
    (agent) => agent.agentKey === lastRecipient.value,
  ];
  const likely = hints.reduce((left, hint) => (left.some(hint) ? left.filter(hint) : left), all);
  // Where a hint has ruled an agent out, "all" would bring it back in.
  if (all.length > 1 && likely.length === all.length) return EVERYONE;
  return (likely.find((agent) => agent.listening) ?? likely[0])?.agentKey;
});

export const agentOf = (key: string | null): AgentView | undefined =>
  agents.value.find((agent) => agent.agentKey === key);

export const nameOf = (key: string | null): string => agentOf(key)?.name || key?.split("/")[0] || "aiti";

export const lastPart = (path: string | null | undefined): string => path?.split(/[\\/]/).findLast(Boolean) ?? "";
