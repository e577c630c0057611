import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";

interface Props {
  summary: ComponentChildren;
  look: string;
  startsOpen?: boolean;
  children(): ComponentChildren;
}

/** Its content is built only while it is open. */
export function Disclosure({ summary, look, startsOpen = false, children }: Props) {
  const chosen = useSignal<boolean | null>(null);
  const open = chosen.value ?? startsOpen;
  const toggle = (event: { currentTarget: HTMLDetailsElement }) => {
    if (event.currentTarget.open !== open) chosen.value = event.currentTarget.open;
  };
  return (
    <details class={look} open={open} onToggle={toggle}>
      <summary>{summary}</summary>
      {open && children()}
    </details>
  );
}
