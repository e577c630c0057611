import { useSignal } from "@preact/signals";
import { api, report } from "../state/api.ts";
import { Markdown } from "../ui/text.tsx";
import {
  BUSY_MS,
  IDLE_MS,
  isOpen,
  refresh,
  type TaskDetails,
  type TaskResult,
  type TaskRow,
  usePolled,
} from "./state.ts";
import { t } from "./texts.ts";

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
  if (metadata.undone_at) return t("Undone");
  if (branch) return t("The work is on the branch {branch}.", { branch });
  if (files_changed.length) return t("Files changed: {count}", { count: files_changed.length });
  if (metadata.trees || !ran || metadata.warnings.length) return t("No files changed.");
  return t("The project is not a git repository, so there is no diff and no undo.");
}

export function Details({ task, pageId }: { task: TaskRow; pageId: string }) {
  const target = { pageId, id: task.id };
  const { answer } = usePolled<TaskDetails>(`tasks/show?${new URLSearchParams(target)}`, ({ result }) =>
    result || !isOpen(task) ? IDLE_MS : BUSY_MS,
  );
  const busy = useSignal(false);
  if (!answer) return null;
  const { result, log, diff } = answer;
  const button = (action: "cancel" | "undo", label: string) => {
    const perform = async () => {
      busy.value = true;
      await api(`tasks/${action}`, target).catch(report);
      busy.value = false;
      refresh();
    };
    return (
      <button type="button" class="button small" disabled={busy.value} onClick={perform}>
        {label}
      </button>
    );
  };
  if (!result) {
    return (
      <div class="task-details">
        {log && <Log text={log} />}
        {isOpen(task) && <div class="actions">{button("cancel", t("Cancel task"))}</div>}
      </div>
    );
  }
  const canUndo = result.files_changed.length > 0 && !result.branch && !result.metadata.undone_at;
  return (
    <div class="task-details">
      {result.output && <Markdown text={result.output} />}
      {[result.error, ...result.metadata.warnings].filter(Boolean).map((problem) => (
        <p key={problem} class="danger plain">
          {problem}
        </p>
      ))}
      {diff && <Diff patch={diff} />}
      {log && (
        <details>
          <summary class="muted">{t("Output")}</summary>
          <Log text={log} />
        </details>
      )}
      <div class="actions">
        <span class="muted spacer">{outcome(result, log !== "")}</span>
        {canUndo && button("undo", t("Undo"))}
      </div>
    </div>
  );
}
