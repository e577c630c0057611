// A project's conversations, to search and reopen.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ConversationList, ConversationSummary } from "../../protocol/index.ts";
import { t, timeOf } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { field } from "../state/draft.ts";
import { conversationOf, isBusy, order } from "../state/project-agent.ts";
import { allProjects } from "../state/scope.ts";
import { showView } from "../state/view.ts";
import { useSearch } from "../ui/use-search.ts";

/** Without an id it begins a new one. */
export async function openConversation(project: string, id?: string): Promise<void> {
  const current = conversationOf(project);
  if (!id || id !== current?.conversationId) {
    if (current && isBusy(current))
      throw new Error(t("The agent is at work. Stop it first, or wait until it is done."));
    await (id ? order("open", project, { id }) : order("new", project, {}));
  }
  allProjects.value = false;
  showView("chat");
  field.current?.focus();
}

function Row({ project, summary }: { project: string; summary: ConversationSummary }) {
  const { id, title, agentTitle, lastAt, messages, current } = summary;
  const count = messages === 1 ? t("1 message") : t("{count} messages", { count: messages });
  return (
    <li>
      <button type="button" aria-current={current} onClick={() => openConversation(project, id).catch(report)}>
        <b>{title}</b>
        <span class="muted">{[timeOf(lastAt), agentTitle, count].filter(Boolean).join(" · ")}</span>
      </button>
    </li>
  );
}

export function EarlierConversations({ project }: { project: string }) {
  const input = useRef<HTMLInputElement>(null);
  const query = useSignal("");
  const found = useSearch(query.value.trim(), (q, signal) =>
    api<ConversationList>(`conversations/list?${new URLSearchParams({ project, q })}`, undefined, signal),
  ).value?.conversations;
  useLayoutEffect(() => input.current?.focus(), []);
  const type = (event: { currentTarget: HTMLInputElement }) => {
    query.value = event.currentTarget.value;
  };
  const label = t("Search this project's conversations");
  return (
    <>
      <search class="column search">
        <input ref={input} class="field" type="search" aria-label={label} placeholder={label} onInput={type} />
      </search>
      <div class="scroller">
        <ul class="column earlier" aria-label={t("Earlier conversations")}>
          {found?.map((summary) => (
            <Row key={summary.id} project={project} summary={summary} />
          ))}
        </ul>
        {found?.length === 0 && (
          <p class="muted centered" role="status">
            {t("Nothing found.")}
          </p>
        )}
      </div>
    </>
  );
}
