import { useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { HistoryPage } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { PAGE_SIZE } from "../state/conversation.ts";
import { entriesOf } from "./entries.ts";
import { EntryView } from "./message.tsx";

const TYPING_PAUSE_MS = 200;

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const query = useSignal("");
  const found = useSignal<(HistoryPage & { q: string }) | null>(null);
  const search = (q: string, more: Record<string, string>, signal?: AbortSignal) =>
    api<HistoryPage>(`history?${new URLSearchParams({ q, limit: `${PAGE_SIZE}`, ...more })}`, undefined, signal);

  useLayoutEffect(() => input.current?.focus(), []);
  useSignalEffect(() => {
    const q = query.value.trim();
    if (!q) {
      found.value = null;
      return;
    }
    const superseded = new AbortController();
    const run = async () => {
      found.value = { q, ...(await search(q, {}, superseded.signal)) };
    };
    const timer = setTimeout(() => run().catch(report), TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  });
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
              <EntryView key={entry[0].id} entry={entry} />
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
