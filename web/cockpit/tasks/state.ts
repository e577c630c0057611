// The queue lives in the project's files, which other processes write too. So the cockpit asks, and asks again.

import { signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { TaskRow } from "../../protocol/index.ts";
import { api, explain } from "../state/api.ts";
import { inView } from "../state/live.ts";
import { keptInBrowser, keptInTab } from "../state/storage.ts";

export const BUSY_MS = 500;
export const IDLE_MS = 5000;

export const isOpen = ({ status }: TaskRow) => status === "pending" || status === "running" || status === "gated";

/** Kept, since the fix itself usually reloads the page and the cockpit's frame with it. */
export const expandedId = keptInTab<string | null>("task.expanded", null);
export const hiddenIds = keptInBrowser<string[]>("task.hidden", []);
export const preferredRuntime = keptInBrowser("task.runtime", "codex");

const changes = signal(0);

/** Has everything on screen ask again now. */
export function refresh(): void {
  changes.value++;
}

/** Follows a GET route while the cockpit is in view. `pause` gives the wait before the next request. */
export function usePolled<Answer>(path: string, pause: (answer: Answer) => number) {
  const answer = useSignal<Answer | null>(null);
  const failure = useSignal<string | null>(null);
  useEffect(() => {
    if (!inView.value) return;
    const leaving = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const ask = async () => {
      let wait = IDLE_MS;
      try {
        const fresh = await api<Answer>(path, undefined, leaving.signal);
        answer.value = fresh;
        failure.value = null;
        wait = pause(fresh);
      } catch (error) {
        if (!leaving.signal.aborted) failure.value = explain(error);
      }
      if (!leaving.signal.aborted) timer = setTimeout(ask, wait);
    };
    ask();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, inView.value, changes.value]);
  return { answer: answer.value, failure: failure.value };
}
