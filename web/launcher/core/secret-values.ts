// Finds what a secret field has held in text. It goes by hashes, so that no secret itself is left in sessionStorage.

import { stringify } from "./natives.ts";
import { NAME } from "./secret-patterns.ts";

export interface Fingerprint {
  length: number;
  hash: number;
  /** Short, or a mere word or number. It counts only where it stands alone, and not within an id or a price. */
  plain: boolean;
}

const BASE = 0x2c9277b5;
/** Masking a test account's "password" would garble "Wrong password", and give it away. */
const isCommonWord = new RegExp(`^${NAME}$`, "i");

const extend = (hash: number, code: number) => (Math.imul(hash, BASE) + code) | 0;

/** One for each spelling: as it is, in JSON, in an address and in a form's body. */
export function fingerprintsOf(value: string): Fingerprint[] {
  if (value.length < 6 ? !/^(?=.*\d)\w{4,}$/.test(value) : isCommonWord.test(value) || !value.trim()) return [];
  const inForm = String(new URLSearchParams({ "": value })).slice(1);
  return [value, stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed()), inForm].map((spelling) => ({
    length: spelling.length,
    hash: spelling.split("").reduce((hash, unit) => extend(hash, unit.charCodeAt(0)), 0),
    plain: /^(.{1,5}|\d{1,11}|[a-z]{1,11})$/i.test(value),
  }));
}

/** An escape of JSON or of a URL ends in a letter or digit, but is no part of a word. */
function standsAlone(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 3), start).replace(/(%\w\w|\\[nt])$/, " ");
  return !/([a-z\d]|\d\.)$/i.test(before) && !/^([a-z\d]|\.\d)/i.test(text.slice(end, end + 2));
}

/** A Rabin-Karp search. */
function maskOne(text: string, { length, hash, plain }: Fingerprint): string {
  let masked = "";
  let copied = 0;
  let rolling = 0;
  let weight = 1;
  for (let end = 1; end <= text.length; end++) {
    const start = end - length;
    rolling = extend(rolling, text.charCodeAt(end - 1));
    if (start > 0) rolling = (rolling - Math.imul(text.charCodeAt(start - 1), weight)) | 0;
    else weight = Math.imul(weight, BASE);
    if (rolling !== hash || start < copied || (plain && !standsAlone(text, start, end))) continue;
    masked += `${text.slice(copied, start)}***`;
    copied = end;
  }
  return masked + text.slice(copied);
}

export const maskFingerprints = (text: string, fingerprints: Fingerprint[]) => fingerprints.reduce(maskOne, text);
