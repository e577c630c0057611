// Shortening, quoting and matching the page's words.

import { squeeze } from "./aria.ts";
import { maskStart } from "./secrets.ts";

/** Half of a surrogate pair is not valid in the bridge's JSON. */
export function clip(text: string, length: number): string {
  const masked = text.length > length ? maskStart(text, length) : text;
  return masked.length > length ? `${masked.slice(0, length).toWellFormed()}…` : masked;
}

export const quote = (text: string, length = 80) => JSON.stringify(clip(text, length));

export const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Spaces differ between the source and the screen, so they do not count in a match. */
export const withoutSpaces = (text: string) => text.replace(/\s+/g, "");

export const holdsWords = (text: string, wanted: string) =>
  squeeze(text).toLowerCase().includes(squeeze(wanted).toLowerCase());

/** How well words match, best first: letter for letter, but for their case, or as a part of a longer text. */
export const FITS = ["exact", "case", "part"] as const;
export type Fit = (typeof FITS)[number];

/** Returns the test of how well the best of some texts matches. */
export function fitTest(wanted: string): (texts: string[]) => Fit | undefined {
  const [exact, folded] = [withoutSpaces(wanted), withoutSpaces(wanted).toLowerCase()];
  return (texts) => {
    if (texts.some((text) => withoutSpaces(text) === exact)) return "exact";
    if (texts.some((text) => withoutSpaces(text).toLowerCase() === folded)) return "case";
    return texts.some((text) => holdsWords(text, wanted)) ? "part" : undefined;
  };
}
