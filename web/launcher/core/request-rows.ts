// Makes the timeline's requests. The bridge parses their headers, and joins what belongs together.

import type { BodyExcerpt, RequestKind, RequestRow } from "../../protocol/index.ts";
import { describe } from "./describe.ts";
import { mask, maskAndClip } from "./mask.ts";
import { attempt, now } from "./natives.ts";
import { add, tellListeners } from "./timeline.ts";

export const URL_CHARS = 2000;
const HEADERS_CHARS = 4000;
const BODY_CHARS = 16_000;
/** A framework's debug page may name its exception far from its start. */
const FAILURE_CHARS = 128_000;
/** No more of a body is read or searched. */
export const READ_LIMIT = 1_000_000;

const idPrefix = now().toString(36).slice(-5);
let requestCount = 0;

export type RecordedRequest = ReturnType<typeof beginRequest>;

export function excerpt(text: string, limit: number): BodyExcerpt {
  const start = mask.start(text.slice(0, limit * 2), limit);
  return { text: start.slice(0, limit), cut: Math.max(start.length, text.length / 2) > limit };
}

/** What the app sends. A file in a form stands as its name, and binary data as its type. */
function textOf(body: unknown): string {
  const kind = Object.prototype.toString.call(body);
  if (!/FormData|URLSearchParams/.test(kind)) return describe(body);
  const fields = [...(body as FormData)].map(([name, value]) => [name, (value as File).name ?? value]);
  return `${new URLSearchParams(fields)}`;
}

/** `isReported`: an action's report tells of the request, and waits for its end. */
export function beginRequest(
  view: Window,
  kind: RequestKind,
  method: string,
  url: unknown,
  isReported = false,
  ts = now(),
) {
  const address = attempt(() => new URL(`${url}`, view.document.baseURI).href) ?? describe(url);
  const row: { type: "request" } & RequestRow = {
    type: "request",
    id: `${idPrefix}-${++requestCount}`,
    ts,
    kind,
    method: method.toUpperCase(),
    url: maskAndClip(address, URL_CHARS),
    status: null,
  };
  const change = (fields: Partial<RequestRow>) => add(Object.assign(row, fields), true);
  const report = () => isReported && tellListeners({ request: { ...row } });
  add(row);
  report();

  return {
    id: row.id,
    ts,
    change,
    /** `headers` has a line for each. */
    sent(body: unknown, headers = "") {
      change({
        requestHeaders: maskAndClip(headers, HEADERS_CHARS),
        requestBody: body ? excerpt(textOf(body), BODY_CHARS) : undefined,
      });
    },
    /** The status is 0 where the browser keeps it from the page. */
    answered(status: number, statusText = "", headers = "", durationMs = now() - ts) {
      change({ status, statusText, durationMs, responseHeaders: maskAndClip(headers, HEADERS_CHARS) });
      report();
    },
    failed(error: string) {
      change({ status: 0, durationMs: now() - ts, error: maskAndClip(error, URL_CHARS) });
      report();
    },
    received(text: string) {
      const failed = (row.status ?? 0) >= 400;
      const telling = failed ? text.slice(0, READ_LIMIT).replace(/<(style|svg)\b.*?(<\/\1>|$)/gs, "") : text;
      change({ responseBody: excerpt(telling, failed ? FAILURE_CHARS : BODY_CHARS) });
    },
  };
}
