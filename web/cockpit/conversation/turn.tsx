// One turn, under the message that began it.

import type { ComponentChildren } from "preact";
import type { ContextUsage, Message, OneMessage, Turn } from "../../protocol/index.ts";
import { TurnChanges } from "../changes/turn-changes.tsx";
import { AnswerTools, EntryView } from "../chat/message.tsx";
import { language, t, timeOf } from "../i18n.ts";
import { api } from "../state/api.ts";
import { showSent } from "../state/conversation.ts";
import { conversationOf } from "../state/project-agent.ts";
import type { LiveTurn } from "../state/turns.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Icon } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";
import { clockTime } from "./activity.tsx";
import { Failure } from "./failure.tsx";
import { TurnItems } from "./turn-items.tsx";

function Note({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <div class="turn-note">
      <Icon name="alert" />
      <p>
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

function Outcome({ turn, silent }: { turn: Turn; silent: boolean }) {
  const { outcome, agentTitle: name } = turn;
  const sendAgain = async () => showSent([(await api<OneMessage>("conversations/again", { turnId: turn.id })).message]);
  const again = <ActionButton act={sendAgain}>{t("Send again")}</ActionButton>;
  switch (outcome.kind) {
    case "running":
      return null;
    case "done":
      return silent ? <Note text={t("{name} ended its turn without a word.", { name })}>{again}</Note> : null;
    case "stopped":
      return <Note text={t("Stopped.")}>{again}</Note>;
    case "cut_off":
      return <Note text={t("Cut off: the bridge ended during this turn. It was not run again.")}>{again}</Note>;
    case "refused":
      return <Note text={t("{name} refused to go on.", { name })} />;
    case "limit_reached":
      return <Note text={t("{name} reached its limit for one turn. Tell it to continue.", { name })} />;
    case "failed":
      return (
        <Failure name={name} failure={outcome.failure}>
          {again}
        </Failure>
      );
  }
}

function usageInWords({ used, size, cost }: ContextUsage): string {
  const short = (count: number) => count.toLocaleString(language.value, { notation: "compact" });
  const tokens = size
    ? t("{used} of {size} tokens", { used: short(used), size: short(size) })
    : t("{used} tokens", { used: short(used) });
  return cost ? `${tokens} · ${cost.amount.toFixed(2)} ${cost.currency}` : tokens;
}

const wordsOf = ({ items }: LiveTurn) =>
  [...items.value.values()].flatMap(({ value }) => (value.kind === "text" ? [value.text] : [])).join("\n\n");

interface Props {
  live: LiveTurn;
  latest: boolean;
  /** What the human answered during the turn. */
  replies: Message[] | undefined;
}

function Replies({ replies }: { replies: Message[] }) {
  const summary = [<Icon key="icon" name="chevron" />, t("Your answers: {count}", { count: replies.length })];
  return (
    <Disclosure look="step replies" summary={summary}>
      {() => replies.map((reply) => <EntryView key={reply.id} entry={[reply]} />)}
    </Disclosure>
  );
}

export function TurnView({ live, latest, replies }: Props) {
  const turn = live.turn.value;
  const { agentTitle: name, startedAt, endedAt, usage, imagesLeftOut } = turn;
  const running = turn.outcome.kind === "running";
  const conversation = conversationOf(turn.project);
  const toolsMissing = turn.toolsMissing || (running && conversation?.tools === "missing");
  const isTreeHeld = conversation?.state.kind === "working" || conversation?.state.kind === "stopping";
  const words = running ? "" : wordsOf(live);
  return (
    <article class="answer turn" aria-busy={running}>
      <header class="meta">
        <b>{name}</b>
        <time dateTime={new Date(startedAt).toISOString()}>{timeOf(startedAt)}</time>
        {words && <AnswerTools text={words} />}
      </header>
      {turn.afresh && (
        <Note text={t("{name} starts afresh: it knows nothing of the messages before this one.", { name })} />
      )}
      {toolsMissing && (
        <Note
          text={t(
            "aiti's tools did not connect, so {name} has your message but cannot see the page. Run `aiti setup`, or choose another agent.",
            { name },
          )}
        />
      )}
      {imagesLeftOut > 0 && <Note text={t("{name} takes no images, and got only your text.", { name })} />}
      <TurnItems items={live.items} running={running} />
      {turn.truncated && <Note text={t("This turn is too long to keep whole. Some of it is left out.")} />}
      {replies && <Replies replies={replies} />}
      <Outcome turn={turn} silent={!running && !live.items.value.size} />
      {!running && turn.hasChanges && <TurnChanges turnId={turn.id} latest={latest} isTreeHeld={isTreeHeld} />}
      {usage && (
        <footer class="meta">
          {[endedAt && clockTime(endedAt - startedAt), usageInWords(usage)].filter(Boolean).join(" · ")}
        </footer>
      )}
    </article>
  );
}
