// CSS text taken apart at its top level, and the specificity of a selector.

/** Strings and escapes, in which no character has its usual meaning. */
export const LITERAL = String.raw`\\[\da-fA-F]{1,6}\s?|\\[^]|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;

const PUNCTUATION = new RegExp(`${LITERAL}|[()[\\]{},;]`, "g");
const NESTING = new RegExp(`${LITERAL}|&`, "g");
const NAME = String.raw`(?:\\[\da-fA-F]{1,6}\s?|\\[^]|[\w\u0080-\uffff-])+`;
const SIMPLE = String.raw`\[(?:${LITERAL}|[^\]])*\]|(::?|[#.])?(${NAME})(\()?`;

const [ID, CLASS, TYPE] = [1e6, 1e3, 1];

/** Splits at each separator that is outside brackets and strings. */
export function splitAt(separator: "," | ";", text: string): string[] {
  const parts = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(PUNCTUATION)) {
    if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth--;
    else if (mark === separator && !depth) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

/** The text from `start` up to the bracket that closes the one before it. */
export function bracketed(text: string, start: number): string {
  const rest = text.slice(start);
  let depth = 1;
  for (const { 0: mark, index } of rest.matchAll(PUNCTUATION)) {
    if (mark === "(") depth++;
    else if (mark === ")" && !--depth) return rest.slice(0, index);
  }
  return rest;
}

/** A nested selector with `parent` in the place of each `&`, or ahead of it if it has none. */
export function nestedIn(parent: string, selector: string): string {
  const resolved = selector.replace(NESTING, (mark) => (mark === "&" ? parent : mark));
  return resolved === selector ? `${parent} ${selector}` : resolved;
}

const highestOf = (list: string) => Math.max(0, ...splitAt(",", list).map(specificity));

function ofPseudoClass(name: string, argument: string): number {
  if (name === "where") return 0;
  if (/^(is|not|has)$/.test(name)) return highestOf(argument);
  if (/^host/.test(name)) return CLASS + highestOf(argument);
  return CLASS + (/^nth-/.test(name) ? highestOf(/\sof\s(.*)/s.exec(argument)?.[1] ?? "") : 0);
}

/** Of one selector, as a number that sorts as the cascade does. */
export function specificity(selector: string): number {
  const simple = new RegExp(SIMPLE, "g");
  let total = 0;
  for (let found = simple.exec(selector); found; found = simple.exec(selector)) {
    const [, prefix, name, opens] = found;
    const argument = opens ? bracketed(selector, simple.lastIndex) : "";
    simple.lastIndex += argument.length;
    if (!name || prefix === ".") total += CLASS;
    else if (prefix === "#") total += ID;
    else if (prefix === ":") total += ofPseudoClass(name, argument);
    else total += TYPE + (name === "slotted" ? highestOf(argument) : 0);
  }
  return total;
}
