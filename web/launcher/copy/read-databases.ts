// Reads the origin's IndexedDB within a budget. Small stores come first, since a sign-in is small and a cache is not.

import { count, quote } from "../dom/text.ts";
import type { Host } from "../host.ts";
import { type StoredDatabase, type StoredObjects, settled } from "./stored.ts";
import { encode, Uncopyable } from "./values.ts";

const RECORDS_PER_STORE = 20_000;
const RECORDS_PER_READ = 100;
/** A database does not answer while another tab holds up its upgrade, or a long write. */
const ANSWER_MS = 3000;
const READ_MS = 10_000;

export interface Budget {
  bytes: number;
  notCopied: string[];
}

interface Found {
  database: IDBDatabase;
  store: StoredObjects;
  size: number;
}

export const bytesOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(JSON.stringify(value))).length;

function inTime<Result>(work: Promise<Result>, host: Host): Promise<Result> {
  const late = host.sleep(ANSWER_MS).then(() => Promise.reject(new Uncopyable("it did not answer in time")));
  return Promise.race([work, late]);
}

/** The browser's own words may quote a value. */
const reasonOf = (error: unknown) => (error instanceof Uncopyable ? error.message : "it could not be read");

async function open(name: string, host: Host): Promise<IDBDatabase> {
  const request = indexedDB.open(name);
  // It has been deleted since it was listed, and must not be made anew.
  request.onupgradeneeded = () => request.transaction?.abort();
  const opening = settled(request);
  const database = await inTime(opening, host).catch((error) => {
    opening.then((late) => late.close()).catch(() => {});
    throw error;
  });
  database.onversionchange = () => database.close();
  return database;
}

async function describe(database: IDBDatabase, name: string): Promise<Found> {
  const store = database.transaction(name).objectStore(name);
  const indexes = Array.from(store.indexNames, (name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  const { keyPath, autoIncrement } = store;
  return {
    database,
    store: { name, keyPath, autoIncrement, indexes, records: [] },
    size: await settled(store.count()),
  };
}

/** A store that does not fit stays empty, since an app can fill an empty cache and is misled by half of one. */
async function readRecords({ database, store, size }: Found, budget: Budget, deadline: number, host: Host) {
  if (size > RECORDS_PER_STORE) throw new Uncopyable("it is too large");
  const records: StoredObjects["records"] = [];
  const skipped: string[] = [];
  let room = budget.bytes;
  for (let range: IDBKeyRange | null = null; size; ) {
    if (host.steps.now() > deadline) throw new Uncopyable("the time for reading ran out");
    const source = database.transaction(store.name).objectStore(store.name);
    const reads = [
      settled(source.getAllKeys(range, RECORDS_PER_READ)),
      settled(source.getAll(range, RECORDS_PER_READ)),
    ];
    const [keys = [], values = []]: unknown[][] = await inTime(Promise.all(reads), host);
    for (const [at, key] of keys.entries()) {
      try {
        records.push([await encode(key, room), await encode(values[at], room)]);
        room -= bytesOf(records.at(-1));
      } catch (error) {
        skipped.push(reasonOf(error));
      }
      if (room < 0) throw new Uncopyable("it is too large");
    }
    if (keys.length < RECORDS_PER_READ) break;
    range = IDBKeyRange.lowerBound(keys.at(-1), true);
  }
  budget.bytes = room;
  store.records = records;
  return skipped;
}

export async function readDatabases(budget: Budget, host: Host): Promise<StoredDatabase[]> {
  const deadline = host.steps.now() + READ_MS;
  const leaveOut = (what: string, reason: string) => budget.notCopied.push(`IndexedDB${what}, since ${reason}`);
  const opened: IDBDatabase[] = [];
  const found: Found[] = [];
  const databases: StoredDatabase[] = [];
  const list = async ({ name = "" }: IDBDatabaseInfo) => {
    try {
      const database = await open(name, host);
      opened.push(database);
      const stores = await inTime(
        Promise.all(Array.from(database.objectStoreNames, (one) => describe(database, one))),
        host,
      );
      found.push(...stores);
      databases.push({ name, version: database.version, stores: stores.map(({ store }) => store) });
    } catch (error) {
      leaveOut(` ${quote(name)}`, reasonOf(error));
    }
  };
  try {
    await Promise.all((await inTime(indexedDB.databases(), host)).map(list));
  } catch (error) {
    leaveOut("", reasonOf(error));
  }
  for (const one of found.sort((first, second) => first.size - second.size)) {
    const where = ` ${quote(one.database.name)}, store ${quote(one.store.name)}`;
    try {
      const skipped = await readRecords(one, budget, deadline, host);
      if (skipped[0]) leaveOut(`${where}: ${count(skipped.length, "record")}`, skipped[0]);
    } catch (error) {
      leaveOut(`${where}: ${count(one.size, "record")}`, reasonOf(error));
    }
  }
  for (const database of opened) database.close();
  return databases;
}
