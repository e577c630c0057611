// What the bodies of all cards share.

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Card, CardAnswer, Question } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { api, explain } from "../state/api.ts";
import { onEnter } from "../ui/keys.ts";
import { Sentence } from "../ui/text.tsx";
import { keepTyped, typedInto } from "./typed.ts";

/** A value that a field shows and changes. */
export type Bound<Value> = { value: Value };

type AnswerTo<Kind extends Card["kind"]> = Extract<CardAnswer, { kind: Kind }>["value"];

export function useAnswering(question: Question) {
  const { id, card } = question;
  const busy = useSignal(false);
  const replying = useSignal(false);
  const failure = useSignal<string | null>(null);
  const note: Bound<string> = {
    get value() {
      return typedInto(question)?.text ?? (card.kind === "input" ? card.defaultValue : "");
    },
    set value(text) {
      keepTyped(question, { text });
    },
  };
  const attempt = async (work: () => Promise<unknown>) => {
    failure.value = null;
    await work().catch((error) => {
      failure.value = explain(error);
    });
  };
  const run = async (work: () => Promise<unknown>) => {
    if (busy.value) return;
    busy.value = true;
    await attempt(work);
    busy.value = false;
  };
  const reply = (reply: object) => async () => {
    // A second reply would be refused, and its text would then pass for unsent.
    if (replying.value) return;
    replying.value = true;
    const typed = typedInto(question);
    if (typed) keepTyped(question, { sending: true });
    try {
      await api("questions/reply", { id, reply });
    } catch (error) {
      replying.value = false;
      if (typed) keepTyped(question, { ...typed, ...typedInto(question), sending: false });
      throw error;
    }
  };
  return {
    busy,
    failure,
    /** The human's comment, answer or reason. */
    note,
    run,
    answer: (value: CardAnswer["value"]) => run(reply({ status: "answered", value })),
    /** Also works while the card waits for the page or the browser. */
    reject: (reason = note.value) => attempt(reply({ status: "rejected", reason: reason.trim() })),
    perform: () => run(() => api("questions/perform", { id })),
  };
}

export interface BodyProps<Kind extends Card["kind"]> {
  question: Question;
  card: Extract<Card, { kind: Kind }>;
  form: Omit<ReturnType<typeof useAnswering>, "answer"> & { answer(value: AnswerTo<Kind>): Promise<void> };
  /** False while the card waits in the queue. */
  active: boolean;
}

export function TextField({ label, text, submit }: { label: string; text: Bound<string>; submit?: () => void }) {
  const type = (event: { currentTarget: HTMLTextAreaElement }) => {
    text.value = event.currentTarget.value;
  };
  return (
    <textarea
      class="field"
      rows={1}
      aria-label={label}
      aria-disabled={false}
      placeholder={label}
      value={text.value}
      onInput={type}
      onKeyDown={submit && onEnter(submit)}
    />
  );
}

export function Action({
  look = "",
  disabled,
  onClick,
  children,
}: {
  look?: string;
  disabled?: boolean;
  onClick(): void;
  children: ComponentChildren;
}) {
  return (
    <button type="button" class={`button ${look}`} disabled={disabled} onClick={() => onClick()}>
      {children}
    </button>
  );
}

export function Reject({ question, form }: Pick<BodyProps<Card["kind"]>, "question" | "form">) {
  return question.rejectable ? <Action onClick={form.reject}>{t("Reject")}</Action> : null;
}

export function Failure({ form }: Pick<BodyProps<Card["kind"]>, "form">) {
  if (!form.failure.value) return null;
  return (
    <p class="danger" role="alert">
      <Sentence text={form.failure.value} />
    </p>
  );
}

export function Always({ checked }: { checked: Signal<boolean> }) {
  const toggle = () => {
    checked.value = !checked.value;
  };
  return (
    <label class="check">
      <input type="checkbox" checked={checked.value} onChange={toggle} />
      {t("Always for this origin")}
    </label>
  );
}
