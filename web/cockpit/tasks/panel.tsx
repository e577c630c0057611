import type { PageView, TaskList, TaskRow } from "../../protocol/index.ts";
import { connection } from "../state/live.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Details } from "./details.tsx";
import { BUSY_MS, expandedId, hiddenIds, IDLE_MS, isOpen, usePolled } from "./state.ts";
import { t } from "./texts.ts";

const SHOWN_FOR_MS = 12 * 3600 * 1000;
const REMEMBERED_HIDDEN = 200;

/** `aiti task list` has the older ones. */
function isCurrent(task: TaskRow): boolean {
  if (task.status === "running" || task.status === "gated") return true;
  return Date.now() - Date.parse(task.createdAt ?? "") < SHOWN_FOR_MS && !hiddenIds.value.includes(task.id);
}

function stateOf({ status, reason, undone }: TaskRow) {
  if (undone) return undone === "wholly" ? "undone" : "partly undone";
  const telling = reason === "cancelled" || reason === "timeout" || reason === "interrupted";
  return status === "failed" && telling ? reason : status;
}

function Task({ task, pageId }: { task: TaskRow; pageId: string }) {
  const expanded = expandedId.value === task.id;
  const toggle = () => {
    expandedId.value = expanded ? null : task.id;
  };
  const hide = () => {
    hiddenIds.value = [...hiddenIds.value, task.id].slice(-REMEMBERED_HIDDEN);
  };
  return (
    <li class="task">
      <div class="task-line">
        <button type="button" class="task-toggle" aria-expanded={expanded} onClick={toggle}>
          <Icon name="chevron" />
          <span class="task-title">{task.title}</span>
          <span class="muted">{task.runtime}</span>
        </button>
        <span class="task-state" data-state={stateOf(task)} role="status">
          {t(stateOf(task))}
        </span>
        {!isOpen(task) && <IconButton icon="close" label={t("Hide this task")} onClick={hide} />}
      </div>
      {expanded && <Details task={task} pageId={pageId} />}
    </li>
  );
}

function Queue({ pageId }: { pageId: string }) {
  const { answer, failure } = usePolled<TaskList>(`tasks?${new URLSearchParams({ pageId })}`, ({ tasks }) =>
    tasks.filter(isCurrent).some(isOpen) ? BUSY_MS : IDLE_MS,
  );
  const tasks = answer?.tasks.filter(isCurrent) ?? [];
  // A lost bridge has a banner of its own.
  const problem = connection.value === "open" && failure;
  if (!tasks.length && !problem) return null;
  return (
    <section class="tasks" aria-label={t("Tasks")}>
      <ul class="column">
        {problem && <li class="task-problem danger">{problem}</li>}
        {tasks.map((task) => (
          <Task key={task.id} task={task} pageId={pageId} />
        ))}
      </ul>
    </section>
  );
}

/** The running and recent tasks of the page's project, newest first. */
export function TaskPanel({ page }: { page: PageView | undefined }) {
  return page?.project ? <Queue key={page.project} pageId={page.pageId} /> : null;
}
