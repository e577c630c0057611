// The requests and errors of a document from its first script on. An expectation needs those of the load, which come
// before any call watches.

import { onRecord } from "../core/timeline.ts";
import type { Recorded } from "../host.ts";
import { post } from "./channel.ts";

const KEPT_REQUESTS = 1000;
const KEPT_ERRORS = 20;

/** Call before the core starts, which holds its first rows for whoever subscribes next. */
export function recordFromLoad(): () => Recorded[] {
  const requests = new Map<string, Recorded>();
  const errors: Recorded[] = [];
  onRecord((row) => {
    if ("request" in row) requests.set(row.request.id, row);
    else if (row.log.level === "error" && errors.length < KEPT_ERRORS) {
      errors.push(row);
      // The document may redirect before a call watches it, and before its timeline has left.
      post({ error: { text: row.log.text.toWellFormed() } });
    }
    if (requests.size > KEPT_REQUESTS) requests.delete(requests.keys().next().value as string);
  });
  return () => [...requests.values(), ...errors];
}
