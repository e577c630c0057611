// Console arguments as one line of text. It runs inside the app's own call, so it is bounded and calls no getter.

import { attempt, stringify } from "./natives.ts";
import { maskLabelled, namesSecret } from "./secret-text.ts";

const DEPTH = 3;
const ENTRIES = 20;
const VALUES = 150;
const CAUSES = 8;

const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export function isError(value: unknown): value is Error {
  return attempt(() => value instanceof Error || kindOf(value) === "Error") === true;
}

/** The chain of `cause`s behind an error, and the members of an AggregateError. */
export function causesOf(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const link of chain) {
    if (!isError(link)) continue;
    const own = (key: string) => Object.getOwnPropertyDescriptor(link, key)?.value;
    const members = link.name === "AggregateError" && Array.isArray(own("errors")) ? own("errors") : [];
    for (const cause of [own("cause"), ...members]) if (cause !== undefined && chain.size <= CAUSES) chain.add(cause);
  }
  return [...chain].slice(1);
}

export const headlineOf = (error: Error) => `${error.name}: ${error.message}`;

/** What follows an error's own message. Empty if it has no cause. */
export function describeCauses(error: unknown, parents: unknown[] = [], budget = { left: VALUES }): string {
  const show = (cause: unknown) =>
    isError(cause) ? headlineOf(cause) : describeValue(cause, [...parents, error], budget);
  return attempt(() => causesOf(error).reduce<string>((text, cause) => `${text}; caused by ${show(cause)}`, "")) ?? "";
}

function describeValue(value: unknown, parents: unknown[], budget: { left: number }): string {
  if (typeof value === "string") return parents.length ? stringify(value.slice(0, 1000)) : value;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || !value) return String(value);
  if (isError(value)) return headlineOf(value) + describeCauses(value, parents, budget);
  const kind = kindOf(value);
  if (/^(Date|RegExp|URL)$/.test(kind)) return String(value);
  if (kind.endsWith("Element")) {
    const { localName, id } = value as Element;
    return `<${localName}${id && `#${id}`}>`;
  }
  if (parents.includes(value)) return "[circular]";
  if (parents.length >= DEPTH || budget.left < 0 || kind === "Window" || ArrayBuffer.isView(value)) return `[${kind}]`;

  const inner = (item: unknown) => {
    budget.left--;
    return describeValue(item, [...parents, value], budget);
  };
  const list = <T>(items: Iterable<T>, show: (item: T) => string) => {
    const shown: string[] = [];
    for (const item of items) {
      if (shown.length === ENTRIES) return `${shown.join(", ")}, …`;
      shown.push(show(item));
    }
    return shown.join(", ");
  };
  if (Array.isArray(value)) return `[${list(value, inner)}]`;
  if (kind === "Map" || kind === "Set") return `${kind} {${list(value as Set<unknown>, inner)}}`;
  const fields = list(Object.keys(value), (key) => {
    const field = Object.getOwnPropertyDescriptor(value, key);
    return `${key}: ${field?.get ? "[getter]" : inner(field?.value)}`;
  });
  return `${kind === "Object" ? "" : `${kind} `}{${fields}}`;
}

export function describe(value: unknown): string {
  return attempt(() => describeValue(value, [], { left: VALUES })) ?? "[unreadable]";
}

const isPrimitive = (value: unknown) => value === null || (typeof value !== "object" && typeof value !== "function");

/** Copies that read the same later on, if all are primitives or small objects of primitives. */
export function flatCopies(values: unknown[]): unknown[] | undefined {
  const copies = [];
  for (const value of values) {
    if (isPrimitive(value)) copies.push(value);
    else {
      if (Object.getPrototypeOf(value) !== Object.prototype) return undefined;
      const keys = Object.keys(value as object);
      if (keys.length > ENTRIES) return undefined;
      const copy: Record<string, unknown> = {};
      for (const key of keys) {
        const field = Object.getOwnPropertyDescriptor(value, key);
        if (!field || field.get || key === "__proto__" || !isPrimitive(field.value)) return undefined;
        copy[key] = field.value;
      }
      copies.push(copy);
    }
  }
  return copies;
}

/** An argument that follows `label`, which may be the name of a secret. */
function describeAfter(label: unknown, value: unknown): string {
  const words = describe(value);
  if (typeof label !== "string" || !namesSecret(label)) return words;
  if (typeof value === "string" || typeof value === "number") return maskLabelled(label, words);
  // An object's shape helps whoever looks for the bug, so only its strings that are no mere words are masked.
  return words.replace(/"((?:[^"\\]|\\.)*)"/g, (string, text) =>
    /\d/.test(text) ? `"${maskLabelled(label, text)}"` : string,
  );
}

/** Applies `%s` and its kin as the console does. */
export function describeArguments([first, ...rest]: unknown[]): string {
  const head =
    typeof first === "string" && rest.length
      ? first.replace(/%[sdifoOc%]/g, (code, at: number) => {
          if (code === "%%") return "%";
          if (!rest.length) return code;
          const value = rest.shift();
          return code === "%c" ? "" : describeAfter(first.slice(0, at), value);
        })
      : describe(first);
  return [head, ...rest.slice(0, ENTRIES).map((value, at) => describeAfter(at ? rest[at - 1] : head, value))].join(" ");
}
