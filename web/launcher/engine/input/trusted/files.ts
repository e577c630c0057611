// Files for an input. The bridge has made a copy of each, which the launcher knows only by an id.

import type { Run } from "../../run.ts";
import type { ChosenFiles } from "../driver.ts";
import { scripted } from "../scripted/index.ts";
import { awaitInput } from "./send.ts";

/** `src/browser/uploads.rs` takes the input from under this name. */
const INPUT = "__aitiFileInput";

export async function chooseFiles(input: HTMLInputElement, files: ChosenFiles, run: Run): Promise<void> {
  const { ids } = files;
  // The browser takes only a folder for an input that asks for one, and the bridge looks only in the top document.
  if (!ids.length || input.webkitdirectory || window !== top) return scripted.chooseFiles(input, files, run);
  Object.defineProperty(window, INPUT, { value: input, configurable: true });
  try {
    await awaitInput({ op: "chooseFiles", ids }, run);
  } finally {
    Reflect.deleteProperty(window, INPUT);
  }
}
