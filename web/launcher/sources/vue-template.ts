// Reads the tags of a single-file component's template. The browser's parser would not do: it gives no lines.

import { lineAt } from "./origin.ts";

export interface Tag {
  name: string;
  line: number;
  attributes: Map<string, string>;
  parent: Tag | null;
  /** What stands between its tags, if that is text alone. */
  text: string | null;
}

const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const TOKEN = /<!--.*?-->|\{\{.*?\}\}|<(\/?)([a-zA-Z][\w.:-]*)((?:"[^"]*"|'[^']*'|[^"'>])*)>/gs;
const ATTRIBUTE = /([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;

export function templateTags(source: string): Tag[] {
  const opening = /^<template(\s[^>]*)?>/m.exec(source);
  if (!opening || /lang=["'](?!html)/.test(opening[0])) return [];
  const start = opening.index + opening[0].length;
  const tags: Tag[] = [];
  let open: Tag | null = null;
  let contentStart = 0;
  for (const token of source.slice(start).matchAll(TOKEN)) {
    const [whole, closing, name, rest = ""] = token;
    if (!name) continue;
    if (closing) {
      if (!open) break;
      if (open.name !== name) continue;
      if (open === tags.at(-1)) open.text = source.slice(contentStart, start + token.index);
      open = open.parent;
      continue;
    }
    const pairs = [...rest.matchAll(ATTRIBUTE)].map(([, key, ...values]) => [key ?? "", values.join("")] as const);
    const tag: Tag = {
      name,
      line: lineAt(source, start + token.index),
      attributes: new Map(pairs),
      parent: open,
      text: null,
    };
    tags.push(tag);
    contentStart = start + token.index + whole.length;
    if (!rest.endsWith("/") && !VOID.test(name)) open = tag;
  }
  return tags;
}
