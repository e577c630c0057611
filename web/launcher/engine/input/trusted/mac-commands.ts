// On macOS the system turns keys into editing commands before a page gets them. Input from a program must name them.

import type { Key } from "../key-names.ts";

/** With Shift, each extends the selection. */
const MOVES: Record<string, string> = {
  ArrowLeft: "moveLeft",
  ArrowRight: "moveRight",
  ArrowUp: "moveUp",
  ArrowDown: "moveDown",
  "Alt+ArrowLeft": "moveWordLeft",
  "Alt+ArrowRight": "moveWordRight",
  "Meta+ArrowLeft": "moveToLeftEndOfLine",
  "Meta+ArrowRight": "moveToRightEndOfLine",
  "Meta+ArrowUp": "moveToBeginningOfDocument",
  "Meta+ArrowDown": "moveToEndOfDocument",
  Home: "moveToBeginningOfLine",
  End: "moveToEndOfLine",
};

const EDITS: Record<string, string> = {
  Backspace: "deleteBackward",
  Delete: "deleteForward",
  "Alt+Backspace": "deleteWordBackward",
  "Alt+Delete": "deleteWordForward",
  "Meta+Backspace": "deleteToBeginningOfLine",
  "Meta+KeyA": "selectAll",
  "Meta+KeyZ": "undo",
};

export function macCommandOf({ code, ctrlKey, altKey, metaKey, shiftKey }: Key): string | null {
  const chord = [ctrlKey && "Control", altKey && "Alt", metaKey && "Meta", code].filter(Boolean).join("+");
  const [move, edit] = [MOVES[chord], EDITS[chord]];
  if (move) return shiftKey ? `${move}AndModifySelection` : move;
  return edit === "undo" && shiftKey ? "redo" : (edit ?? null);
}
