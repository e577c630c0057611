// How input reaches the page. What to aim at, when, and what came of it is the engine's, whichever driver sends it.

import type { Step } from "../../../protocol/index.ts";
import type { Point } from "../../dom/tree.ts";
import type { Check, Run } from "../run.ts";
import type { Patches } from "../watch/patches.ts";
import type { Watch } from "../watch/watch.ts";
import type { Route } from "./drag.ts";
import type { TextField } from "./editing.ts";
import type { Key } from "./key-names.ts";
import type { OwnClipboard } from "./own-clipboard.ts";
import type { Spot } from "./spots.ts";

export type Button = NonNullable<Step["button"]>;

export interface Wheel {
  /** The box that is meant to scroll. */
  box: Element;
  /** The step's target, if it has one. */
  target: Element | null;
  distance: Point;
}

export interface ChosenFiles {
  transfer: DataTransfer;
  /** The ids of their copies in aiti's browser, if it has them. */
  ids: string[];
}

export interface InputDriver {
  /** Its events have `isTrusted`, so in its tabs that is no sign of a human. */
  isTrusted: boolean;
  clipboard: OwnClipboard;
  /** Sets up what the driver needs in a window, for the length of a call. */
  watch(view: typeof window, patches: Patches, watch: Watch): void;

  click(spot: Spot, run: Run, times?: number, button?: Button): Promise<Check>;
  hover(spot: Spot, run: Run): Promise<Check>;
  drag(route: Route, button: Button, run: Run): Promise<Check>;
  chooseFiles(input: HTMLInputElement, files: ChosenFiles, run: Run): Promise<void>;
  /** Returns whether the place accepted them. */
  dropFiles(point: Point, transfer: DataTransfer, run: Run): Promise<boolean>;
  /** Returns false if the app cancelled it. */
  turnWheel(wheel: Wheel, run: Run): Promise<boolean>;

  /** Holds modifier keys down. `fallback` gets the keys while nothing has the focus. */
  holding<Result>(keys: Key[], fallback: Element, run: Run, during: () => Promise<Result>): Promise<Result>;
  /** Returns false if the app cancelled the key. */
  press(key: Key, run: Run, fallback?: Element): Promise<boolean>;
  /** Replaces the text of the native field that has the focus, in one edit. */
  replaceText(field: TextField, text: string, run: Run): Promise<void>;
  /** Presses the keys for "select all" in the editor that has the focus. */
  selectAll(editor: Element, run: Run): Promise<void>;
  /** Puts text over that editor's selection, with no keys. */
  insertText(editor: Element, text: string, run: Run): Promise<void>;
}
