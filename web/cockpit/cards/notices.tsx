// The cards that ask nothing.

import type { ComponentChildren } from "preact";
import type { Question } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { nameOf } from "../state/recipient.ts";
import { CopyButton } from "../ui/copy.tsx";
import { IconButton } from "../ui/icon.tsx";
import { Folded } from "../ui/text.tsx";
import { Failure, useAnswering } from "./answering.tsx";
import { Asker } from "./asker.tsx";
import { Countdown } from "./countdown.tsx";
import { forgetTyped, type Typed } from "./typed.ts";

export function Notice({ question, title, fold }: { question: Question; title: string; fold: ComponentChildren }) {
  const form = useAnswering(question);
  return (
    <article class="card notice" aria-label={t("Notice from {name}", { name: nameOf(question.agentKey) })}>
      <header>
        <Asker question={question} />
        <Countdown question={question} />
        {fold}
        <IconButton icon="close" label={t("Dismiss")} onClick={() => form.answer({})} />
      </header>
      {title && <p class="prompt">{title}</p>}
      <Folded text={question.prompt}>{(shown) => <p class="plain">{shown}</p>}</Folded>
      <Failure form={form} />
    </article>
  );
}

export function UnsentText({ id, typed: { prompt, text = "" } }: { id: string; typed: Typed }) {
  return (
    <article class="card notice" aria-label={t("Unsent text")}>
      <header>
        <span class="spacer">{t("This question closed before your text was sent.")}</span>
        <CopyButton compact text={text} label={t("Copy your text")} />
        <IconButton icon="close" label={t("Dismiss")} onClick={() => forgetTyped(id)} />
      </header>
      <p class="footnote">{prompt}</p>
      <Folded text={text}>{(shown) => <p class="plain">{shown}</p>}</Folded>
    </article>
  );
}
