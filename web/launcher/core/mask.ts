// Keeps secrets from leaving the page: those that were entered in it, and those that a name or a shape gives away.

import { isSecret, maskEntered } from "./secret-fields.ts";
import { maskPatterns } from "./secret-text.ts";

/** How far past a cut a secret may reach and still be known by its shape. */
const LOOKAHEAD = 4000;

const text = (words: string) => maskPatterns(maskEntered(words));

/** Masks as much as a text needs before it is cut at `length`, since half a secret would not be recognised. */
function start(words: string, length: number): string {
  const rest = words.slice(length + LOOKAHEAD);
  const masked = text(words.slice(0, length + LOOKAHEAD));
  // Masking shortens a text, which may bring the rest into view.
  return rest && masked.length < length + LOOKAHEAD / 2 ? text(words) : masked + rest;
}

/** A copy of plain data with every string masked. */
function all<Data>(data: Data): Data {
  if (typeof data === "string") return text(data) as Data;
  if (typeof data !== "object" || !data) return data;
  if (Array.isArray(data)) return data.map(all) as Data;
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, all(value)])) as Data;
}

export const mask = { url: text, text, start, all, isSecret };

export function clip(words: string, limit: number): string {
  return words.length > limit ? `${words.slice(0, limit)}… [${words.length - limit} more characters]` : words;
}

export const maskAndClip = (words: string, limit: number) => clip(start(words, limit), limit);
