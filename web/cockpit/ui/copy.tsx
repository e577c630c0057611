import { useSignal } from "@preact/signals";
import { t } from "../i18n.ts";
import { problem } from "../state/api.ts";
import { Icon, IconButton } from "./icon.tsx";

/** For plain HTTP, where there is no clipboard API. */
function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}

export function CopyButton({ text, label, compact }: { text: string; label: string; compact?: boolean }) {
  const copied = useSignal(false);
  const click = async () => {
    copied.value = await copy(text);
    if (!copied.value) problem.value = t("The browser refused to copy. Select the text and copy it by hand.");
    setTimeout(() => {
      copied.value = false;
    }, 1500);
  };
  const icon = copied.value ? "check" : "copy";
  if (compact) return <IconButton icon={icon} label={label} onClick={click} />;
  return (
    <button type="button" class="button small" onClick={click}>
      <Icon name={icon} />
      {label}
    </button>
  );
}

/** Text to paste elsewhere. `shown` stands in for a text that holds a secret. */
export function Snippet({ label, text, shown = text }: { label: string; text: string; shown?: string }) {
  return (
    <figure class="snippet">
      <figcaption>{label}</figcaption>
      <pre>{shown}</pre>
      <CopyButton compact text={text} label={t("Copy: {label}", { label })} />
    </figure>
  );
}
