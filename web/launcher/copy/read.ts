// Reads what a copy of this tab needs. The result goes to aiti's browser, and never to an agent.

import type { ReadTabRequest, TabState } from "../../protocol/index.ts";
import { quote } from "../dom/text.ts";
import type { Host } from "../host.ts";
import { cookieAttributes, showCookies } from "./read-cookies.ts";
import { type Budget, bytesOf, readDatabases } from "./read-databases.ts";
import type { Stored } from "./stored.ts";

/** A call's result may have 16 MiB. */
const BYTES = 12 * 2 ** 20;

function readArea(name: "localStorage" | "sessionStorage", budget: Budget): [string, string][] {
  try {
    const area = window[name];
    const keys = Array.from({ length: area.length }, (_, at) => area.key(at) ?? "");
    const entries = keys
      .filter((key) => !key.startsWith("__aiti"))
      .map((key): [string, string] => [key, area.getItem(key) ?? ""]);
    return entries.filter((entry) => {
      const bytes = bytesOf(entry);
      if (bytes > budget.bytes) {
        budget.notCopied.push(`${name} ${quote(entry[0])}, since it is too large`);
        return false;
      }
      budget.bytes -= bytes;
      return true;
    });
  } catch {
    budget.notCopied.push(`${name}, since the browser keeps it from the page`);
    return [];
  }
}

export async function readTab({ ticket }: ReadTabRequest, host: Host): Promise<TabState> {
  const budget: Budget = { bytes: BYTES, notCopied: [] };
  const [localStorage, sessionStorage] = [readArea("localStorage", budget), readArea("sessionStorage", budget)];
  const databases = await readDatabases(budget, host);
  if (navigator.serviceWorker?.controller) budget.notCopied.push("the service worker and its caches");
  const notCopied = budget.notCopied.map((line) => host.mask.text(line));
  const stored: Stored = { localStorage, sessionStorage, databases, entered: host.kept.entered, notCopied };
  if (ticket) await showCookies(ticket, host);
  return {
    url: location.href,
    cookies: document.cookie,
    cookieAttributes: await cookieAttributes(),
    storage: JSON.stringify(stored),
  };
}
