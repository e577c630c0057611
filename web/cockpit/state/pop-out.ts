// What a page's frame and its pop-out hold in common. It lies in `localStorage`, since either of them may be closed or
// reloading while the other changes it. It also goes through the bridge, since over an app on another site browsers
// give the frame a storage of its own.

import { effect, untracked } from "@preact/signals";
import type { SharedValue } from "../../protocol/index.ts";
import { framed } from "./launcher.ts";
import { connection, isBound, onBridge, tellBridge } from "./live.ts";
import { ownPageId } from "./own-page.ts";

const PREFIX = "aiti.shared.";
const KEPT_MS = 7 * 24 * 3600_000;

function load(key: string): (SharedValue & { savedAt: number }) | undefined {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

function save(value: SharedValue): void {
  try {
    localStorage.setItem(value.key, JSON.stringify({ ...value, savedAt: Date.now() }));
  } catch {
    // Storage is full or blocked. An older value must not win over the one that this tab holds.
    if (load(value.key)) localStorage.removeItem(value.key);
  }
}

const fromBridge = new Map<string, SharedValue>();
/** By key, what to call when the other window may have changed a value. */
const followers = new Map<string, () => void>();

onBridge("shared", ({ values }) => {
  for (const value of values) {
    fromBridge.set(value.key, value);
    followers.get(value.key)?.();
  }
});
addEventListener("storage", ({ key }) => followers.get(key ?? "")?.());

/** The latest change in either window counts, for each name on its own. Returns a function that ends the sharing. */
export function shareWithPopOut<Value>(name: string, read: () => Value, write: (value: Value) => void): () => void {
  return effect(() => {
    if (!isBound() || !ownPageId.value) return;
    const key = `${PREFIX}${ownPageId.value}.${name}`;
    let held: SharedValue | undefined;
    const takeNewest = () => {
      const [stored, carried] = [load(key), fromBridge.get(key)];
      const newest = carried && carried.version > (stored?.version ?? -1) ? carried : stored;
      if (!newest || (held && newest.version <= held.version)) return;
      if (newest !== stored) save(newest);
      held = newest;
      write(JSON.parse(newest.json));
    };
    untracked(takeNewest);
    followers.set(key, takeNewest);
    const stopSaving = effect(() => {
      const json = JSON.stringify(read());
      if (json === held?.json) return;
      // What a window starts with loses to any change, and what a pop-out starts with also loses to the frame's.
      held = { key, json, version: held ? Math.max(Date.now(), held.version + 1) : Number(framed) };
      save(held);
      tellBridge({ type: "share", value: held });
    });
    const stopOffering = effect(() => {
      if (connection.value === "open" && held) tellBridge({ type: "share", value: held });
    });
    return () => {
      stopSaving();
      stopOffering();
      followers.delete(key);
    };
  });
}

/** Nothing tells a cockpit that a page has closed for good, so age decides. */
export function forgetOldPages(): void {
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(PREFIX) && Date.now() - (load(key)?.savedAt ?? 0) > KEPT_MS) localStorage.removeItem(key);
  } catch {
    // Storage is blocked, so it holds nothing.
  }
}
