// Turbopack serves many modules in one chunk, and rewrites the chunk when one is edited. A stack counts its lines in the
// chunk as the page loaded it or, after a hot update, in the one module. Neither is what today's map describes.

import type { Frame } from "./stack.ts";

interface Module {
  id: string;
  /** The chunk's line on which it opens, from 1. */
  start: number;
  rows: string[];
}

/** Where a frame's code stands in the chunk that is served now. */
export interface Moved {
  /** The module's file, as the compiler names it. */
  name?: string;
  /** Absent if the code is gone, or cannot be found. */
  line?: number;
}

const OPENING = /"(\[[^"]+)"[,:] ?\(+(?:function\()?__turbopack_context__/;

export const isChunk = (code: string) => /globalThis\W+TURBOPACK/.test(code.slice(0, 200));

/** The module that a hot update ran under this address. */
export function hotModuleOf(url: string): string | null {
  return url.includes("/_next/") && url.includes("id=%25") ? new URL(decodeURI(url)).searchParams.get("id") : null;
}

function modulesOf(chunk: string): Module[] {
  const modules: Module[] = [];
  for (const [index, row] of chunk.split("\n").entries()) {
    const id = OPENING.exec(row)?.[1];
    if (id) modules.push({ id, start: index + 1, rows: [] });
    else modules.at(-1)?.rows.push(row);
  }
  return modules;
}

/** `[project]/app/page.jsx [app-client] (ecmascript)` */
const fileOf = (id: string) => id.replace(/ \[[\w-]+\] \(.*$/, "");

export function fromHotUpdate({ line }: Frame, id: string, served: string): Moved {
  const now = modulesOf(served).find((each) => each.id === id);
  return { name: fileOf(id), line: now && line <= now.rows.length + 1 ? now.start + line - 1 : undefined };
}

export function fromChunk({ line }: Frame, loaded: string, served: string): Moved {
  if (loaded === served) return { line };
  const then = modulesOf(loaded).findLast(({ start }) => start <= line);
  if (!then) return {};
  const now = modulesOf(served).find(({ id }) => id === then.id);
  const same = now?.rows.join("\n") === then.rows.join("\n");
  return { name: fileOf(then.id), line: now && same ? now.start + line - then.start : undefined };
}
