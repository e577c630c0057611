// Which files Undo and Redo will take.

import type { FilePreview, Preview, UndoDirection, UndoOffer } from "../../protocol/index.ts";
import { keptInTab } from "../state/storage.ts";

export const canTick = ({ state }: FilePreview) => state === "ready" || state === "edited";

interface Ticks {
  byPath: [string, boolean][];
  overwrite: boolean;
}

/** Kept, since a reload of the app must not put back a tick that the human took away. */
const keptTicks = keptInTab<Record<string, Ticks>>("ticks", {});

/** The bridge's default ticks, with the human's own on top. */
function selectionOf(id: string, direction: UndoDirection, preview: Preview | undefined) {
  const key = `${direction} ${id}`;
  const own = keptTicks.value[key] ?? { byPath: [], overwrite: false };
  const keep = (change: Partial<Ticks>) => {
    keptTicks.value = { ...keptTicks.value, [key]: { ...own, ...change } };
  };
  const byPath = new Map(own.byPath);
  const files = preview?.files ?? [];
  const isTicked = (file: FilePreview) => canTick(file) && (byPath.get(file.path) ?? file.chosen);
  const ticked = files.filter(isTicked);
  const hasEdited = ticked.some(({ state }) => state === "edited");
  return {
    direction,
    files,
    setAside: preview?.set_aside ?? false,
    isTicked,
    hasEdited,
    isPossible: ticked.length > 0 && (!hasEdited || own.overwrite),
    choice: { only: ticked.map(({ path }) => path), overwrite: hasEdited && own.overwrite },
    toggle(file: FilePreview) {
      keep({ byPath: [...byPath.set(file.path, !isTicked(file))] });
    },
    toggleOverwrite() {
      keep({ overwrite: !own.overwrite });
    },
    /** Leave to overwrite is given for one press. A file that was spared stays unticked. */
    spend() {
      keep({ byPath: own.byPath.filter(([, ticked]) => !ticked), overwrite: false });
    },
  };
}

export type Selection = ReturnType<typeof selectionOf>;
export type Selections = Record<UndoDirection, Selection>;

/** `id` is the task's or the turn's. */
export function selectionsOf(id: string, offer: UndoOffer | null): Selections {
  return { undo: selectionOf(id, "undo", offer?.undo), redo: selectionOf(id, "redo", offer?.redo) };
}
