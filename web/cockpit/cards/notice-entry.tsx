// A notice in the history.

import type { Message } from "../../protocol/index.ts";
import { t, timeOf } from "../i18n.ts";
import { questions } from "../state/live.ts";
import { nameOf } from "../state/recipient.ts";
import { view } from "../state/view.ts";
import { Folded } from "../ui/text.tsx";

/** The conversation leaves it out while its card is open just beneath. */
export function NoticeEntry({ message }: { message: Message }) {
  if (view.value === "chat" && questions.value.some(({ id }) => id === message.ref)) return null;
  return (
    <article class="answer">
      <header class="meta">
        <b>{nameOf(message.agentKey)}</b>
        <span>{t("notice")}</span>
        <time dateTime={message.at}>{timeOf(message.at)}</time>
      </header>
      <Folded text={message.text}>{(shown) => <p class="plain">{shown}</p>}</Folded>
    </article>
  );
}
