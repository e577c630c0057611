// Loads the launcher's other parts on first use.

import type { Op } from "../../protocol/calls.ts";
import type { Host, Operations } from "../host.ts";
import { showNote } from "./button.ts";
import * as connection from "./connection.ts";
import * as link from "./link.ts";

const PART_OF = {
  snapshot: "engine",
  act: "engine",
  compareEdits: "engine",
  inFrame: "engine",
  exec: "commands",
  dialogs: "commands",
  fillForm: "commands",
  pick: "picker",
  relocate: "picker",
  mapStack: "sources",
  redraw: "redraw",
  inspect: "inspect",
} as const satisfies Record<Exclude<Op, "flush">, string>;

/** The requests that a part must handle. */
export type OpsOf<Part> = {
  [Name in keyof typeof PART_OF]: (typeof PART_OF)[Name] extends Part ? Name : never;
}[keyof typeof PART_OF];

/** Runs one of a part's exports for the human. If the part does not load, a note tells them why. */
export function callPart(host: Host, part: string, entry: string) {
  host.load<Record<string, (host: Host) => void>>(part).then(
    (exports) => exports[entry]?.(host),
    async (error) => {
      const obstacles = link.ready() ? undefined : await connection.loadObstacles();
      showNote(connection.obstacle ?? obstacles?.notRunning(host.bridge) ?? error.message);
    },
  );
}

export async function loadOperation(host: Host, op: Exclude<Op, "flush">) {
  const part = op in PART_OF ? await host.load<{ operations: Partial<Operations<Op>> }>(PART_OF[op]) : undefined;
  const operation = part?.operations[op];
  if (!operation) throw new Error(`This page's launcher is too old to know "${op}". Reload the page.`);
  return operation;
}

/** `bases` are tried in turn: a module of another origin needs CORS, which not every static host offers. */
export function createLoader(bases: () => string[], bundled?: (name: string) => unknown): Host["load"] {
  const parts = new Map<string, Promise<unknown>>();
  let failures = 0;

  async function fetchPart(name: string) {
    const own = bundled?.(name);
    if (own) return own;
    const urls = [...new Set(bases().map((base) => new URL(`aiti-${name}.js`, base).href))];
    for (const url of urls) {
      try {
        // The browser remembers a failed import by its URL.
        return await import(failures ? `${url}?retry=${failures}` : url);
      } catch {
        failures++;
      }
    }
    parts.delete(name);
    throw new Error(`The page could not load ${urls[0]}. Check its server, and the page's Content-Security-Policy.`);
  }

  return <Part>(name: string) => {
    if (!parts.has(name)) parts.set(name, fetchPart(name));
    return parts.get(name) as Promise<Part>;
  };
}
