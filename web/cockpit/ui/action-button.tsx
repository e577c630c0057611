import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { report } from "../state/api.ts";

/** Runs one request at a time, and reports its failure. */
export function useAction(): [running: boolean, run: (act: () => Promise<unknown>) => Promise<void>] {
  const running = useSignal(false);
  const run = async (act: () => Promise<unknown>) => {
    if (running.peek()) return;
    running.value = true;
    await act().catch(report);
    running.value = false;
  };
  return [running.value, run];
}

interface Props {
  act(): Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}

/** It is not disabled while its request runs, since it would lose the focus. */
export function ActionButton({ act, class: look = "button small", children }: Props) {
  const [running, run] = useAction();
  return (
    <button type="button" class={look} aria-busy={running} onClick={() => run(act)}>
      {children}
    </button>
  );
}
