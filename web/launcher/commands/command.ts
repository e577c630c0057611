// What a `page_exec` command is, and how it reads its arguments.

import type { CommandArguments } from "../../protocol/index.ts";
import { parseWebUrl } from "../dom/address.ts";
import { maskStart } from "../dom/secrets.ts";
import type { Call, Host } from "../host.ts";

/** The bridge has checked the names, and the functions below check the values. */
export type Args<Name extends string = string> = Record<Name, unknown>;
export type Command<Name extends string = string> = (args: Args<Name>, call: Call, host: Host) => unknown;
/** Every command of these domains that src/tools/commands.rs declares. Each can read its declared arguments alone. */
export type Commands<Domain extends string> = {
  [Cmd in keyof CommandArguments & `${Domain}.${string}`]: Command<CommandArguments[Cmd]>;
};

export function optionalText<Given>(args: Given, name: keyof Given & string): string | undefined {
  const value: unknown = args[name] ?? undefined;
  if (typeof value === "object") throw new Error(`The argument "${name}" must be a string.`);
  return value === undefined ? undefined : String(value);
}

export function text<Given>(args: Given, name: keyof Given & string): string {
  const value = optionalText(args, name);
  if (value === undefined) throw new Error(`The argument "${name}" is missing. Pass it in args, as a string.`);
  return value;
}

export function number<Given>(args: Given, name: keyof Given & string, fallback?: number): number {
  const given = args[name] ?? fallback;
  const value = typeof given === "string" && given.trim() ? Number(given) : given;
  if (!Number.isFinite(value)) throw new Error(`The argument "${name}" must be a number.`);
  return value as number;
}

export const flag = <Given>(args: Given, name: keyof Given & string) => args[name] === true || args[name] === "true";

export function record<Given>(args: Given, name: keyof Given & string): Args {
  const value: unknown = args[name];
  if (typeof value !== "object" || !value || Array.isArray(value)) {
    throw new Error(`The argument "${name}" must be an object.`);
  }
  return value as Args;
}

export function webUrl(args: Args<"url">): URL {
  const url = parseWebUrl(text(args, "url"), document.baseURI);
  if (!url) throw new Error('The argument "url" must be an http or https address.');
  return url;
}

/** At most `limit` characters, the mark of a cut included. */
export function cut(words: string, limit: number, mark = `… [cut; ${words.length} characters in all]`): string {
  return words.length <= limit ? words : words.slice(0, Math.max(0, limit - mark.length)) + mark;
}

/** Cuts text that the page shows, and leaves no part of a secret in it. */
export const excerpt = (words: string, limit: number) => cut(maskStart(words, limit), limit);

/** A text result within the command's usual limit, or within the caller's `maxChars`. */
export const within = (args: Args<"maxChars">, limit: number, words: string) =>
  cut(words, number(args, "maxChars", limit));

/** The first rows of a list. If there are more, the last row says how many. */
export function firstRows<Item>(args: Args<"limit">, items: Item[], toRow: (item: Item) => object): object[] {
  const rows = items.slice(0, Math.max(1, number(args, "limit", 20))).map(toRow);
  if (items.length > rows.length) rows.push({ ...rows.pop(), more: items.length - rows.length - 1 });
  return rows;
}

/** `true`, unless a dialog was accepted on the agent's behalf: that must not pass unmentioned. */
export const done = (dialogs: string[]) => (dialogs.length ? { ok: true, dialogs } : true);
