// The open questions: one unfolded and the others a line each, or all of them folded into one line.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Question } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { field } from "../state/draft.ts";
import { boot } from "../state/launcher.ts";
import { questions } from "../state/live.ts";
import { nameOf } from "../state/recipient.ts";
import { keptInTab } from "../state/storage.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Folded } from "../ui/text.tsx";
import { AgentCall } from "./agent-call.tsx";
import { type BodyProps, Failure, useAnswering } from "./answering.tsx";
import { Asker } from "./asker.tsx";
import { Countdown } from "./countdown.tsx";
import { useDoubleClickGuard, useJustShifted } from "./misclicks.ts";
import { Notice, UnsentText } from "./notices.tsx";
import { Gesture, Grant, Screenshot } from "./permissions.tsx";
import { Choose, Confirm, Input, PickRequest, Presence } from "./questions.tsx";
import { forgetClosedQuestions, unsent } from "./typed.ts";
import { lineOf, promptOf } from "./wording.ts";

const CARD_GAP = 6;

function Body(props: Omit<BodyProps<Question["card"]["kind"]>, "card">) {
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
    case "permission":
      return <AgentCall {...props} card={card} />;
    case "notice":
      return null;
  }
}

interface CardProps {
  question: Question;
  active: boolean;
  unfold(): void;
  /** The button that folds all cards. */
  fold: ComponentChildren;
}

function QuestionCard({ question, active, unfold, fold }: CardProps) {
  const form = useAnswering(question);
  const card = useRef<HTMLElement>(null);
  const { kind } = question.card;
  const isGrant = kind === "grant" || kind === "permission";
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
      class={`card ${isGrant ? "grant" : kind} ${active ? "active" : "queued"}`}
      aria-label={t("Question from {name}", { name: nameOf(question.agentKey) })}
      tabIndex={-1}
    >
      {active ? (
        <>
          <header>
            {isGrant && <Icon name="shield" />}
            <Asker question={question} />
            {question.awaited && <span class="waiting">{t("waiting")}</span>}
            <Countdown question={question} />
            {fold}
          </header>
          <Folded text={promptOf(question)}>{(shown) => <p class="prompt plain">{shown}</p>}</Folded>
        </>
      ) : (
        <button type="button" class="queued-line" onClick={open}>
          <Asker question={question} />
          <span class="queued-prompt">{lineOf(question)}</span>
          <Icon name="chevron" />
        </button>
      )}
      {/* Hidden and not removed, so that a screenshot's preview stays. */}
      <div class="card-body" hidden={!active}>
        <Body question={question} form={form} active={active} />
        <Failure form={form} />
        {!question.awaited && question.agentKey && (
          <p class="footnote">{t("Nobody is waiting right now. Your answer goes to the agent's inbox.")}</p>
        )}
      </div>
    </article>
  );
}

/** Any site can ask to connect, so such a card never gets ahead of an agent's question. */
const isStranger = (question: Question) => !question.agentKey && question.origin !== boot.value?.origin;

/** The cards that were open when the human folded them. Any other unfolds them all. */
const foldedIds = keptInTab<string[]>("folded", []);

function FoldedCards({ first, count, unfold }: { first: Question; count: number; unfold(): void }) {
  const label = t("Unfold the cards ({count})", { count });
  return (
    <div class="card queued active">
      <button type="button" class="queued-line" aria-expanded={false} aria-label={label} title={label} onClick={unfold}>
        <Asker question={first} />
        <span class="queued-prompt">{lineOf(first)}</span>
        <span class="waiting">{count}</span>
        <Icon name="chevron" />
      </button>
    </div>
  );
}

export function Cards() {
  const section = useRef<HTMLElement>(null);
  const chosen = useSignal<string | null>(null);
  const all = questions.value;
  const open = all.filter(({ card }) => card.kind !== "notice");
  const active =
    open.find(({ id }) => id === chosen.value) ?? open.find((question) => !isStranger(question)) ?? open[0];
  const first = active ?? all[0];
  const folded = !!first && all.every(({ id }) => foldedIds.value.includes(id));
  const shifted = useJustShifted([...all.map(({ id }) => id), ...unsent.value.map(([id]) => `unsent ${id}`)].join());
  useDoubleClickGuard();
  useEffect(forgetClosedQuestions, []);

  const choose = (id: string) => () => {
    chosen.value = id;
  };
  const toggleFold = () => {
    foldedIds.value = folded ? [] : all.map(({ id }) => id);
    // The button that had the focus gives way to its opposite.
    const opposite = () => section.current?.querySelector<HTMLElement>(`[aria-expanded="${folded}"]`);
    requestAnimationFrame(() => opposite()?.focus({ preventScroll: true }));
  };
  const fold = <IconButton icon="chevron" label={t("Fold the cards")} aria-expanded onClick={toggleFold} />;
  return (
    <section ref={section} class="cards" aria-label={t("Questions")} aria-live="polite" aria-disabled={shifted}>
      <div class="column">{folded && <FoldedCards first={first} count={all.length} unfold={toggleFold} />}</div>
      <div class="column" hidden={folded}>
        {open.map((question) => (
          <QuestionCard
            key={question.id}
            question={question}
            active={question === active && !folded}
            unfold={choose(question.id)}
            fold={fold}
          />
        ))}
        {all.map(
          (question) =>
            question.card.kind === "notice" && (
              <Notice
                key={question.id}
                question={question}
                title={question.card.title}
                fold={question === first && fold}
              />
            ),
        )}
      </div>
      <div class="column">
        {unsent.value.map(([id, typed]) => (
          <UnsentText key={id} id={id} typed={typed} />
        ))}
      </div>
    </section>
  );
}
