// Reads the JSX tags of a source file. Expressions are skipped by counting braces; a tag that cannot be read that way
// is listed with `attributes: null`, and so can never be ruled out.

import { lineAt } from "./origin.ts";

export interface JsxTag {
  /** Empty for `<>`. */
  name: string;
  line: number;
  lastLine: number;
  /** The value is null where it is computed. A spread is listed as `...`. */
  attributes: Map<string, string | null> | null;
  /** As the compiler counts them: tags, texts, and null for each expression. */
  children: (JsxTag | string | null)[];
  /** The tag among whose children it stands, also within an expression, and at which of them. */
  place?: { holder: JsxTag; slot: number };
  /** The tag of which it is a child, with no expression in between. */
  parent: JsxTag | null;
  /** The name of the top-level declaration that holds it. */
  within: string;
}

const OPENING = /(?<![\w$])<([A-Za-z][\w.:-]*|(?=>))/g;
const DECLARATION = /^(?:export\s+)?(?:default\s+)?(?:async\s+)?(?:function|class|const|let|var)\b\s*([\w$]*)/gm;
const GAP = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/y;

const COMMENT_ALONE = /^\{(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*\}$/;

/** One lookup asks for the same file many times. */
let latest = { source: "", tags: [] as JsxTag[] };

export function jsxTags(source: string): JsxTag[] {
  if (latest.source !== source) latest = { source, tags: readTags(source) };
  return latest.tags;
}

function readTags(source: string): JsxTag[] {
  const expressions: { start: number; end: number; holder: JsxTag; slot: number }[] = [];
  const declarations = [...source.matchAll(DECLARATION)];
  const known = new Map<number, { tag: JsxTag; end: number | null }>();
  let at = 0;

  function take(pattern: RegExp) {
    pattern.lastIndex = at;
    const found = pattern.exec(source);
    if (found) at = pattern.lastIndex;
    return found;
  }

  function skipExpression() {
    for (let depth = 0, brace = take(/[{}]/g); brace; brace = take(/[{}]/g)) {
      depth += brace[0] === "{" ? 1 : -1;
      if (!depth) return true;
    }
    return false;
  }

  function readAttributes() {
    const attributes = new Map<string, string | null>();
    while (take(GAP) && !/[/>]/.test(source[at] ?? "")) {
      const [written, name = "...", double, single] = take(/([\w:-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)')?)?/y) ?? [];
      const computed = !written || /=\s*$/.test(written);
      if (computed && !(source[at] === "{" && skipExpression())) return null;
      attributes.set(name, double ?? single ?? null);
    }
    return attributes;
  }

  function readChildren(tag: JsxTag) {
    const { children } = tag;
    for (let textStart = at; take(/(?=[<{])/g); textStart = at) {
      const start = at;
      const text = source.slice(textStart, start);
      // The compiler drops white space that holds a line break.
      if (/[^ \t\r\n]|^[ \t]+$/.test(text)) children.push(text);
      const closing = take(/<\/\s*([\w.:-]*)\s*>/y);
      if (closing) {
        if (closing[1] !== tag.name) return false;
        for (const [slot, child] of children.entries()) {
          if (child && typeof child !== "string") Object.assign(child, { parent: tag, place: { holder: tag, slot } });
        }
        return true;
      }
      if (source[at] === "{") {
        if (!skipExpression()) return false;
        if (COMMENT_ALONE.test(source.slice(start, at))) continue;
        expressions.push({ start, end: at, holder: tag, slot: children.length });
        children.push(null);
        continue;
      }
      const child = read(at);
      if (!child.end) return false;
      children.push(child.tag);
      at = child.end;
    }
    return false;
  }

  function read(start: number) {
    const seen = known.get(start);
    if (seen) return seen;
    at = start + 1;
    const name = take(/[\w.:-]*/y)?.[0] ?? "";
    const line = lineAt(source, start);
    const within = declarations.findLast(({ index }) => index < start)?.[1] ?? "";
    const tag: JsxTag = { name, line, lastLine: line, attributes: null, children: [], parent: null, within };
    const attributes = readAttributes();
    const whole = attributes && (take(/\/\s*>/y) || (take(/>/y) && readChildren(tag)));
    if (whole) Object.assign(tag, { attributes, lastLine: lineAt(source, at) });
    const result = { tag, end: whole ? at : null };
    known.set(start, result);
    return result;
  }

  for (const { index } of source.matchAll(OPENING)) read(index);
  for (const [start, { tag }] of known) {
    const around = expressions.findLast((each) => each.start < start && start < each.end);
    if (around?.holder.attributes) tag.place ??= { holder: around.holder, slot: around.slot };
  }
  return [...known.values()].map(({ tag }) => tag);
}
