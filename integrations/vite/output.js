// @ts-check
// Copies what this process prints to `aiti join`, which masks it and passes it on to the bridge.

import { inspect } from "node:util";

/** No more waits for a reader. What is printed beyond that is left out of the copy. */
const WAITING_BYTES = 1 << 20;
/** Vite loads a plugin anew at each restart, and the process's streams must be wrapped only once. */
const TAP = Symbol.for("aiti.output");

/** @typedef {{ readers: Map<string, import("node:stream").Writable>, early: Buffer[], earlyBytes: number }} Tap */

/** Starts to keep the output, until it has a reader. Under `aiti dev`, aiti has it already. */
export function keepOutput() {
  if (process.env.AITI_DEV || TAP in process) return;
  /** @type {Tap} */
  const tap = { readers: new Map(), early: [], earlyBytes: 0 };
  Object.defineProperty(process, TAP, { value: tap });

  /** @param {string | Uint8Array} chunk */
  function copy(chunk) {
    const open = [...tap.readers.values()].filter((reader) => reader.writable);
    for (const reader of open) if (reader.writableLength < WAITING_BYTES) reader.write(Buffer.from(chunk));
    if (open.length || tap.earlyBytes >= WAITING_BYTES) return;
    tap.early.push(Buffer.from(chunk));
    tap.earlyBytes += chunk.length;
  }

  for (const stream of [process.stdout, process.stderr]) {
    const { write } = stream;
    stream.write = (/** @type {[string | Uint8Array, ...unknown[]]} */ ...args) => {
      const hasRoom = Reflect.apply(write, stream, args);
      copy(args[0]);
      return hasRoom;
    };
  }
  // Node prints the error that ends it past these streams.
  process.on("uncaughtExceptionMonitor", (error) => {
    if (!process.listenerCount("uncaughtException")) copy(`${inspect(error)}\n`);
  });
}

/**
 * A project's latest reader replaces the one before it, so no line is passed on twice.
 * @type {(root: string, reader: import("node:stream").Writable) => void}
 */
export function copyOutputTo(root, reader) {
  /** @type {Tap | undefined} */
  const tap = Reflect.get(process, TAP);
  if (!tap) return;
  tap.readers.set(root, reader);
  reader.write(Buffer.concat(tap.early.splice(0)));
  tap.earlyBytes = 0;
}
