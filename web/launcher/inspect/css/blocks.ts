// The style rules in the text of a sheet, with their places. The browser's object model keeps no places.

import { LITERAL, nestedIn, splitAt } from "./selectors.ts";

export interface Block {
  key: string;
  /** Where its selector begins. */
  offset: number;
  /** Its own declarations, up to the first nested rule, as in the `style` of a `CSSStyleRule`. */
  declarations: string;
}

const COMMENT = String.raw`/\*[^]*?\*/`;
const UNQUOTED_URL = String.raw`url\([^"')]*\)`;
const MARKS = new RegExp(`${LITERAL}|${UNQUOTED_URL}|#\\{[^}]*\\}|[{};]`, "g");
/** What Vue, Svelte and Astro add to a selector to scope it. */
const SCOPING = /:where\(\.(?:svelte|astro|s)-[\w-]+\)|\.svelte-\w+|\.s-[\w-]{12}|\[data-(?:v|astro-cid)-\w+\]/g;
/** Vite's name for a class of a CSS module. */
const MODULE_CLASS = /\._([\w-]+?)_[a-z\d]{1,5}_\d+/g;

const blank = (text: string) => text.replace(/[^\n]/g, " ");

/** Equal for a selector as it was written and as the browser prints it, after a compiler has scoped or flattened it. */
export function keyOf(selector: string, parentKey = ""): string {
  const own = selector
    .replace(SCOPING, "")
    .replace(MODULE_CLASS, ".$1")
    .replace(/:(?:global|deep)\(([^()]*)\)/g, "$1");
  const resolved = splitAt(",", own).map((each) => (parentKey ? nestedIn(parentKey, each) : each));
  return resolved
    .join()
    .replace(/[\s"'*]|:(?=:)/g, "")
    .toLowerCase();
}

/** Markup with all but the content of its `<style>` elements blanked, so that offsets and lines stay. */
export const stylesIn = (markup: string) =>
  markup.replace(
    /<!--[\s\S]*?-->|(<style\b[^>]*>)([\s\S]*?)(?=<\/style)|[^<]+|</gi,
    (all, tag?: string, css?: string) => (tag ? blank(tag) + css : blank(all)),
  );

/** `lineComments`: it is SCSS or Less, where `//` begins a comment. */
export function blocksIn(source: string, lineComments = false): Block[] {
  const comments = new RegExp(`${LITERAL}|${UNQUOTED_URL}|(${COMMENT}${lineComments ? "|//.*" : ""})`, "g");
  const text = source.replace(comments, (all, comment?: string) => (comment ? blank(all) : all));
  const blocks: Block[] = [];
  const around: { key: string; collecting?: Block; holdsNoRules: boolean }[] = [];
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(MARKS)) {
    if (mark.length > 1) continue;
    const [piece, outer] = [text.slice(start, index), around.at(-1)];
    if (mark === "{") {
      const prelude = piece.trim();
      const holdsNoRules = !!outer?.holdsNoRules || /^@(-\w+-)?keyframes/.test(prelude);
      const isRule = !holdsNoRules && !prelude.startsWith("@");
      const key = isRule ? keyOf(prelude, outer?.key) : (outer?.key ?? "");
      // A condition that is nested in a rule may hold declarations of its own.
      const isNested = !!key && /^@(media|container|supports|layer)\b/.test(prelude);
      const collecting =
        isRule || isNested ? { key, offset: index - piece.trimStart().length, declarations: "" } : undefined;
      if (collecting) blocks.push(collecting);
      if (outer) outer.collecting = undefined;
      around.push({ key, collecting, holdsNoRules });
    } else {
      if (outer?.collecting) outer.collecting.declarations += `${piece};`;
      if (mark === "}") around.pop();
    }
    start = index + 1;
  }
  return blocks.filter(({ declarations }) => /[^\s;]/.test(declarations));
}

/** The files that an import may mean, the likeliest first. Sass lets it leave out `_` and the extension. */
export function importedFiles(name: string, from: string): string[] {
  const { href } = new URL(name, from);
  if (/\.(css|scss|less)$/.test(name)) return [href];
  if (from.endsWith(".less")) return [`${href}.less`];
  return from.endsWith(".css") ? [] : [href.replace(/_?([^/]+)$/, "_$1.scss"), `${href}.scss`, `${href}/_index.scss`];
}
