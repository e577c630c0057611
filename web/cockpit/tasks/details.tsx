import { useSignal } from "@preact/signals";
import type { TaskDetails, TaskResult, TaskRow, UndoDirection } from "../../protocol/index.ts";
import { Diff } from "../changes/diff.tsx";
import { FileChoices, UndoButtons } from "../changes/file-choice.tsx";
import { selectionsOf } from "../changes/selection.ts";
import { api, report } from "../state/api.ts";
import { Markdown } from "../ui/text.tsx";
import { BUSY_MS, IDLE_MS, isOpen, refresh, usePolled } from "./state.ts";
import { t } from "./texts.ts";
import { warningsOf } from "./warnings.ts";

function Log({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div class="scroll-box task-log" role="log" aria-label={t("Output")} tabIndex={0}>
      <pre>{text}</pre>
    </div>
  );
}

function outcome({ branch, files_changed, metadata }: TaskResult, ran: boolean): string {
  if (branch) return t("The work is on the branch {branch}.", { branch });
  if (files_changed.length) return t("Files changed: {count}", { count: files_changed.length });
  if (metadata.unwatched) return t("No watched file changed.");
  if (metadata.record || metadata.trees || !(ran || metadata.warnings.length)) return t("No files changed.");
  if (metadata.warnings.length) return t("What it changed is unknown.");
  return t("The project is not a git repository, so there is no diff and no undo.");
}

export function Details({ task, pageId }: { task: TaskRow; pageId: string }) {
  const target = { pageId, id: task.id };
  const { answer } = usePolled<TaskDetails>(`tasks/show?${new URLSearchParams(target)}`, ({ result }) =>
    result || !isOpen(task) ? IDLE_MS : BUSY_MS,
  );
  const busy = useSignal(false);
  if (!answer) return null;
  const { result, offer, log, diff } = answer;
  const selections = selectionsOf(task.id, offer);
  const perform = async (action: "cancel" | UndoDirection, choice = {}) => {
    busy.value = true;
    try {
      await api(`tasks/${action}`, { ...target, ...choice });
      if (action !== "cancel") selections[action].spend();
    } catch (error) {
      report(error);
    }
    busy.value = false;
    refresh();
  };
  if (!result) {
    return (
      <div class="task-details">
        {log && <Log text={log} />}
        {isOpen(task) && (
          <div class="actions">
            <button type="button" class="button small" disabled={busy.value} onClick={() => perform("cancel")}>
              {t("Cancel task")}
            </button>
          </div>
        )}
      </div>
    );
  }
  return (
    <div class="task-details">
      {result.output && <Markdown text={result.output} />}
      {[result.error, ...warningsOf(result.metadata)].filter(Boolean).map((problem) => (
        <p key={problem} class="danger plain">
          {problem}
        </p>
      ))}
      <FileChoices selections={selections} of="task" isUnsorted={result.metadata.recorded_late} />
      {diff && <Diff patch={diff} />}
      {result.metadata.unwatched && (
        <p class="muted task-unwatched">
          {t("Not watched: {folders}", { folders: result.metadata.unwatched.join(", ") })}
        </p>
      )}
      {log && (
        <details>
          <summary class="muted">{t("Output")}</summary>
          <Log text={log} />
        </details>
      )}
      <div class="actions">
        <span class="muted spacer">{outcome(result, log !== "")}</span>
        <UndoButtons selections={selections} disabled={busy.value} perform={perform} />
      </div>
    </div>
  );
}
