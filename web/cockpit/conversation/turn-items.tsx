// What an agent said, thought, planned and called in one turn.

import { useSignal } from "@preact/signals";
import type { PlanStep, ToolKind, ToolStatus, TurnCall } from "../../protocol/index.ts";
import { Diff } from "../changes/diff.tsx";
import { t } from "../i18n.ts";
import type { LiveItem, LiveTurn } from "../state/turns.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Icon } from "../ui/icon.tsx";
import { GrowingMarkdown } from "../ui/text.tsx";
import { subjectOf } from "./call-subject.ts";
import { Output } from "./output.tsx";

/** Of a longer run of calls and thoughts, the earlier ones start folded. */
const SHOWN_STEPS = 6;
const UNFOLDED_AT_ONCE = 100;

const STATES = {
  pending: ["clock", "waiting"],
  in_progress: ["spinner", "running"],
  completed: ["check", "done"],
  failed: ["close", "failed"],
  unfinished: ["pause", "unfinished"],
} as const;

/** What was still going on when its turn ended has no known result. */
const stateOf = (status: ToolStatus, running: boolean) =>
  running || status === "completed" || status === "failed" ? status : "unfinished";

function StateMark({ state }: { state: keyof typeof STATES }) {
  const [icon, label] = STATES[state];
  return (
    <span class={`state-mark ${state}`} role="img" aria-label={t(label)} title={t(label)}>
      <Icon name={icon} />
    </span>
  );
}

function Plan({ steps, running }: { steps: PlanStep[]; running: boolean }) {
  if (!steps.length) return null;
  const done = steps.filter(({ status }) => status === "completed").length;
  const summary = [<Icon key="icon" name="chevron" />, t("Plan: {done} of {all} done", { done, all: steps.length })];
  return (
    <Disclosure look="step plan" summary={summary} startsOpen>
      {() => (
        <ol>
          {steps.map(({ content, status }, index) => (
            <li key={index} class={status}>
              <StateMark state={stateOf(status, running)} />
              {content}
            </li>
          ))}
        </ol>
      )}
    </Disclosure>
  );
}

const VERBS: Partial<Record<ToolKind, Parameters<typeof t>[0]>> = {
  read: "Read",
  edit: "Edit",
  delete: "Delete",
  move: "Move",
  search: "Search",
  execute: "Run",
  fetch: "Fetch",
};

/** Some agents title a call with its path alone, which does not tell a read from an edit, or with the tool's name. */
function titleOf({ pageTool, title, toolKind, input }: TurnCall): string {
  if (pageTool) return `${pageTool} ${subjectOf(input)}`.trim();
  const verb = VERBS[toolKind];
  if (!verb || title.includes(" ")) return title;
  return `${t(verb)} ${(toolKind === "search" && subjectOf(input)) || title}`;
}

function Call({ call, running }: { call: TurnCall; running: boolean }) {
  const { status, input, output, locations, edits } = call;
  const state = stateOf(status, running);
  const summary = (
    <>
      <StateMark state={state} />
      <span class="step-title">{titleOf(call)}</span>
      {(state === "failed" || state === "unfinished") && <span aria-hidden="true">{t(STATES[state][1])}</span>}
    </>
  );
  if (!input && !output && !edits.length && !locations.length) return <p class={`step line ${state}`}>{summary}</p>;
  const body = () => (
    <div class="step-body">
      {edits.map(({ path, patch }, index) => (
        <Diff key={index} patch={`diff --git a/${path} b/${path}\n${patch}`} />
      ))}
      {!edits.length && locations.length > 0 && <p class="plain">{locations.join("\n")}</p>}
      {!edits.length && input && <Output label={t("Input")} text={input} />}
      {output && (!edits.length || state === "failed") && <Output label={t("Output")} text={output} />}
    </div>
  );
  // Once the turn has ended, its own diff shows what the edits came to.
  return (
    <Disclosure look={`step ${state}`} summary={summary} startsOpen={running && edits.length > 0}>
      {body}
    </Disclosure>
  );
}

function Item({ item, running }: { item: LiveItem; running: boolean }) {
  const content = item.value;
  switch (content.kind) {
    case "text":
      return <GrowingMarkdown text={content.text} />;
    case "thought":
      return (
        <Disclosure look="step thought" summary={[<Icon key="icon" name="chevron" />, t("Thoughts")]}>
          {() => (
            <div class="step-body">
              <GrowingMarkdown text={content.text} />
            </div>
          )}
        </Disclosure>
      );
    case "plan":
      return <Plan steps={content.steps} running={running} />;
    case "call":
      return <Call call={content} running={running} />;
  }
}

type Numbered = [id: number, item: LiveItem];

function Steps({ steps, running }: { steps: Numbered[]; running: boolean }) {
  /** The index of the first step that the human has unfolded. */
  const unfoldedFrom = useSignal(Number.POSITIVE_INFINITY);
  const folded = Math.min(unfoldedFrom.value, steps.length > SHOWN_STEPS + 1 ? steps.length - SHOWN_STEPS : 0);
  const unfold = () => {
    unfoldedFrom.value = Math.max(0, folded - UNFOLDED_AT_ONCE);
  };
  return (
    <div class="steps">
      {folded > 0 && (
        <button type="button" class="link" onClick={unfold}>
          {t("Earlier steps: {count}", { count: folded })}
        </button>
      )}
      {steps.slice(folded).map(([id, item]) => (
        <Item key={id} item={item} running={running} />
      ))}
    </div>
  );
}

/** An item's kind never changes, so this does not subscribe to it. */
const isStep = ([, item]: Numbered) => item.peek().kind === "call" || item.peek().kind === "thought";

export function TurnItems({ items, running }: { items: LiveTurn["items"]; running: boolean }) {
  const runs: [Numbered, ...Numbered[]][] = [];
  for (const numbered of items.value) {
    const last = runs.at(-1);
    if (last && isStep(last[0]) && isStep(numbered)) last.push(numbered);
    else runs.push([numbered]);
  }
  return (
    <>
      {runs.map((run) => {
        const [id, item] = run[0];
        if (isStep(run[0])) return <Steps key={id} steps={run} running={running} />;
        return <Item key={id} item={item} running={running} />;
      })}
    </>
  );
}
