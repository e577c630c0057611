// What a call observed, in as few words as tell the truth.

import type { RequestRow } from "../../protocol/index.ts";
import { squeeze } from "../dom/aria.ts";
import type { Host } from "../host.ts";
import { clip } from "./outline/line.ts";
import type { Watch } from "./watch/watch.ts";

const LISTED_REQUESTS = 6;
const LISTED_ERRORS = 4;

const failed = ({ status }: RequestRow) => status === 0 || (status ?? 0) >= 400;

export const shortUrl = (url: string) =>
  clip(url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url, 160);

function listed(lines: string[], most: number, rest: string): string[] {
  return lines.length > most ? [...lines.slice(0, most), `… ${lines.length - most} more in ${rest}`] : lines;
}

/** Everything but the outline. Failed requests come first, so that no cap hides them. */
export function events(watch: Watch, host: Host): string[] {
  const requests = [...watch.requests.values()]
    .sort((a, b) => Number(failed(b)) - Number(failed(a)))
    .map(({ kind, method, url, status, error }) => {
      return `request: ${method || kind} ${shortUrl(url)} → ${status === null ? "pending" : status || `failed (${error})`}`;
    });
  const errors = [...watch.errors.keys()].map((text) => `console error: ${clip(squeeze(text), 400)}`);
  if (!watch.passive) for (const dialog of host.dialogs.take()) watch.notes.add(dialog);
  return [
    ...watch.notes,
    ...listed(requests, LISTED_REQUESTS, "page_network"),
    ...listed(errors, LISTED_ERRORS, "page_logs"),
  ];
}
