import { useSignal } from "@preact/signals";
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { HistoryPage, Message } from "../../protocol/index.ts";
import { openConversation } from "../conversation/earlier.tsx";
import { t } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { PAGE_SIZE } from "../state/conversation.ts";
import { ownProject } from "../state/own-page.ts";
import { conversationIdOf, projectOf } from "../state/scope.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { useSearch } from "../ui/use-search.ts";
import { entriesOf } from "./entries.ts";
import { EntryView } from "./message.tsx";

const search = (q: string, more: Record<string, string>, signal?: AbortSignal) =>
  api<HistoryPage>(`history?${new URLSearchParams({ q, limit: `${PAGE_SIZE}`, ...more })}`, undefined, signal);

function OpenConversation({ message }: { message: Message }) {
  const [project, id] = [projectOf(message), conversationIdOf(message)];
  if (!id || !project || project !== ownProject.value) return null;
  const look = message.from === "window" ? "link unread-link" : "link unread-link under-answer";
  return (
    <ActionButton class={look} act={() => openConversation(project, id)}>
      {t("Open its conversation")}
    </ActionButton>
  );
}

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const query = useSignal("");
  const found = useSearch(query.value.trim(), async (q, signal) =>
    q ? { q, ...(await search(q, {}, signal)) } : null,
  );

  useLayoutEffect(() => input.current?.focus(), []);
  const searchOlder = async () => {
    const shown = found.value;
    if (!shown) return;
    const older = await search(shown.q, { before: `${shown.messages[0]?.seq}` });
    if (found.value === shown)
      found.value = { ...shown, more: older.more, messages: [...older.messages, ...shown.messages] };
  };
  const type = (event: { currentTarget: HTMLInputElement }) => {
    query.value = event.currentTarget.value;
  };

  const label = t("Search the history");
  return (
    <>
      <search class="column search">
        <input ref={input} class="field" type="search" aria-label={label} placeholder={label} onInput={type} />
      </search>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="scroller" aria-label={t("Results, newest first")} tabIndex={0}>
        <div class="column log">
          {found.value?.messages.length === 0 && (
            <p class="muted centered" role="status">
              {t("Nothing found.")}
            </p>
          )}
          {entriesOf(found.value?.messages ?? [])
            .reverse()
            .map((entry) => (
              <Fragment key={entry[0].id}>
                <EntryView entry={entry} />
                <OpenConversation message={entry[0]} />
              </Fragment>
            ))}
          {found.value?.more && (
            <button type="button" class="button small older" onClick={() => searchOlder().catch(report)}>
              {t("Show earlier")}
            </button>
          )}
        </div>
      </section>
    </>
  );
}
