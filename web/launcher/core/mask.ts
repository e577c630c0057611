// Keeps credentials from travelling by accident. It goes by names and shapes, so it cannot find every secret.

const SECRET = "password|passwd|passphrase|pwd|secret|token|api[-_]?key|authorization|credentials?|cookie|jwt";
const SECRET_IN_URL = `${SECRET}|signature|session[-_]?id|(?<![a-z])(?:key|sig|code|auth|session|sid|pass|otp)`;

/** A shorter one is too likely to be part of other words. */
const SHORTEST_PASSWORD = 6;
/** Masking a test account's "password" would garble "Wrong password", and give it away. */
const COMMON_WORD = new RegExp(`^(${SECRET})$`, "i");

const USER_INFO = /(\/\/)[^\s/?#]{1,500}@/g;
const PARAMETER = new RegExp(`([?&#;][\\w.%[\\]-]{0,40}?(?:${SECRET_IN_URL})(?:\\]|%5D)?=)[^\\s&#"']+`, "gi");
const AGENT_PATH = /(\/t\/)[\w-]{32,}/g;
const JWT = /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g;
const SCHEME = /\b(Bearer |Basic )(?=[\w.~+/=-]{0,200}[\d_=-])[\w.~+/=-]{8,}/g;
const QUOTED_FIELD = new RegExp(`((?:${SECRET})["']?\\s?[:=]\\s?)("(?:[^"\\\\\\n]|\\\\.)+"|'[^'\\n]+')`, "gi");
const BARE_FIELD = new RegExp(`((?:${SECRET})=|(?:password|api[-_]?key): )(?!\\*\\*\\*)[^\\s&"',;]+`, "gi");
/** What each of the above needs in order to match. Most log lines have none of it, and so cost one search. */
const SUSPECT = new RegExp(`[@=]|/t/|eyJ|Bearer |Basic |${SECRET}`, "i");

function url(address: string): string {
  return address
    .replace(USER_INFO, "$1***@")
    .replace(PARAMETER, "$1***")
    .replace(AGENT_PATH, "$1***")
    .replace(JWT, "***");
}

/** What was last entered in each password field. An app may log it without its name. */
const passwords = new Map<string, string>();

export function notePassword(event: Event): void {
  const { type, name, id, value } = event.composedPath()[0] as HTMLInputElement;
  if (type !== "password" || !(value?.length >= SHORTEST_PASSWORD)) return;
  if (COMMON_WORD.test(value)) passwords.delete(name || id);
  else passwords.set(name || id, value);
}

function text(words: string): string {
  let masked = SUSPECT.test(words)
    ? url(words).replace(SCHEME, "$1***").replace(QUOTED_FIELD, '$1"***"').replace(BARE_FIELD, "$1***")
    : words;
  for (const password of passwords.values()) masked = masked.replaceAll(password, "***");
  return masked;
}

export const mask = { url, text };

export function clip(words: string, limit: number): string {
  return words.length > limit ? `${words.slice(0, limit)}… [${words.length - limit} more characters]` : words;
}
