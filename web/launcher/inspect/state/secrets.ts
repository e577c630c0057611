// In state, a secret is known by the key that holds it. The same value may stand elsewhere under no name, as when a
// selector returns it, so the values are collected first.

import { maskLabelled, namesSecret } from "../../core/secret-text.ts";
import { isObject, own } from "./fields.ts";
import type { Values } from "./values.ts";

const MOST_VALUES = 20_000;
const WIDEST = 200;
const SHORTEST = 4;
/** A value that may be a secret is masked within a longer text only from this length on. */
const SHORTEST_WITHIN = 8;
const SESSION = /(session[-_]?id|csrf|xsrf|signature|\bsid|\bpass|\bpw|[a-z]Pin|pin[-_]?code)$/i;

/** Whether what `holder` has under this key is a secret, with all that is in it. */
export function holdsSecret(holder: unknown, key: string, value: unknown): boolean {
  if (namesSecret(key) || SESSION.test(key) || (isObject(value) && namesSecret(key.replace(/s$/, "")))) return true;
  // A field's props, or a header as a pair.
  const isPair = Array.isArray(holder) && holder.length === 2 && key === "1";
  const labels = isPair ? ["0"] : /^(default|model)?value$/i.test(key) ? ["name", "type", "key", "id", "label"] : [];
  return labels.map((label) => own(holder, label)).some((label) => typeof label === "string" && namesSecret(label));
}

/** That a secret is empty or absent helps whoever looks for the bug. */
export const isMaskable = (value: unknown) =>
  typeof value === "number" || typeof value === "bigint" || (typeof value === "string" && value !== "");

/** Returns what masks, in a string, the values that these roots hold under a secret's name. */
export function namedSecretsMask(roots: unknown[], values: Values): (text: string) => string {
  const secrets = new Set<string>();
  const seen = new Set<unknown>();
  const waiting = roots.map((value) => ({ value, isSecret: false }));
  for (const { value, isSecret } of waiting) {
    if (isSecret && typeof value === "string" && value.length >= SHORTEST && maskLabelled("token", value) !== value)
      secrets.add(value);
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
