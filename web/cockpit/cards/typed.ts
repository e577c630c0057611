// What the human has typed or ticked in the cards. It outlives a reload, and a window shares it with its pop-out.

import { computed, effect, signal } from "@preact/signals";
import type { Question } from "../../protocol/index.ts";
import { connection, onBridge, questions } from "../state/live.ts";
import { keptInBrowser } from "../state/storage.ts";
import { promptOf } from "./wording.ts";

const PROMPT_CHARS = 300;

export interface Typed {
  prompt: string;
  /** The comment, answer or reason. */
  text?: string;
  ticked?: number[];
  /** A reply is on its way, so nothing is lost when the question closes. */
  sending?: boolean;
}

const byQuestion = keptInBrowser<Record<string, Typed>>("cards", {});
/** Without a connection this cockpit may not have heard of a question that another one is answering. */
const questionsKnown = signal(false);
effect(() => {
  if (connection.value !== "open") questionsKnown.value = false;
});
onBridge("questions", () => {
  questionsKnown.value = true;
});

export const typedInto = ({ id }: Question): Typed | undefined => byQuestion.value[id];

export function keepTyped(question: Question, change: Omit<Typed, "prompt">): void {
  const prompt = promptOf(question).slice(0, PROMPT_CHARS);
  byQuestion.value = {
    ...byQuestion.peek(),
    [question.id]: { ...byQuestion.peek()[question.id], sending: false, prompt, ...change },
  };
}

export function forgetTyped(id: string): void {
  const { [id]: forgotten, ...rest } = byQuestion.peek();
  if (forgotten) byQuestion.value = rest;
}

const ofClosedQuestions = computed(() =>
  Object.entries(byQuestion.value).filter(
    ([id]) => questionsKnown.value && !questions.value.some((question) => question.id === id),
  ),
);

const isUnsent = ({ text, sending }: Typed) => !!text?.trim() && !sending;

/** Texts whose question timed out, was withdrawn or was answered elsewhere. */
export const unsent = computed(() => ofClosedQuestions.value.filter(([, typed]) => isUnsent(typed)));

export function forgetClosedQuestions(): () => void {
  return effect(() => {
    for (const [id, typed] of ofClosedQuestions.value) if (!isUnsent(typed)) forgetTyped(id);
  });
}
