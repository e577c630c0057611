import { useSignal } from "@preact/signals";
import type { TaskDetails, TaskResult, TaskRow, UndoDirection } from "../../protocol/index.ts";
import { api, report } from "../state/api.ts";
import { Markdown } from "../ui/text.tsx";
import { FileChoice, selectionOf } from "./file-choice.tsx";
import { BUSY_MS, IDLE_MS, isOpen, refresh, usePolled } from "./state.ts";
import { t } from "./texts.ts";
import { warningsOf } from "./warnings.ts";

const DIRECTIONS = ["undo", "redo"] as const;
const LINE_LOOKS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

function Log({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div class="task-text task-log" role="log" aria-label={t("Output")} tabIndex={0}>
      <pre>{text}</pre>
    </div>
  );
}

/** Git's heading for each file is cut down to the file's name. */
function Diff({ patch }: { patch: string }) {
  let inHeading = false;
  const lines = patch
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      if (line.startsWith("diff --git ")) {
        inHeading = true;
        return <b key={index}>{line.replace(/^.* "?b\/|"$/g, "")}</b>;
      }
      inHeading &&= !line.startsWith("@@");
      if (inHeading && /^(index|---|\+\+\+) /.test(line)) return null;
      return (
        <span key={index} class={inHeading ? "muted" : LINE_LOOKS[line.charAt(0)]}>
          {line}
        </span>
      );
    });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="task-text task-diff" aria-label={t("Changes")} tabIndex={0}>
      <pre>{lines}</pre>
    </section>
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
  const selections = {
    undo: selectionOf(task.id, "undo", offer?.undo),
    redo: selectionOf(task.id, "redo", offer?.redo),
  };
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
  const offered = DIRECTIONS.filter((direction) => selections[direction].files.length);
  return (
    <div class="task-details">
      {result.output && <Markdown text={result.output} />}
      {[result.error, ...warningsOf(result.metadata)].filter(Boolean).map((problem) => (
        <p key={problem} class="danger plain">
          {problem}
        </p>
      ))}
      {offered.map((direction) => (
        <FileChoice
          key={direction}
          direction={direction}
          selection={selections[direction]}
          recordedLate={result.metadata.recorded_late}
        />
      ))}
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
        {offered.map((direction) => (
          <button
            key={direction}
            type="button"
            class="button small"
            disabled={busy.value || !selections[direction].isPossible}
            onClick={() => perform(direction, selections[direction].choice)}
          >
            {t(direction === "undo" ? "Undo" : "Redo")}
          </button>
        ))}
      </div>
    </div>
  );
}
