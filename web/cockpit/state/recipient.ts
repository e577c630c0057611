// Who gets the next message: the one that the human chose by hand, else whoever the bridge says.

import { computed, effect, signal } from "@preact/signals";
import type { AgentView, Route, Routes } from "../../protocol/index.ts";
import { agents, isBound, onBridge, sites } from "./live.ts";
import { ownOrigin, ownPageId, ownProject } from "./own-page.ts";
import { shareWithPopOut } from "./pop-out.ts";
import { conversationOfAgent, ownConversation } from "./project-agent.ts";
import { keptInBrowser, keptInTab } from "./storage.ts";

export const EVERYONE = "all";

interface Choice {
  /** An agent's key, `EVERYONE`, or `null` for the bridge's choice. */
  to: string | null;
  madeAt: number;
  project: string | null;
  pageId: string | undefined;
}

const choiceByOrigin = keptInBrowser<Record<string, Choice | undefined>>("recipients", {});
/** A cockpit alone in a tab moves among pages, so its choice is its own. */
const choiceOfTab = keptInTab<string | null>("recipient", null);

const ownChoice = computed(() => choiceByOrigin.value[ownOrigin.value ?? ""] ?? null);

function keep(choice: Choice): void {
  choiceByOrigin.value = { ...choiceByOrigin.value, [ownOrigin.value ?? ""]: choice };
}

export const chosenRecipient = computed((): string | null => {
  if (!isBound()) return choiceOfTab.value;
  const choice = ownChoice.value;
  // Another project that takes the origin does not inherit the choice.
  return choice && (choice.project === ownProject.value || choice.pageId === ownPageId.value) ? choice.to : null;
});

/** `null` leaves it to the bridge. */
export function chooseRecipient(to: string | null): void {
  if (isBound()) keep({ to, madeAt: Date.now(), project: ownProject.value, pageId: ownPageId.value });
  else choiceOfTab.value = to;
}

export function shareRecipient(): void {
  // Another tab of the app may have made a later choice than the one that this page shares.
  const keepIfLater = (shared: Choice | null) => {
    if (shared && shared.madeAt > (ownChoice.peek()?.madeAt ?? 0)) keep(shared);
  };
  effect(() => (ownOrigin.value ? shareWithPopOut("recipient", () => ownChoice.value, keepIfLater) : undefined));
}

const routes = signal<Routes | null>(null);

export function followRoutes(): void {
  onBridge("roster", (roster) => {
    routes.value = roster.routes;
  });
}

/** What the bridge would do with a message that names no recipient. */
export const automaticRoute = computed((): Route => {
  const { byPage, byOrigin, otherwise } = routes.value ?? {};
  const route = byPage?.[ownPageId.value ?? ""] ?? byOrigin?.[ownOrigin.value ?? ""] ?? otherwise;
  return route ?? { kind: "waits", project: null };
});

/**
 * The bridge holds an agent for every project that ever chose one, and those would crowd each other's lists. A page of no
 * known project may belong to any that serves no other app.
 */
function isHeldForOtherProject({ kind, agentKey, cwd }: AgentView): boolean {
  if (kind !== "conversation" || !ownOrigin.value) return false;
  if (ownProject.value) return agentKey !== ownConversation.value?.agentKey;
  return sites.value.some(({ project }) => project === cwd);
}

export const addressable = computed(() =>
  agents.value
    .filter((agent) => agent.registered && agent.present && !isHeldForOtherProject(agent))
    .filter(({ kind }) => kind === "interactive" || kind === "conversation")
    .sort((one, other) => one.agentKey.localeCompare(other.agentKey)),
);

/** The keys of the agents that would get a message at once. */
export const recipients = computed((): string[] => {
  const [chosen, route] = [chosenRecipient.value, automaticRoute.value];
  if (chosen) return chosen === EVERYONE ? addressable.value.map((agent) => agent.agentKey) : [chosen];
  return route.kind === "agents" ? route.keys : [];
});

/** The conversation that the next message would go to. */
export const addressedConversation = computed(() => recipients.value.map(conversationOfAgent).find(Boolean));

export const agentOf = (key: string | null): AgentView | undefined =>
  agents.value.find((agent) => agent.agentKey === key);

export const nameOf = (key: string | null): string => agentOf(key)?.name || key?.split("/")[0] || "aiti";

export const lastPart = (path: string | null | undefined): string => path?.split(/[\\/]/).findLast(Boolean) ?? "";

/** The agent's name, with its folder or session where another agent has the same name. */
export function labelOf(key: string): string {
  const [name, folder] = [nameOf(key), lastPart(agentOf(key)?.cwd)];
  const namesakes = agents.value.filter((agent) => agent.agentKey !== key && agent.name === name);
  if (!namesakes.length) return name;
  const folderTells = folder && !namesakes.some((agent) => lastPart(agent.cwd) === folder);
  return `${name} · ${folderTells ? folder : key.split("/")[1]}`;
}
