import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n.ts";
import { Welcome } from "../setup/welcome.tsx";
import { report } from "../state/api.ts";
import { hasOlder, historyLoaded, loadOlder, messages, streaming } from "../state/conversation.ts";
import { connectInfo, questions } from "../state/live.ts";
import { agentOf, nameOf } from "../state/recipient.ts";
import { showView } from "../state/view.ts";
import { CopyButton } from "../ui/copy.tsx";
import { type Entry, entriesOf, isPush } from "./entries.ts";
import { EntryView, Streaming } from "./message.tsx";

/** Says why the last message has not been read, and what gets it read. */
function Unheard({ copies }: { copies: Entry }) {
  const unheard = copies.filter((copy) => copy.status === "pending" && !agentOf(copy.agentKey)?.listening);
  const [first] = unheard;
  if (!first) return null;
  const names = unheard.map((copy) => nameOf(copy.agentKey)).join(", ");
  const waits =
    unheard.length === 1
      ? t("{names} is not listening. This waits in its inbox until you prompt it, or paste it there yourself.", {
          names,
        })
      : t("{names} are not listening. This waits in their inboxes until you prompt them, or paste it yourself.", {
          names,
        });
  return (
    <div class="unheard" role="status">
      <p>{first.agentKey ? waits : t("Saved. It waits for the first agent that connects.")}</p>
      <div class="row">
        <CopyButton text={first.text} label={t("Copy")} />
        {first.agentKey ? (
          <CopyButton text={connectInfo.value?.listenPrompt ?? ""} label={t("Copy inbox prompt")} />
        ) : (
          <button type="button" class="button small" onClick={() => showView("settings")}>
            {t("Connect an agent")}
          </button>
        )}
      </div>
    </div>
  );
}

function Drafts() {
  return (
    <>
      {Object.entries(streaming.value).map(([group, draft]) => (
        <Streaming key={group} {...draft} />
      ))}
    </>
  );
}

const Empty = () => <div class="scroller">{historyLoaded.value && !questions.value.length && <Welcome />}</div>;

export function Conversation() {
  const scroller = useRef<HTMLDivElement>(null);
  const entries = entriesOf(messages.value);
  const lastPush = entries.findLast(([message]) => isPush(message));
  const lastPushId = lastPush?.[0].id;
  // The scroller is a reversed column: 0 is its end, and it stays there as the log grows.
  useLayoutEffect(() => {
    if (lastPushId) scroller.current?.scrollTo(0, 0);
  }, [lastPushId]);
  if (!entries.length && !Object.keys(streaming.value).length) return <Empty />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="scroller from-end" ref={scroller} role="log" aria-label={t("Conversation")} tabIndex={0}>
      <div class="column log">
        {hasOlder.value && (
          <button type="button" class="button small older" onClick={() => loadOlder().catch(report)}>
            {t("Show earlier")}
          </button>
        )}
        {entries.map((entry) => (
          <EntryView key={entry[0].id} entry={entry} />
        ))}
        <Drafts />
        {lastPush && <Unheard copies={lastPush} />}
      </div>
    </div>
  );
}
