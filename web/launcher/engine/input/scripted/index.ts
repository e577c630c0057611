// The driver for the human's tab. A scripted event has no default action, so this folder imitates them.

import type { InputDriver } from "../driver.ts";
import { fireInputAndChange } from "../events.ts";
import { announceFocusChanges } from "../focus.ts";
import { OwnClipboard } from "../own-clipboard.ts";
import { drag, dropAt } from "./drag.ts";
import { insertText, press, pressSelectAll, replaceText } from "./keyboard.ts";
import { holding } from "./modifiers.ts";
import { click, hover } from "./pointer.ts";
import { turnWheel } from "./wheel.ts";

export const scripted: InputDriver = {
  isTrusted: false,
  clipboard: new OwnClipboard(),
  watch: announceFocusChanges,
  click,
  hover,
  drag,
  async chooseFiles(input, { transfer }) {
    input.files = transfer.files;
    fireInputAndChange(input);
  },
  dropFiles: dropAt,
  turnWheel,
  holding,
  press,
  replaceText,
  selectAll: pressSelectAll,
  insertText,
};
