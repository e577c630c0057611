// Reads the app's objects through their property descriptors, so that none of its getters runs.

import { attempt } from "../../core/natives.ts";

/** Stands for a value that only the app's code could give. */
export class Unread {
  constructor(readonly reason: string) {}
}

/** A value that is taken for a secret, though no key names it one. */
export class Secret {
  constructor(readonly value: string) {}
}

export type Fields = Record<string, unknown>;

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** An own field that holds a value. A revoked proxy, and the window of another origin, have none. */
export const own = (holder: unknown, key: PropertyKey): unknown =>
  isObject(holder) || typeof holder === "function"
    ? attempt(() => Object.getOwnPropertyDescriptor(holder, key)?.value)
    : undefined;

export const isArray = (value: unknown): value is unknown[] => attempt(() => Array.isArray(value)) === true;

export function hasMethods<Shape>(value: unknown, ...names: (keyof Shape & string)[]): value is Shape {
  const has = (holder: unknown, name: string): boolean =>
    !!holder &&
    (typeof own(holder, name) === "function" ||
      has(
        attempt(() => Object.getPrototypeOf(holder)),
        name,
      ));
  return (isObject(value) || typeof value === "function") && names.every((name) => has(value, name));
}

/** What a getter returns, as its code has it, if that is all it does. */
export const returnedBy = (getter: () => unknown) =>
  /^[^{]*\{\s*return\s+([^;]*?);?\s*\}$/.exec(Function.prototype.toString.call(getter))?.[1];

/** A compiler exposes a variable by a getter that does nothing but return it. */
export function fieldOf(holder: object, key: string): unknown {
  const { get, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
  if (!get) return value;
  // The variable may not be initialised yet.
  const read = /^[\w$]+$/.test(returnedBy(get) ?? "") && attempt(() => ({ value: get.call(holder) }));
  return read ? read.value : new Unread("getter");
}

/** The fields that pass the test, or nothing if none does. */
export function pickFields(holder: unknown, test: (value: unknown, key: string) => boolean): Fields | undefined {
  if (!isObject(holder)) return undefined;
  const entries = (attempt(() => Object.keys(holder)) ?? []).map((key) => [key, fieldOf(holder, key)] as const);
  const kept = entries.filter(([key, value]) => test(value, key));
  return kept.length ? Object.fromEntries(kept) : undefined;
}
