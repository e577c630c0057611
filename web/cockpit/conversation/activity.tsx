// Above the composer: what each busy agent is doing, and Stop.

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ConversationView } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { report } from "../state/api.ts";
import { field } from "../state/draft.ts";
import { clockSkew, connection, questions } from "../state/live.ts";
import { ownProject } from "../state/own-page.ts";
import { isBusy, order } from "../state/project-agent.ts";
import { lastPart } from "../state/recipient.ts";
import { conversationsInScope } from "../state/scope.ts";
import { runningTurnOf } from "../state/turns.ts";
import { Icon } from "../ui/icon.tsx";

/** A model often thinks for less than this without a word. */
const SILENCE_MS = 15_000;

export function clockTime(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}

/** The bridge's time, rendered anew each second. */
function useBridgeTime(): number {
  const ticks = useSignal(0);
  useEffect(() => {
    const timer = setInterval(() => ticks.value++, 1000);
    return () => clearInterval(timer);
  }, [ticks]);
  void ticks.value;
  return Date.now() + clockSkew.value;
}

interface Status {
  words: string;
  ms?: number;
  silent?: boolean;
}

function statusOf({ state, agent, agentKey, conversationId }: ConversationView, now: number): Status {
  const name = agent?.title ?? "";
  if (state.kind === "installing") return { words: t("Installing the adapter for {name}…", { name }) };
  if (state.kind === "starting") return { words: t("Starting {name}…", { name }) };
  if (state.kind === "stopping") return { words: t("Stopping {name}…", { name }) };
  if (state.kind === "waiting_for_tree") return { words: t("Waiting for a task that edits these files…") };
  if (questions.value.some((question) => question.agentKey === agentKey))
    return { words: t("{name} waits for your answer", { name }) };
  const turn = runningTurnOf(conversationId);
  if (turn && now - turn.updatedAt >= SILENCE_MS)
    return { words: t("{name} has been silent for", { name }), ms: now - turn.updatedAt, silent: true };
  return { words: t("{name} is working…", { name }), ms: turn && now - turn.startedAt };
}

function Busy({ conversation }: { conversation: ConversationView }) {
  const { project, state } = conversation;
  const { words, ms, silent } = statusOf(conversation, useBridgeTime());
  const stop = () => {
    order("stop", project, {}).catch(report);
    field.current?.focus();
  };
  return (
    <div class={silent ? "column busy silent" : "column busy"}>
      <Icon name="spinner" />
      {project !== ownProject.value && <span class="project">{lastPart(project)}</span>}
      <span role="status">{words}</span>
      {ms !== undefined && <span role="timer">{clockTime(ms)}</span>}
      <span class="spacer" />
      <button type="button" class="button small" disabled={state.kind === "stopping"} onClick={stop}>
        <Icon name="stop" />
        {t("Stop")}
      </button>
    </div>
  );
}

export function Activity() {
  if (connection.value !== "open") return null;
  return (
    <>
      {conversationsInScope.value.filter(isBusy).map((conversation) => (
        <Busy key={conversation.project} conversation={conversation} />
      ))}
    </>
  );
}
