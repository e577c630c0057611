// `alert`, `confirm` and `prompt` stop the page, and its socket with it. While an agent acts, they are answered for it.

import type { Dialogs } from "../host.ts";
import { log } from "./log-rows.ts";
import { clip, mask } from "./mask.ts";
import { missed } from "./missed-input.ts";
import { attempt, intercept, stringify } from "./natives.ts";
import { maskLabelled } from "./secret-text.ts";

const NOTES = 50;

export interface DialogState {
  answer: string | null;
  notes: string[];
}

export const state: DialogState = { answer: null, notes: [] };
const guarded = new WeakSet<object>();

function answer(kind: string, policy: string, [message = "", offered = ""]: unknown[]) {
  const accepted = policy !== "dismiss";
  const entered = policy === "accept" ? String(offered) : policy;
  const asked = mask.text(String(message));
  const shown = clip(maskLabelled(asked, mask.text(entered)), 200);
  const verdict = kind === "prompt" ? `answered with ${stringify(shown)}` : "accepted";
  const outcome = kind === "alert" ? "closed" : accepted ? verdict : "dismissed";
  const note = `${kind} ${stringify(clip(asked, 500))} was ${outcome}.`;
  if (state.notes.length < NOTES) state.notes.push(note);
  else state.notes[NOTES] = "More dialogs followed; page_logs has them.";
  // The log keeps it even if the call's own report never arrives.
  log("info", `[aiti] ${note}`);
  if (kind === "prompt") return accepted ? entered : null;
  return kind === "confirm" ? accepted : undefined;
}

/** Covers a window and its same-origin frames. */
export function guard(view: Window) {
  attempt(() => {
    if (guarded.has(view.document)) return;
    guarded.add(view.document);
    for (const kind of ["alert", "confirm", "prompt"] as const) {
      intercept(view, kind, (proceed, args) => {
        if (state.answer !== null) return answer(kind, state.answer, args);
        const given = proceed();
        const cause = missed.at(-1);
        if (cause) cause.dialog = [args[0], given];
        return given;
      });
    }
  });
  for (let index = 0; view[index]; index++) {
    const frame = view[index] as Window;
    if (attempt(() => frame.document)) guard(frame);
  }
}

export const controls: Dialogs = {
  answerWith(policy) {
    const before = state.answer;
    state.answer = policy;
    if (policy !== null) guard(window);
    return before;
  },
  take: () => state.notes.splice(0),
};
