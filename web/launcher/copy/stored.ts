// What `read.ts` takes from one tab, and `restore.ts` puts into another.

import type { Encoded } from "./values.ts";

export interface StoredIndex extends IDBIndexParameters {
  name: string;
  keyPath: string | string[];
}

export interface StoredObjects extends IDBObjectStoreParameters {
  name: string;
  indexes: StoredIndex[];
  records: [key: Encoded, value: Encoded][];
}

export interface StoredDatabase {
  name: string;
  version: number;
  stores: StoredObjects[];
}

export interface Stored {
  localStorage: [string, string][];
  sessionStorage: [string, string][];
  databases: StoredDatabase[];
  /** The fingerprints of what was entered in secret, so that the copy masks it too. */
  entered: unknown;
  notCopied: string[];
}

export const settled = <Result>(request: IDBRequest<Result>) =>
  new Promise<Result>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
