// The open questions: one unfolded, the others a line each.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Question } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { field } from "../state/draft.ts";
import { boot } from "../state/launcher.ts";
import { pageId, pages, questions } from "../state/live.ts";
import { agentOf, lastPart, nameOf } from "../state/recipient.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Folded, Sentence } from "../ui/text.tsx";
import { type BodyProps, useAnswering } from "./answering.tsx";
import { Countdown } from "./countdown.tsx";
import { Gesture, Grant, Screenshot } from "./permissions.tsx";
import { Choose, Confirm, Input, PickRequest, Presence } from "./questions.tsx";
import { promptOf } from "./wording.ts";

const CARD_GAP = 6;

function Body(props: Omit<BodyProps<never>, "card">) {
  const { card } = props.question;
  switch (card.kind) {
    case "confirm":
      return <Confirm {...props} card={card} />;
    case "choose":
      return <Choose {...props} card={card} />;
    case "input":
      return <Input {...props} card={card} />;
    case "presence":
      return <Presence {...props} card={card} />;
    case "pick":
      return <PickRequest {...props} card={card} />;
    case "grant":
      return <Grant {...props} card={card} />;
    case "gesture":
      return <Gesture {...props} card={card} />;
    case "screenshot":
      return <Screenshot {...props} card={card} />;
    case "notice":
      return null;
  }
}

function Asker({ question }: { question: Question }) {
  const elsewhere = question.pageId !== pageId.value && pages.value.find((page) => page.pageId === question.pageId);
  const where = [lastPart(agentOf(question.agentKey)?.cwd), elsewhere && (elsewhere.title || elsewhere.origin)];
  return (
    <span class="asker">
      <b>{nameOf(question.agentKey)}</b> <span class="muted">{where.filter(Boolean).join(" · ")}</span>
    </span>
  );
}

function Notice({ question, title }: { question: Question; title: string }) {
  const form = useAnswering(question);
  return (
    <article class="card notice" aria-label={t("Notice from {name}", { name: nameOf(question.agentKey) })}>
      <header>
        <Asker question={question} />
        <Countdown question={question} />
        <IconButton icon="close" label={t("Dismiss")} onClick={() => form.answer({})} />
      </header>
      {title && <p class="prompt">{title}</p>}
      <Folded text={question.prompt}>{(shown) => <p class="plain">{shown}</p>}</Folded>
    </article>
  );
}

/** The second click of a double click would land on the next card. */
function ignoreRepeat(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest("button")) event.stopPropagation();
}

function QuestionCard({ question, active, unfold }: { question: Question; active: boolean; unfold(): void }) {
  const form = useAnswering(question);
  const card = useRef<HTMLElement>(null);
  const { kind } = question.card;
  useLayoutEffect(() => {
    const element = card.current;
    // The keyboard carries on in the composer when the card that had the focus closes.
    return () => {
      if (element?.contains(document.activeElement) && document.hasFocus()) field.current?.focus();
    };
  }, []);
  useLayoutEffect(() => {
    // The card before may have been read to its end. `scrollIntoView` could scroll the app's page as well.
    if (active) card.current?.offsetParent?.scrollTo(0, card.current.offsetTop - CARD_GAP);
  }, [active]);
  const failure = form.failure.value;
  useLayoutEffect(() => {
    const list = card.current?.offsetParent;
    if (failure && list && card.current)
      list.scrollTo(0, card.current.offsetTop + card.current.offsetHeight - list.clientHeight);
  }, [failure]);
  const open = () => {
    unfold();
    card.current?.focus({ preventScroll: true });
  };
  return (
    <article
      ref={card}
      class={`card ${kind} ${active ? "active" : "queued"}`}
      aria-label={t("Question from {name}", { name: nameOf(question.agentKey) })}
      tabIndex={-1}
      onClickCapture={ignoreRepeat}
    >
      {active ? (
        <>
          <header>
            {kind === "grant" && <Icon name="shield" />}
            <Asker question={question} />
            {question.awaited && <span class="waiting">{t("waiting")}</span>}
            <Countdown question={question} />
          </header>
          <Folded text={promptOf(question)}>{(shown) => <p class="prompt plain">{shown}</p>}</Folded>
        </>
      ) : (
        <button type="button" class="queued-line" onClick={open}>
          <Asker question={question} />
          <span class="queued-prompt">{promptOf(question).slice(0, 200)}</span>
          <Icon name="chevron" />
        </button>
      )}
      {/* Hidden and not removed, so that what the human typed stays. */}
      <div class="card-body" hidden={!active}>
        <Body question={question} form={form} active={active} />
        {failure && (
          <p class="danger" role="alert">
            <Sentence text={failure} />
          </p>
        )}
        {!question.awaited && question.agentKey && (
          <p class="footnote">{t("Nobody is waiting right now. Your answer goes to the agent's inbox.")}</p>
        )}
      </div>
    </article>
  );
}

/** Any site can ask to connect, so such a card never gets ahead of an agent's question. */
const isStranger = (question: Question) => !question.agentKey && question.origin !== boot.value?.origin;

export function Cards() {
  const chosen = useSignal<string | null>(null);
  const open = questions.value.filter(({ card }) => card.kind !== "notice");
  const active =
    open.find(({ id }) => id === chosen.value) ?? open.find((question) => !isStranger(question)) ?? open[0];
  const unfold = (id: string) => () => {
    chosen.value = id;
  };
  return (
    <section class="cards" aria-label={t("Questions")} aria-live="polite">
      <div class="column">
        {open.map((question) => (
          <QuestionCard
            key={question.id}
            question={question}
            active={question === active}
            unfold={unfold(question.id)}
          />
        ))}
        {questions.value.map(
          (question) =>
            question.card.kind === "notice" && (
              <Notice key={question.id} question={question} title={question.card.title} />
            ),
        )}
      </div>
    </section>
  );
}
