// A script cannot read a sheet that is linked from another origin without `crossorigin`, as from a CDN. Most such
// servers allow CORS all the same, so a copy is fetched and parsed. No document adopts it.

import { rulesOf, sheetsOf } from "../../dom/style-sheets.ts";
import type { Host } from "../../host.ts";
import type { Tree } from "./rules.ts";

export interface Copy {
  sheet: CSSStyleSheet;
  url: string;
  text: string;
}

export type Copies = Map<CSSStyleSheet, Copy>;

const PATIENCE_MS = 3000;

/** Kept across reports: a loaded sheet never changes, and each refusal is an error in the human's console. */
const fetched = new WeakMap<CSSStyleSheet, Promise<Copy | undefined>>();

function unreadableIn(sheet: CSSStyleSheet | null | undefined): CSSStyleSheet[] {
  if (!sheet || sheet.disabled) return [];
  return rulesOf(sheet)?.flatMap((rule) => unreadableIn((rule as Partial<CSSImportRule>).styleSheet)) ?? [sheet];
}

async function copyOf(url: string, host: Host): Promise<Copy | undefined> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await host.fetch(url, { headers: { accept: "text/css" }, cache: "force-cache", signal });
  if (!response.ok) return undefined;
  const [sheet, text] = [new CSSStyleSheet(), await response.text()];
  sheet.replaceSync(text);
  return { sheet, url, text };
}

/** The copies, by the sheets that they stand for. */
export async function copyForeignSheets(trees: Tree[], host: Host): Promise<Copies> {
  const copies: Copies = new Map();
  const copying = trees
    .flatMap(sheetsOf)
    .flatMap(unreadableIn)
    .map(async (sheet) => {
      if (!fetched.has(sheet) && sheet.href)
        fetched.set(
          sheet,
          copyOf(sheet.href, host).catch(() => undefined),
        );
      const copy = await fetched.get(sheet);
      if (copy) copies.set(sheet, copy);
    });
  await Promise.all(copying);
  return copies;
}
