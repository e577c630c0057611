// Who gets the next message.

import { computed } from "@preact/signals";
import type { AgentView } from "../../protocol/index.ts";
import { parentOrigin } from "./launcher.ts";
import { agents, page } from "./live.ts";
import { keptInTab } from "./storage.ts";

export const EVERYONE = "all";

export const chosenRecipient = keptInTab<string | null>(`recipient.${parentOrigin}`, null);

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

/** An agent's key, `EVERYONE`, or nothing when there is no agent or no telling which. */
export const recipient = computed((): string | undefined => {
  const all = addressable.value;
  const chosen = chosenRecipient.value;
  if (chosen === EVERYONE ? all.length > 1 : all.some((agent) => agent.agentKey === chosen)) return chosen ?? undefined;
  const { project, pageId } = page.value ?? {};
  const guesses = [
    all.filter((agent) => agent.boundPageId === pageId),
    all.filter((agent) => project && agent.cwd === project),
    all.filter((agent) => project && agent.cwd && nested(project, agent.cwd)),
    all,
  ];
  return guesses.find((guess) => guess.length === 1)?.[0]?.agentKey;
});

export const agentOf = (key: string | null): AgentView | undefined =>
  agents.value.find((agent) => agent.agentKey === key);

export const nameOf = (key: string | null): string => agentOf(key)?.name || key?.split("/")[0] || "aiti";

export const lastPart = (path: string | null | undefined): string => path?.split(/[\\/]/).findLast(Boolean) ?? "";
