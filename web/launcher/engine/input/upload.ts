import { isTag, queryAll, windowOf } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import type { Check, Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { bytesOf } from "./base64.ts";
import { newTransfer } from "./events.ts";
import { assertEnabled, controlOf, reach } from "./reach.ts";

interface SentFile {
  id?: string | null;
  name: string;
  type: string;
  base64: string;
}

const isFileInput = (element: Element): element is HTMLInputElement =>
  isTag(element, "input") && element.type === "file";

/** The target is a file input, holds one, opens one when clicked, or takes dropped files. */
export async function upload(element: Element, value: unknown, run: Run): Promise<Check> {
  const transfer = newTransfer(element, "all");
  const { File } = windowOf(element);
  for (const { name, type, base64 } of value as SentFile[])
    transfer.items.add(new File([bytesOf(base64)], name, { type }));
  const names = [...transfer.files].map((file) => file.name);

  const inputs = [controlOf(element), ...queryAll("input[type=file]", element)].filter(isFileInput);
  let input = new Set(inputs).size === 1 ? inputs[0] : undefined;
  if (!input) {
    const spot = await run.until(() => reach(element, run));
    const isButton = element.matches("button,a,[role=button],[role=menuitem]");
    if (!isButton && (await run.driver.dropFiles(spot, transfer, run)))
      return void run.note({ kind: "uploaded", how: "dropped", files: names });
    run.watch.onChooser = (opened) => {
      input = opened;
    };
    await run.driver.click(spot, run);
    await settle(run.watch);
    run.watch.onChooser = undefined;
  }
  if (!input) throw new Error(`${describe(element)} opened no file chooser and took no drop. Target the file input.`);
  assertEnabled(input, run.host);
  if (names.length > 1 && !input.multiple) throw new Error(`${describe(input)} takes one file only.`);
  await run.driver.chooseFiles(input, { transfer, ids: (value as SentFile[]).flatMap(({ id }) => id ?? []) }, run);
  run.note({ kind: "uploaded", how: "chose", files: names });
}
