// How an expectation names an address, a request and words.

import { quote } from "../../dom/text.ts";

export interface RequestPattern {
  method: string | undefined;
  address: string;
  /** Such as `201` or `2xx`. */
  status: string;
}

const REQUEST = /^(?:([a-z]+) +)?((?:\/|https?:\/\/)\S*)(?: +([1-5](?:\d\d|xx)))?$/i;
const LETTER = "[\\p{sc=Latn}\\p{sc=Cyrl}\\p{sc=Grek}\\p{N}]";
/** Words that turn what follows them into its opposite. */
const NEGATION = "(?:\\b(?:[Nn]ot?|NOT?|[Nn]ever)|n['’]t)(?: be| been| yet)? ";

const escaped = (text: string) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");

export function parseRequest(text: string): RequestPattern {
  const [, method, address, status = "2xx"] = text.trim().match(REQUEST) ?? [];
  if (!address)
    throw new Error(`${quote(text)} names no request. Give a method, a path and a status: "POST /api/save 2xx".`);
  return { method: method?.toUpperCase(), address, status: status.toLowerCase() };
}

export const fitsStatus = (wanted: string, status: number) =>
  new RegExp(`^${wanted.replace("xx", "..")}$`).test(`${status}`);

function decoded(text: string): string {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

/**
 * `*` stands for anything but a slash. The origin, the query and the fragment count where the pattern has one, and so
 * does a fragment that is a router's path.
 */
export function fitsAddress(pattern: string, address: string): boolean {
  const url = new URL(address);
  if (!url.protocol.startsWith("http")) return false;
  const parts = [
    pattern.startsWith("/") ? "" : url.origin,
    url.pathname,
    pattern.split("#")[0]?.includes("?") ? url.search : "",
    pattern.includes("#") || /^#!?\/./.test(url.hash) ? url.hash : "",
  ];
  return new RegExp(`^${decoded(pattern).split("*").map(escaped).join("[^/]*")}$`).test(decoded(parts.join("")));
}

/** Whether a longer text says these words: "Saved" is not in "Unsaved" or "Not Saved", nor "5" in "15", "-5" or "5.50". */
export function saysWords(text: string, words: string): boolean {
  const isLetter = new RegExp(LETTER, "u");
  const before = isLetter.test(words.at(0) ?? "") ? `(?<!${LETTER}|${NEGATION})` : "";
  const after = isLetter.test(words.at(-1) ?? "") ? `(?!${LETTER})` : "";
  const [signed, fraction] = [/^\d/.test(words) ? "(?<![-−]|\\d[.,])" : "", /\d$/.test(words) ? "(?![.,]\\d)" : ""];
  return new RegExp(before + signed + escaped(words) + after + fraction, "u").test(text);
}
