import { computed, useSignal } from "@preact/signals";
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Message } from "../../protocol/index.ts";
import { StartFailure } from "../conversation/failure.tsx";
import { Queued } from "../conversation/queued.tsx";
import { TurnView } from "../conversation/turn.tsx";
import { sortIntoTurns } from "../conversation/turn-rows.ts";
import { t } from "../i18n.ts";
import { Welcome } from "../setup/welcome.tsx";
import { report } from "../state/api.ts";
import { hasOlder, historyLoaded, loadOlder, messages, streaming } from "../state/conversation.ts";
import { questions, sites } from "../state/live.ts";
import { ownProject } from "../state/own-page.ts";
import { lastPart } from "../state/recipient.ts";
import { agentInScope, allProjects, conversationsInScope, unscoped } from "../state/scope.ts";
import { turns } from "../state/turns.ts";
import { type Entry, entriesOf, isPush } from "./entries.ts";
import { EntryView, Streaming } from "./message.tsx";
import { ToLatest } from "./to-latest.tsx";
import { isUnread, Unread } from "./unread.tsx";

function ScopeSwitch() {
  if (unscoped.value || !sites.value.some((site) => site.project)) return null;
  const toggle = () => {
    allProjects.value = !allProjects.value;
  };
  const back = ownProject.value
    ? t("Show only {folder}", { folder: lastPart(ownProject.value) })
    : t("Hide the projects' messages");
  return (
    <button type="button" class="link scope-switch" onClick={toggle}>
      {allProjects.value ? back : t("Show all projects")}
    </button>
  );
}

/** Only the last message has its choices open at once. */
function EarlierUnread({ copies }: { copies: Entry }) {
  const open = useSignal(false);
  if (!copies.some(isUnread)) return null;
  const unfold = () => {
    open.value = true;
  };
  if (open.value) return <Unread copies={copies} />;
  return (
    <button type="button" class="link unread-link" onClick={unfold}>
      {t("Not read yet…")}
    </button>
  );
}

const drafts = () =>
  Object.entries(streaming.value).filter(([, { agentKey }]) => agentInScope(agentKey, messages.value));

function Drafts() {
  return (
    <>
      {drafts().map(([group, draft]) => (
        <Streaming key={group} {...draft} />
      ))}
    </>
  );
}

const failedStarts = computed(() => conversationsInScope.value.filter(({ state }) => state.kind === "failed"));

const Empty = () => (
  <div class="scroller">
    <ScopeSwitch />
    {historyLoaded.value && !questions.value.length && <Welcome />}
  </div>
);

export function Conversation() {
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, replies } = sortIntoTurns(messages.value, turns.value);
  const entries = entriesOf(rows);
  const latestWithTurn = rows.findLast(({ id }) => turns.value.has(id));
  const turnOf = (message: Message) => {
    const live = turns.value.get(message.id);
    const latest = message === latestWithTurn;
    return live && <TurnView key={message.id} live={live} latest={latest} replies={replies.get(message.id)} />;
  };
  const lastPush = entries.findLast(([message]) => isPush(message));
  const newestSeen = useRef(0);
  // The scroller is a reversed column: 0 is its end, and it stays there as the log grows. Only a new message of the
  // human's brings the reader back there, and not one that Show earlier has fetched.
  useLayoutEffect(() => {
    if (lastPush && lastPush[0].seq > newestSeen.current) scroller.current?.scrollTo(0, 0);
    newestSeen.current = messages.peek().at(-1)?.seq ?? 0;
  });
  if (!entries.length && !drafts().length && !failedStarts.value.length) return <Empty />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="scroller from-end" ref={scroller} role="log" aria-label={t("Conversation")} tabIndex={0}>
      <ToLatest scroller={scroller} />
      <div class="column log">
        <ScopeSwitch />
        {hasOlder.value && (
          <button type="button" class="button small older" onClick={() => loadOlder().catch(report)}>
            {t("Show earlier")}
          </button>
        )}
        {entries.map((entry) => (
          <Fragment key={entry[0].id}>
            <EntryView entry={entry} />
            {isPush(entry[0]) && entry !== lastPush && <EarlierUnread copies={entry} />}
            {isPush(entry[0]) && <Queued copies={entry} />}
            {entry.map(turnOf)}
          </Fragment>
        ))}
        <Drafts />
        {lastPush && <Unread copies={lastPush} />}
        {failedStarts.value.map((conversation) => (
          <StartFailure key={conversation.project} conversation={conversation} />
        ))}
      </div>
    </div>
  );
}
