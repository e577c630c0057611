// The agent that the bridge starts and holds for each project, and what the human can ask of it.

import { computed, signal } from "@preact/signals";
import type { AgentChosen, AgentOffer, ConversationView, OfferedAgent } from "../../protocol/index.ts";
import { api, explain, problem } from "./api.ts";
import { onBridge } from "./live.ts";
import { ownProject } from "./own-page.ts";

export const conversations = signal<ConversationView[]>([]);

export const conversationOf = (project: string | null) => conversations.value.find((view) => view.project === project);

export const conversationOfAgent = (agentKey: string | null) =>
  conversations.value.find((view) => view.agentKey === agentKey);

export const ownConversation = computed(() => conversationOf(ownProject.value));

export const isBusy = ({ state }: ConversationView) => !["idle", "ready", "failed"].includes(state.kind);

export function followProjectAgents(): void {
  onBridge("conversations", (frame) => {
    conversations.value = frame.conversations;
  });
}

/** Every agent that aiti knows, installed or not; `null` until the bridge has looked. */
export const offeredAgents = signal<OfferedAgent[] | null>(null);

/** Why the bridge could not look, such as a login shell that hangs. */
export const offerProblem = signal<string | null>(null);

export async function lookForAgents(): Promise<void> {
  offerProblem.value = null;
  try {
    offeredAgents.value = (await api<AgentOffer>("conversations/agents")).agents;
  } catch (error) {
    offerProblem.value = explain(error);
  }
}

interface Orders {
  choose: { agent: string; install: boolean };
  start: object;
  stop: object;
  new: object;
  open: { id: string };
  setting: { id: string; value: string };
}

export function order<Name extends keyof Orders>(name: Name, project: string, details: Orders[Name]) {
  problem.value = null;
  return api<Partial<AgentChosen>>(`conversations/${name}`, { project, ...details });
}
