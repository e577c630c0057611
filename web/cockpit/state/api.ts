// Calls to the bridge that served this cockpit. The token is never sent anywhere else.

import { signal } from "@preact/signals";
import { BridgeError, request } from "../bridge-client.ts";
import { t } from "../i18n.ts";
import { refusalInWords } from "../refusals.ts";
import { keptInBrowser } from "./storage.ts";

export const base = new URL(".", location.href).href.slice(0, -1);

export const token = keptInBrowser<string | null>("token", null);

/** The last failure of something that the human did. */
export const problem = signal<string | null>(null);

/** `path` is under `/bridge/`. With a body it is a POST. Throws the bridge's own explanation. */
export async function api<Result = unknown>(path: string, body?: unknown, signal?: AbortSignal): Promise<Result> {
  const used = token.peek();
  try {
    return await request<Result>(base, path, { token: used, body, signal });
  } catch (error) {
    if (error instanceof BridgeError && error.status === 401 && token.peek() === used) token.value = null;
    throw error;
  }
}

export function explain(error: unknown): string {
  if (error instanceof BridgeError && error.status === 0)
    return t("The bridge does not answer. Start it with `aiti serve`.");
  if (error instanceof BridgeError) return refusalInWords(error);
  return error instanceof Error ? error.message : String(error);
}

/** Shows a failure to the human. */
export function report(error: unknown): void {
  if (!(error instanceof DOMException && error.name === "AbortError")) problem.value = explain(error);
}
