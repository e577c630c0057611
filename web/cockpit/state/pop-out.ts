// What a page's frame and its pop-out hold in common. It lies in `localStorage`, since either of them may be closed or
// reloading while the other changes it.

import { effect, untracked } from "@preact/signals";
import { isBound } from "./live.ts";
import { ownPageId } from "./own-page.ts";

const PREFIX = "aiti.shared.";
const KEPT_MS = 7 * 24 * 3600_000;

interface Stored<Value> {
  at: number;
  value: Value;
}

function load<Value>(key: string): Stored<Value> | null {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function save(key: string, value: unknown): void {
  try {
    localStorage.setItem(key, JSON.stringify({ at: Date.now(), value }));
  } catch {
    // Storage is full or blocked. An older value must not win over the one that this tab holds.
    if (load(key)) localStorage.removeItem(key);
  }
}

/** What is stored for the page wins over what `read` gives at first. Each name is written on its own. */
export function shareWithPopOut<Value>(name: string, read: () => Value, write: (value: Value) => void): void {
  effect(() => {
    if (!isBound() || !ownPageId.value) return;
    const key = `${PREFIX}${ownPageId.value}.${name}`;
    let agreed: string | undefined;
    const take = () => {
      const stored = load<Value>(key);
      if (!stored) return;
      agreed = JSON.stringify(stored.value);
      write(stored.value);
    };
    untracked(take);
    const stop = effect(() => {
      const value = read();
      if (JSON.stringify(value) === agreed) return;
      agreed = JSON.stringify(value);
      save(key, value);
    });
    const follow = (event: StorageEvent) => event.key === key && take();
    addEventListener("storage", follow);
    return () => {
      stop();
      removeEventListener("storage", follow);
    };
  });
}

/** Nothing tells a cockpit that a page has closed for good, so age decides. */
export function forgetOldPages(): void {
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(PREFIX) && Date.now() - (load(key)?.at ?? 0) > KEPT_MS) localStorage.removeItem(key);
  } catch {
    // Storage is blocked, so it holds nothing.
  }
}
