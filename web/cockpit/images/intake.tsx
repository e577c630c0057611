// The ways in which a file comes in: pasted, dropped anywhere on the cockpit, or chosen.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../ui/icon.tsx";
import { attachFiles } from "./attaching.ts";
import { t } from "./texts.ts";

function paste(event: ClipboardEvent): void {
  const files = [...(event.clipboardData?.files ?? [])];
  const isOtherField = (event.target as Element).matches?.(":is(input, textarea):not(.composer *)");
  if (!files.length || isOtherField) return;
  // Office programs copy a text with a picture of it, and then both are pasted.
  if (!event.clipboardData?.getData("text/plain")) event.preventDefault();
  attachFiles(files);
}

const carriesFiles = (event: DragEvent) => !!event.dataTransfer?.types.includes("Files");

export function PasteAndDrop() {
  const isOver = useSignal(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const drag = (event: DragEvent) => {
      if (!carriesFiles(event)) return;
      // Else the browser would open the file in place of the cockpit.
      event.preventDefault();
      isOver.value = event.type === "dragover";
      if (event.type === "drop") attachFiles([...(event.dataTransfer?.files ?? [])]);
    };
    addEventListener("paste", paste, options);
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, drag, options);
    return () => listening.abort();
  }, [isOver]);
  return isOver.value ? <div class="drop-target">{t("Drop to attach")}</div> : null;
}

export function ChooseImage() {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    attachFiles([...(currentTarget.files ?? [])]);
    // The same file can then be chosen again.
    currentTarget.value = "";
  };
  return (
    <>
      <IconButton icon="image" label={t("Attach an image")} onClick={() => input.current?.click()} />
      <input ref={input} type="file" accept="image/*" multiple hidden onChange={chosen} />
    </>
  );
}
