import { type Signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { report } from "../state/api.ts";

const TYPING_PAUSE_MS = 200;

/** What `find` gave for the latest query. It is asked once the typing pauses, or at once for an empty query. */
export function useSearch<Found>(
  query: string,
  find: (query: string, signal: AbortSignal) => Promise<Found>,
): Signal<Found | null> {
  const found = useSignal<Found | null>(null);
  useEffect(() => {
    const superseded = new AbortController();
    const run = async () => {
      found.value = await find(query, superseded.signal);
    };
    const timer = setTimeout(() => run().catch(report), query ? TYPING_PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [query]);
  return found;
}
