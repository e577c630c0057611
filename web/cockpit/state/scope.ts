// Whose conversation the cockpit shows. The bridge applies the same rule to the stored history.

import { computed, signal } from "@preact/signals";
import type { Message } from "../../protocol/index.ts";
import { lostProject, ownOrigin, ownProject } from "./own-page.ts";
import { conversations, ownConversation } from "./project-agent.ts";
import { addressedConversation, agentOf } from "./recipient.ts";

export const allProjects = signal(false);

/** A page that has lost its project has messages in that project and outside it. */
export const unscoped = computed(() => !ownOrigin.value || lostProject.value);

const showsAll = computed(() => allProjects.value || unscoped.value);

/** The route and the query that give the history in scope. */
export const historyPath = computed(() => {
  if (showsAll.value) return "history?";
  if (!ownProject.value) return "history?projectless=true&";
  const id = ownConversation.value?.conversationId;
  return `conversations/history?${new URLSearchParams({ project: ownProject.value, ...(id && { id }) })}&`;
});

export const conversationsInScope = computed(() =>
  conversations.value.filter(
    (view) => showsAll.value || view.project === ownProject.value || view === addressedConversation.value,
  ),
);

interface Addressing {
  project?: unknown;
  undecided?: unknown;
  conversation?: unknown;
  turn?: unknown;
}

const addressingOf = ({ payload }: Message) => (payload ?? {}) as Addressing;

const asText = (value: unknown) => (typeof value === "string" ? value : null);

/** The project of the page that it came from, or of the message that it answers. */
export const projectOf = (message: Message) => asText(addressingOf(message).project);

export const conversationIdOf = (message: Message) => asText(addressingOf(message).conversation);

/** The turn that took it, or whose answer it is. */
export const turnIdOf = (message: Message) => asText(addressingOf(message).turn);

/** It waits for the human to choose among several agents. */
export const isUndecided = (message: Message) =>
  message.status === "pending" && !message.agentKey && addressingOf(message).undecided === true;

const asFolder = (path: string) => `${path.replaceAll("\\", "/").replace(/\/$/, "")}/`;

export function isOwnProject(folder: string): boolean {
  if (!ownProject.value) return false;
  const [own, other] = [asFolder(ownProject.value), asFolder(folder)];
  return own.startsWith(other) || other.startsWith(own);
}

export function inScope(message: Message): boolean {
  if (showsAll.value) return true;
  if (!ownProject.value) return !projectOf(message);
  const folder = projectOf(message) ?? agentOf(message.agentKey)?.cwd;
  return !folder || isOwnProject(folder);
}

/** For an answer that is still being written, which has no project yet. */
export function agentInScope(agentKey: string, shown: Message[]): boolean {
  const cwd = agentOf(agentKey)?.cwd;
  const asked = shown.some((message) => message.from === "window" && message.agentKey === agentKey);
  if (showsAll.value || asked) return true;
  return ownProject.value ? !cwd || isOwnProject(cwd) : !cwd;
}
