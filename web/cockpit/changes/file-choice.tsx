// The files that Undo or Redo will touch, each with a tick.

import type { UndoDirection } from "../../protocol/index.ts";
import { canTick, type Selection, type Selections } from "./selection.ts";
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
  after_crash: "Changed after the work was cut off.",
} as const;
const TURN_REASONS = { ...REASONS, someone_elses: "Changed during the turn, but not by the agent." } as const;

const UNSORTED = {
  task: "The task was interrupted, so these may include edits of yours. Untick those.",
  turn: "The agent did not say which files it changed. Untick any that you saved yourself.",
} as const;

const offered = ({ undo, redo }: Selections) => [undo, redo].filter(({ files }) => files.length);

interface Context {
  of: "task" | "turn";
  /** The ticked files may hold the human's edits without saying so. */
  isUnsorted?: boolean;
}

function FileChoice({ selection, of, isUnsorted }: Context & { selection: Selection }) {
  const { direction, files, setAside, isTicked, toggle, hasEdited, choice, toggleOverwrite } = selection;
  const reasons = of === "turn" ? TURN_REASONS : REASONS;
  return (
    <fieldset class="file-choice">
      <legend>{t(direction === "undo" ? "Files to undo" : "Files to redo")}</legend>
      {setAside && <p>{t("Some of its changes are stashed or on another branch. Bring them back first.")}</p>}
      {isUnsorted && direction === "undo" && <p>{t(UNSORTED[of])}</p>}
      <div class="scroll-box">
        {files.map((file) => {
          const reason = file.state === "ready" ? file.doubt : file.state;
          return (
            <label key={file.path}>
              <input type="checkbox" checked={isTicked(file)} disabled={!canTick(file)} onChange={() => toggle(file)} />
              <span class="file-choice-name">
                {file.path}
                {reason && <small class={file.state === "edited" ? "danger" : "muted"}>{t(reasons[reason])}</small>}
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

export function FileChoices({ selections, ...context }: Context & { selections: Selections }) {
  return (
    <>
      {offered(selections).map((selection) => (
        <FileChoice key={selection.direction} selection={selection} {...context} />
      ))}
    </>
  );
}

interface ButtonProps {
  selections: Selections;
  disabled: boolean;
  perform(direction: UndoDirection, choice: Selection["choice"]): void;
}

export function UndoButtons({ selections, disabled, perform }: ButtonProps) {
  return (
    <>
      {offered(selections).map(({ direction, isPossible, choice }) => (
        <button
          key={direction}
          type="button"
          class="button small"
          disabled={disabled || !isPossible}
          onClick={() => perform(direction, choice)}
        >
          {t(direction === "undo" ? "Undo" : "Redo")}
        </button>
      ))}
    </>
  );
}
