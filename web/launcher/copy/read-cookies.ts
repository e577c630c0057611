// Shows the tab's cookies to aiti's proxy or plugin, which tells the bridge. `src/browser/cookie_tickets.rs` has the rest.

import type { CookieFolders } from "../../protocol/index.ts";
import type { Host } from "../host.ts";

const FOLDERS = 60;
const ANSWER_MS = 4000;

/** "/a/b" is in "/a" and "/a/b". */
const foldersOf = (path: string) =>
  path
    .replace(/\/+$/, "")
    .split("/")
    .map((_, at, names) => names.slice(0, at + 1).join("/"));

/** The proxy has not seen a cookie set if it started later, but the app's requests show where one may be. */
function requestedPaths(): string[] {
  const entries = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
  return entries
    .filter(({ initiatorType }) => initiatorType === "fetch" || initiatorType === "xmlhttprequest")
    .map(({ name }) => new URL(name))
    .filter(({ origin, pathname }) => origin === location.origin && !pathname.includes("/__aiti/"))
    .map(({ pathname }) => pathname);
}

export async function showCookies(ticket: string, host: Host): Promise<void> {
  const signal = AbortSignal.timeout(ANSWER_MS);
  const { fetch } = host;
  const show = (folder: string) =>
    fetch(`${location.origin}${folder}/__aiti/cookies`, {
      method: "POST",
      headers: { "x-aiti-ticket": ticket },
      redirect: "error",
      signal,
    })
      .then((response) => response.json() as Promise<Partial<CookieFolders> | null>)
      .catch(() => null);
  const known = (await show(""))?.folders;
  if (!Array.isArray(known)) return;
  const requested = requestedPaths().flatMap(foldersOf);
  requested.sort((first, second) => first.length - second.length);
  const folders = new Set([...known, ...foldersOf(location.pathname), ...requested]);
  await Promise.all(
    [...folders]
      .filter((folder) => folder.startsWith("/"))
      .slice(0, FOLDERS)
      .map(show),
  );
}

/** The attributes of the cookies that scripts see, where the browser tells them. */
export async function cookieAttributes(): Promise<string[]> {
  type Told = { name?: string; path?: string; domain?: string | null; sameSite?: string; secure?: boolean };
  const cookies: Told[] = (await window.cookieStore?.getAll().catch(() => [])) ?? [];
  return cookies
    .filter(({ path }) => path)
    .map(({ name, path, domain, sameSite, secure }) =>
      [
        name,
        `Path=${path}`,
        `SameSite=${sameSite}`,
        ...(domain ? [`Domain=${domain}`] : []),
        secure ? "Secure" : "",
      ].join(";"),
    );
}
