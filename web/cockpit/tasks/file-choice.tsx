// The files that Undo or Redo will touch, each with a tick.

import type { FilePreview, Preview, UndoDirection } from "../../protocol/index.ts";
import { keptInTab } from "../state/storage.ts";
import { t } from "./texts.ts";

const REASONS = {
  not_in_tree: "This change is not in the working tree.",
  edited: "Edited since.",
  blocked: "Something else stands in its place.",
  unrecorded: "Too large to record, or unreadable.",
  someone_elses: "Changed while the task ran, but not by its agent.",
  unnamed: "Not named by the agent: yours, or written by one of its commands.",
  moved_in: "Moved here, and perhaps the only copy.",
  database: "A database that the app may be using.",
} as const;

const canTick = ({ state }: FilePreview) => state === "ready" || state === "edited";

interface Ticks {
  /** The task's id. */
  of: string;
  byPath: [string, boolean][];
  overwrite: boolean;
}

/** Kept, since a reload of the app must not put back a tick that the human took away. */
const keptTicks = {
  undo: keptInTab<Ticks | null>("task.undo", null),
  redo: keptInTab<Ticks | null>("task.redo", null),
};

/** The bridge's default ticks, with the human's own on top. */
export function selectionOf(taskId: string, direction: UndoDirection, preview: Preview | undefined) {
  const kept = keptTicks[direction];
  const own = kept.value?.of === taskId ? kept.value : { of: taskId, byPath: [], overwrite: false };
  const byPath = new Map(own.byPath);
  const files = preview?.files ?? [];
  const isTicked = (file: FilePreview) => canTick(file) && (byPath.get(file.path) ?? file.chosen);
  const ticked = files.filter(isTicked);
  const hasEdited = ticked.some(({ state }) => state === "edited");
  return {
    files,
    setAside: preview?.set_aside ?? false,
    isTicked,
    hasEdited,
    isPossible: ticked.length > 0 && (!hasEdited || own.overwrite),
    choice: { only: ticked.map(({ path }) => path), overwrite: hasEdited && own.overwrite },
    toggle(file: FilePreview) {
      kept.value = { ...own, byPath: [...byPath.set(file.path, !isTicked(file))] };
    },
    toggleOverwrite() {
      kept.value = { ...own, overwrite: !own.overwrite };
    },
    /** Leave to overwrite is given for one press. A file that was spared stays unticked. */
    spend() {
      kept.value = { ...own, byPath: own.byPath.filter(([, ticked]) => !ticked), overwrite: false };
    },
  };
}

interface Props {
  direction: UndoDirection;
  selection: ReturnType<typeof selectionOf>;
  recordedLate: boolean;
}

export function FileChoice({ direction, selection, recordedLate }: Props) {
  const { files, setAside, isTicked, toggle, hasEdited, choice, toggleOverwrite } = selection;
  return (
    <fieldset class="task-files">
      <legend>{t(direction === "undo" ? "Files to undo" : "Files to redo")}</legend>
      {setAside && <p>{t("Some of its changes are stashed or on another branch. Bring them back first.")}</p>}
      {recordedLate && direction === "undo" && (
        <p>{t("The task was interrupted, so these may include edits of yours. Untick those.")}</p>
      )}
      <div class="task-text">
        {files.map((file) => {
          const reason = file.state === "ready" ? file.doubt : file.state;
          return (
            <label key={file.path}>
              <input type="checkbox" checked={isTicked(file)} disabled={!canTick(file)} onChange={() => toggle(file)} />
              <span class="task-file-name">
                {file.path}
                {reason && <small class={file.state === "edited" ? "danger" : "muted"}>{t(REASONS[reason])}</small>}
              </span>
              <span class="muted">{t(file.effect)}</span>
            </label>
          );
        })}
      </div>
      {hasEdited && (
        <label>
          <input type="checkbox" checked={choice.overwrite} onChange={toggleOverwrite} />
          {t("Replace the later edits too. They are kept, and you can take this back.")}
        </label>
      )}
    </fieldset>
  );
}
