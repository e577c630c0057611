// Fills the storage of a new tab of aiti's browser. It runs in a blank page of the origin, with no launcher and no app.

import type { Restored } from "../../protocol/index.ts";
import { leaveHandover } from "../core/handover.ts";
import { type Stored, type StoredDatabase, settled } from "./stored.ts";
import { decode } from "./values.ts";

/** Gives the number of records. */
async function restoreDatabase({ name, version, stores }: StoredDatabase): Promise<number> {
  // A transaction ends at the first wait, so all is decoded before it.
  const records = await Promise.all(
    stores.map(({ records }) => Promise.all(records.map((record) => Promise.all(record.map(decode))))),
  );
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    stores.forEach(({ name, keyPath, autoIncrement, indexes }, at) => {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const { name, keyPath, ...options } of indexes) store.createIndex(name, keyPath, options);
      for (const [key, value] of records[at] ?? [])
        store.put(value, keyPath === null ? (key as IDBValidKey) : undefined);
    });
  };
  (await settled(request)).close();
  return records.flat().length;
}

export async function restore(origin: string, json: string): Promise<Restored> {
  if (location.origin !== origin) throw new Error("The blank page did not load.");
  const stored: Stored = JSON.parse(json);
  const restored: Restored = { localStorage: 0, sessionStorage: 0, indexedDB: 0, notCopied: stored.notCopied };
  for (const area of ["localStorage", "sessionStorage"] as const) {
    try {
      for (const [key, value] of stored[area]) {
        window[area].setItem(key, value);
        restored[area]++;
      }
    } catch {
      restored.notCopied.push(`a part of ${area}, since aiti's browser has no room for it`);
    }
  }
  const refused = (await Promise.allSettled(stored.databases.map(restoreDatabase))).filter((result) => {
    if (result.status === "fulfilled") restored.indexedDB += result.value;
    return result.status === "rejected";
  });
  if (refused.length) restored.notCopied.push(`IndexedDB databases that aiti's browser refused: ${refused.length}`);
  leaveHandover({
    at: 0,
    identity: { epoch: 0 },
    nextRef: 1,
    kept: { entered: stored.entered },
    unsent: { entries: [], dropped: {} },
    ledger: { lastCall: 0, carried: [], results: [] },
    dialogs: { answer: null, notes: [] },
  });
  return restored;
}
