// Tells the bridge which edited files this document has loaded, and whether before or after the edit.

import type { CompareEditsRequest, EditedFile, EditState } from "../../protocol/index.ts";
import { pageAge } from "../core/document-load.ts";
import type { Host } from "../host.ts";

/** So many resources the browser remembers, unless the app has changed that. */
const BUFFERED_RESOURCES = 250;
/** Frameworks gather updates for a moment before they render. */
const RENDER_MS = 100;
const LOAD_MS = 3000;
const CODE_FILE = /\.(?:m?[jt]sx?|vue|svelte|astro|mdx|s?css|sass|less|styl)$/;
/** A folder whose files a server gives out at its root. */
const SERVED_FOLDER = /(?:^|\/)(?:public|static|www|web|client|frontend|app|site|dist)$/;

/** The latest good load of each path. */
const loads = new Map<string, PerformanceResourceTiming>();
let observer: PerformanceObserver | undefined;
/** Loads before this time may be missing from `loads`. */
let completeSince = 0;

function notice(entries: PerformanceEntryList): void {
  for (const entry of entries as PerformanceResourceTiming[]) {
    const path = URL.canParse(entry.name) ? new URL(entry.name).pathname : "";
    const isCode = CODE_FILE.test(path) && !/^(fetch|xmlhttprequest)$/.test(entry.initiatorType);
    if (isCode && !(entry.responseStatus >= 400)) loads.set(path, entry);
  }
}

export function watchLoadedFiles(): void {
  if (observer) return;
  const earlier = performance.getEntriesByType("resource");
  if (earlier.length >= BUFFERED_RESOURCES) completeSince = performance.now();
  notice(earlier);
  observer = new PerformanceObserver((list) => notice(list.getEntries()));
  observer.observe({ type: "resource" });
}

function isAddressOf(file: string, path: string): boolean {
  const own = new URL(file.replace(/[%?#]/g, encodeURIComponent), "http://localhost").pathname;
  if (path.includes("/node_modules/")) return false;
  if (path.endsWith(own)) return true;
  return own.endsWith(path) && (path.lastIndexOf("/") > 0 || SERVED_FOLDER.test(own.slice(0, -path.length)));
}

function loadOf(file: string): PerformanceResourceTiming | undefined {
  const matching = [...loads].filter(([path]) => isAddressOf(file, path));
  return matching.sort(([one], [other]) => one.length - other.length)[0]?.[1];
}

function stateOf({ file, ageMs }: EditedFile, askedAt: number): EditState {
  const [load, editedAt] = [loadOf(file), askedAt - ageMs];
  if (!load) return "unknown";
  if (load.responseEnd >= editedAt) return "current";
  return editedAt < completeSince ? "unknown" : "older";
}

export async function compareEdits({ edits }: CompareEditsRequest, host: Host): Promise<EditState[]> {
  const askedAt = performance.now();
  watchLoadedFiles();
  while (document.readyState !== "complete" && pageAge() < LOAD_MS) await host.sleep(10);
  notice(observer?.takeRecords() ?? []);
  const states = edits.map((edit) => stateOf(edit, askedAt));
  const renderedAt = Math.max(...edits.map(({ file }) => loadOf(file)?.responseEnd ?? 0)) + RENDER_MS;
  if (renderedAt > performance.now()) await host.sleep(renderedAt - performance.now());
  return states;
}
