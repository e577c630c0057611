import type { Message, Reply } from "../../protocol/index.ts";
import { NoticeEntry } from "../cards/notice-entry.tsx";
import { replyInWords } from "../cards/wording.ts";
import { t, timeOf } from "../i18n.ts";
import { SentImages } from "../images/index.ts";
import { attach, insert, TAG } from "../state/draft.ts";
import { conversationOfAgent } from "../state/project-agent.ts";
import { labelOf, lastPart, nameOf } from "../state/recipient.ts";
import { isOwnProject, projectOf } from "../state/scope.ts";
import { showView } from "../state/view.ts";
import { CopyButton } from "../ui/copy.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Folded, Markdown } from "../ui/text.tsx";
import { type Entry, isPush } from "./entries.ts";

const STATES = {
  pending: ["clock", "pending"],
  delivered: ["check", "delivered"],
  consumed: ["consumed", "consumed"],
  cancelled: ["close", "cancelled"],
} as const;

function Progress({ message }: { message: Message }) {
  const { status, agentKey } = message;
  // Its turn, or its place in the queue, shows under it and says more.
  if (conversationOfAgent(agentKey) && status !== "cancelled") return null;
  const [icon, label] = STATES[status === "ok" || status === "error" ? "consumed" : status];
  return (
    <span class={`progress ${status}`} title={agentKey ?? undefined}>
      {agentKey && <span>{labelOf(agentKey)}</span>}
      <Icon name={icon} />
      <span>{t(label)}</span>
    </span>
  );
}

const Time = ({ at }: { at: string }) => <time dateTime={at}>{timeOf(at)}</time>;

/** Names the project of a row that shows outside it: in a search, or among all projects. */
function OtherProject({ message }: { message: Message }) {
  const folder = projectOf(message);
  if (!folder || isOwnProject(folder)) return null;
  return (
    <span class="project" title={folder}>
      {lastPart(folder)}
    </span>
  );
}

const withTags = (text: string) =>
  text.split(TAG).map((part, index) => (index % 2 ? <span class="tag">{part}</span> : part));

function Pushed({ copies }: { copies: Entry }) {
  const [{ typed, text, at }] = copies;
  // The line that names the page is not worth opening, and a context is.
  const expanded = typed !== null && (!text.startsWith(typed) || text.slice(typed.length).trim().includes("\n"));
  return (
    <article class="said">
      <div class={copies.every(({ status }) => status === "cancelled") ? "bubble withdrawn" : "bubble"}>
        <Folded text={typed ?? text}>{(shown) => <p class="plain">{withTags(shown)}</p>}</Folded>
        <SentImages message={copies[0]} />
        {expanded && (
          <Disclosure look="expansion" summary={[<Icon key="icon" name="chevron" />, t("What the agent reads")]}>
            {() => <pre>{text}</pre>}
          </Disclosure>
        )}
      </div>
      <footer class="meta">
        <OtherProject message={copies[0]} />
        <Time at={at} />
        {copies.map((copy) => (
          <Progress key={copy.id} message={copy} />
        ))}
      </footer>
    </article>
  );
}

function Replied({ message }: { message: Message }) {
  return (
    <article class="said">
      <div class="bubble reply">
        {message.detail && <p class="asked">{message.detail.slice(0, 300)}</p>}
        <Folded text={message.payload ? replyInWords(message.payload as Reply) : message.text}>
          {(shown) => <p class="plain">{shown}</p>}
        </Folded>
      </div>
      <footer class="meta">
        <Time at={message.at} />
        <Progress message={message} />
      </footer>
    </article>
  );
}

export function AnswerTools({ text }: { text: string }) {
  const quote = () => {
    showView("chat");
    insert(attach({ answer: text }));
  };
  return (
    <span class="answer-tools">
      <IconButton icon="quote" label={t("Quote this answer")} onClick={quote} />
      <CopyButton compact text={text} label={t("Copy this answer")} />
    </span>
  );
}

function Answered({ message }: { message: Message }) {
  const failed = message.status === "error";
  return (
    <article class={failed ? "answer failed" : "answer"}>
      <header class="meta">
        <b>{nameOf(message.agentKey)}</b>
        <OtherProject message={message} />
        {failed && <span class="danger">{t("failed")}</span>}
        <Time at={message.at} />
        <AnswerTools text={message.text} />
      </header>
      <Markdown text={message.text} />
    </article>
  );
}

export function Streaming({ agentKey, text }: { agentKey: string; text: string }) {
  return (
    <article class="answer" aria-busy="true">
      <header class="meta">
        <b>{nameOf(agentKey)}</b>
        <span>{t("writing…")}</span>
      </header>
      <Markdown text={text} />
    </article>
  );
}

function Activity({ calls }: { calls: Entry }) {
  const failures = calls.filter((call) => call.status === "error").length;
  const summary = (
    <>
      <Icon name="chevron" />
      <span>{calls.length === 1 ? t("1 tool call") : t("{count} tool calls", { count: calls.length })}</span>
      {failures > 0 && <span class="danger">{t("{count} failed", { count: failures })}</span>}
      <span class="last-call">
        {nameOf(calls[0].agentKey)} · {calls.at(-1)?.text}
      </span>
    </>
  );
  const row = (call: Message) => (
    <Disclosure
      key={call.id}
      look={`call ${call.status}`}
      summary={[<Icon key="icon" name={call.status === "error" ? "close" : "check"} />, call.text]}
    >
      {() => <pre>{call.detail}</pre>}
    </Disclosure>
  );
  return (
    <Disclosure look="activity" summary={summary}>
      {() => <div class="calls">{calls.map(row)}</div>}
    </Disclosure>
  );
}

export function EntryView({ entry }: { entry: Entry }) {
  const [message] = entry;
  if (message.kind === "agent_tool") return <Activity calls={entry} />;
  if (message.kind === "user_answer") return <Replied message={message} />;
  if (message.kind === "agent_notice") return <NoticeEntry message={message} />;
  if (isPush(message)) return <Pushed copies={entry} />;
  if (message.from === "agent") return <Answered message={message} />;
  return (
    <p class="event">
      <Icon name="alert" />
      <span>{message.text}</span>
    </p>
  );
}
