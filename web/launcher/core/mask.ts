// Keeps credentials from travelling by accident. It goes by names and shapes, so it cannot find every secret.

import { stringify } from "./natives.ts";

const SECRET = "password|passwd|passphrase|pwd|secret|token|api[-_]?key|authorization|credentials?|cookie|jwt";
const NAME = `(?:${SECRET})(?:[-_]?(?:confirm|confirmation|key|\\d))?`;
const SECRET_IN_URL = `${NAME}|signature|session[-_]?id|(?<![a-z])(?:key|sig|code|auth|session|sid|pass|pw|otp)`;
/** Unlike a word, it has a digit or a sign. */
const TOKEN = "(?=[\\w.~+/=-]{0,200}[\\d_=-])[\\w.~+/=-]{8,}";

/** A shorter one is too likely to be part of other words. */
const SHORTEST_PASSWORD = 6;
/** Masking a test account's "password" would garble "Wrong password", and give it away. */
const COMMON_WORD = new RegExp(`^(${SECRET})$`, "i");

const USER_INFO = /(\/\/)[^\s/?#]{1,500}@/g;
const PARAMETER = new RegExp(
  `((?:[?&#;]|%3F|%26)[\\w.%[\\]-]{0,40}?(?:${SECRET_IN_URL})(?:\\]|%5D)?(?:=|%3D))[^\\s&#"'<]+`,
  "gi",
);
const AGENT_PATH = /(\/t\/)[\w-]{32,}/g;
const JWT = /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g;
const SCHEME = new RegExp(`\\b(Bearer |Basic )${TOKEN}`, "g");
const HEADER = /(cookie: (?=[\w-]+=)|authorization: (?:Bearer|Basic|Token) (?!undefined|null))(?:; |[^\s"'])+/gi;
const LABELLED = new RegExp(`(${NAME}(?::| =) )${TOKEN}`, "gi");
/** In JSON that is itself a string, such as the body in a logged request. */
const ESCAPED_FIELD = new RegExp(`(${NAME}\\\\":\\\\").+?(?=\\\\"[,}]|$)`, "gi");
const QUOTED_FIELD = new RegExp(`(${NAME}["']?\\s?[:=]\\s?)("(?:[^"\\\\\\n]|\\\\.)+"|'[^'\\n]+')`, "gi");
const BARE_FIELD = new RegExp(`(${NAME}=|(?:password|api[-_]?key): )(?!\\*\\*\\*)[^\\s&"',;]+`, "gi");
/** What each of the above needs in order to match. Most log lines have none of it, and so cost one search. */
const SUSPECT = new RegExp(`[@=]|%3D|/t/|eyJ|Bearer |Basic |${SECRET}`, "i");

function url(address: string): string {
  return address
    .replace(USER_INFO, "$1***@")
    .replace(PARAMETER, "$1***")
    .replace(AGENT_PATH, "$1***")
    .replace(JWT, "***");
}

/** The spellings of what was last entered in each password field. An app may log it without its name. */
const entries = new WeakMap<object, string[]>();
const current = new Set<string[]>();
/** The longest first, since one may hold another. */
let passwords: string[] = [];

/** A field stays a password's after a "show" button has changed its type. */
function notePassword(field: HTMLInputElement, isSecret = field.type === "password"): void {
  const earlier = entries.get(field);
  if (!isSecret && !earlier) return;
  entries.set(field, earlier ?? []);
  const { value } = field;
  if (!(value?.length >= SHORTEST_PASSWORD)) return;
  const inForm = String(new URLSearchParams({ "": value })).slice(1);
  const spellings = [value, stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed()), inForm];
  entries.set(field, spellings);
  current.delete(earlier as string[]);
  if (!COMMON_WORD.test(value)) current.add(spellings);
  passwords = [...new Set([...current].flat())].sort((a, b) => b.length - a.length);
}

function text(words: string): string {
  let masked = SUSPECT.test(words)
    ? [HEADER, SCHEME, LABELLED, ESCAPED_FIELD, BARE_FIELD].reduce(
        (rest, shape) => rest.replace(shape, "$1***"),
        url(words).replace(QUOTED_FIELD, '$1"***"'),
      )
    : words;
  for (const password of passwords) masked = masked.replaceAll(password, "***");
  return masked;
}

export const mask = { url, text, notePassword };

export function clip(words: string, limit: number): string {
  return words.length > limit ? `${words.slice(0, limit)}… [${words.length - limit} more characters]` : words;
}
