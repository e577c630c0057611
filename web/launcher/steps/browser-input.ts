// What the human does in the browser's own controls, which send the page no pointer or key event.

import { intercept } from "../core/natives.ts";
import { maskLabelled } from "../core/secret-text.ts";
import { navigationOf } from "../dom/tree.ts";
import { recordUpload } from "./choices.ts";
import type { Journal } from "./journal.ts";

const watched = new WeakSet<object>();

/** The answer to a `confirm` or a `prompt` belongs to the step that raised it. */
function recordAnswer(question: string, answer: unknown, journal: Journal): void {
  const draft = journal.answered;
  if (!draft || answer === true || answer === undefined) return;
  const { row } = draft;
  const text = typeof answer === "string" ? maskLabelled(question, journal.host.mask.text(answer)) : "dismiss";
  if (typeof answer === "string" && (text !== answer || /^(accept|dismiss|)$/.test(text))) {
    row.notReplayable ??= "its answer to a prompt is masked, or cannot be given";
  }
  row.step.dialog = text;
  if (draft.isCommitted) journal.host.steps.update(row);
}

/** For a dialog that was answered before the recorder loaded. */
export function recordDialog(message: unknown, answer: unknown, journal: Journal): void {
  journal.note("dialog", String(message ?? ""));
  recordAnswer(String(message), answer, journal);
}

/** Covers a window's dialogs, and the file choosers of inputs that are not in its document. */
export function watchView(view: typeof window, journal: Journal): void {
  if (watched.has(view.Array)) return;
  watched.add(view.Array);
  for (const kind of ["alert", "confirm", "prompt"] as const) {
    intercept(view, kind, (proceed, [message = ""]) => {
      journal.note("dialog", String(message));
      const answer = proceed();
      journal.prolong();
      recordAnswer(String(message), answer, journal);
      return answer;
    });
  }
  intercept(view.HTMLElement.prototype, "click", (proceed, _args, self) => {
    const [input, opener] = [self as HTMLInputElement, journal.last];
    if (input?.type === "file" && !input.isConnected && opener?.row.step.do === "click") {
      input.addEventListener("input", () => journal.last === opener && recordUpload(input, journal, opener), {
        once: true,
      });
    }
    return proceed();
  });
}

/** The back and forward buttons. The bridge makes the steps for the address bar and the reload button. */
export function watchHistory(journal: Journal): void {
  const navigation = navigationOf(window);
  navigation?.addEventListener("navigate", ({ navigationType, userInitiated, destination }) => {
    if (navigationType !== "traverse" || !userInitiated) return;
    journal.settle();
    const entries = destination.index - (navigation.currentEntry?.index ?? 0);
    for (let entry = 0; entry < Math.abs(entries); entry++) {
      const draft = journal.draft("navigate");
      draft.row.step.value = entries < 0 ? "back" : "forward";
      journal.commit(draft);
    }
  });
}
