import type { Modules } from "./modules.ts";

export interface Frame {
  name: string;
  url: string;
  line: number;
  column: number;
}

/** The end of a frame: `at name (url:1:2)` in Chrome, `name@url:1:2` elsewhere. A path may hold brackets. */
const LOCATION = /(?<=^|[\s(@])([a-z][\w-]{1,20}:\/\/\S+):(\d+):(\d+)(?=\)?\s*$)/;
const MOST_FRAMES = 50;

export function parseFrame(row: string): Frame | null {
  const found = LOCATION.exec(row);
  if (!found?.[1]) return null;
  const name = row.slice(0, found.index).replace(/^\s*at\s|[\s(@]+$/g, "");
  return { name, url: found[1], line: Number(found[2]), column: Number(found[3]) };
}

/** Rows that cannot be mapped stay as they are. */
export async function mapStack(stack: string, modules: Modules, at?: number): Promise<string> {
  const rows = stack.split("\n").map(async (row, index) => {
    const frame = index <= MOST_FRAMES ? parseFrame(row) : null;
    if (!frame) return row;
    const place = await modules.position(frame, { at });
    return place?.line ? row.replace(LOCATION, () => `${place.file}:${place.line}:${place.column}`) : row;
  });
  return (await Promise.all(rows)).join("\n");
}
