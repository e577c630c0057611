// In state, a secret is known by the key that holds it. The same value may stand elsewhere under no name, as when a
// selector returns it, so the values are collected first.

import { attempt } from "../../core/natives.ts";
import { maskLabelled, maskPatterns, namesSecret } from "../../core/secret-text.ts";
import { isArray, isObject, own, Secret } from "./fields.ts";
import type { Values } from "./values.ts";

const MOST_VALUES = 20_000;
const WIDEST = 200;
const SHORTEST = 4;
/** A value that may be a secret is masked within a longer text only from this length on. */
const SHORTEST_WITHIN = 8;
const SESSION = /(session[-_]?id|csrf|xsrf|signature|\bsid|\bpass|\bpw|[a-z]Pin|pin[-_]?code)$/i;
/** What a variable's name may add to that of the secret in it, as in `passwordInput`. */
const CONTAINER = /[-_]?(value|input|field|text|str(ing)?|hash|ref|header|state)$/i;
/** These also name ordinary things, so the value decides. */
const PERHAPS_SECRET = /(auth|session|bearer)$/i;
const SHORTEST_KEY = 24;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const isSecretName = (name: string) =>
  [name, name.replace(CONTAINER, "")].some((each) => namesSecret(each) || SESSION.test(each));

/** Neither words, nor a small number, a date or a path. */
export function isOpaque(text: string): boolean {
  const parameter = `?auth=${text.split(" ").at(-1)}`;
  return maskPatterns(parameter) !== parameter;
}

/** For a value that has no name: a long run of letters and digits. A UUID is far more often a record's id. */
export const looksLikeKey = (text: string) =>
  text.length >= SHORTEST_KEY && /^\w[\w+/=.-]+$/.test(text) && /\d[a-z]+\d/i.test(text) && !UUID.test(text);

/** Whether what `holder` has under this key is a secret, with all that is in it. */
export function holdsSecret(holder: unknown, key: string, value: unknown): boolean {
  if (isSecretName(key) || (isObject(value) && namesSecret(key.replace(/s$/, "")))) return true;
  if (typeof value === "string" && PERHAPS_SECRET.test(key.replace(CONTAINER, "")) && isOpaque(value)) return true;
  // A field's props, or a header as a pair.
  const isPair = isArray(holder) && holder.length === 2 && key === "1";
  const labels = isPair ? ["0"] : /^(default|model)?value$/i.test(key) ? ["name", "type", "key", "id", "label"] : [];
  return labels.map((label) => own(holder, label)).some((label) => typeof label === "string" && namesSecret(label));
}

/** That a secret is empty or absent helps whoever looks for the bug. */
export const isMaskable = (value: unknown) =>
  attempt(() => value instanceof URL) ||
  typeof value === "number" ||
  typeof value === "bigint" ||
  (typeof value === "string" && value !== "");

/** Returns what masks, in a string, the values that these roots hold under a secret's name. */
export function namedSecretsMask(roots: unknown[], values: Values): (text: string) => string {
  const secrets = new Set<string>();
  const seen = new Set<unknown>();
  const waiting = roots.map((value) => ({ value, isSecret: false }));
  for (const { value, isSecret } of waiting) {
    if (isSecret && typeof value === "string" && value.length >= SHORTEST && maskLabelled("token", value) !== value)
      secrets.add(value);
    if (attempt(() => value instanceof Secret)) waiting.push({ value: (value as Secret).value, isSecret: true });
    if (!isObject(value) || seen.has(value) || waiting.length > MOST_VALUES) continue;
    seen.add(value);
    const branch = values.open(value);
    for (const [key, child] of typeof branch === "string" ? [] : branch.first(branch.isList ? WIDEST / 10 : WIDEST)) {
      waiting.push({ value: child, isSecret: isSecret || holdsSecret(value, key, child) });
    }
  }
  const long = [...secrets].filter((secret) => secret.length >= SHORTEST_WITHIN);
  return (text) => (secrets.has(text) ? "***" : long.reduce((rest, secret) => rest.replaceAll(secret, "***"), text));
}
