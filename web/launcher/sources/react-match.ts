// Where React's own record of a line may be out of date, the file's tags are ruled out one by one.

import { type JsxTag, jsxTags } from "./jsx-tags.ts";
import { linesOpening } from "./origin.ts";
import { authorOf, type Fiber, holderOf, nameOf, tagOf } from "./react-fiber.ts";

export interface Clues {
  /** A line from which the fiber was rendered at some time. */
  once?: number;
  /** The line of one of its present children. */
  child?: number;
}

const isFragment = ({ name }: JsxTag) => /^((React\.)?Fragment)?$/.test(name);
const isComponentName = (name: string) => /^[A-Z].*[a-z]/.test(name);
const squeezed = (text: unknown) => String(text ?? "").replace(/\s+/g, "");

/** As in `const Tag = "h2"` within a function, or `{ as: Tag }`. */
const isVariable = (name: string, source: string) =>
  /^[A-Z]\w*$/.test(name) && new RegExp(`(^[ \\t]+(const|let) |\\w: )${name}\\s*[=,}]`, "m").test(source);

/** `untouched`: no `cloneElement` came between the tag and the fiber. */
function fits({ attributes, text }: JsxTag, props: Record<string, unknown>, untouched: boolean) {
  if (!attributes) return true;
  const exact = untouched && !attributes.has("...");
  const written = [...attributes].filter(([name]) => !/^(\.\.\.|key|ref)$/.test(name));
  if (written.some(([name]) => !(name in props))) return false;
  if (!exact) return true;
  if (Object.keys(props).some((name) => name !== "children" && name !== "ref" && !attributes.has(name))) return false;
  const same = (literal: string | null, value: unknown) =>
    literal === null || literal.includes("&") || squeezed(literal) === squeezed(value);
  return (
    written.every(([name, value]) => same(value, props[name])) &&
    (attributes.has("children") || same(text, props.children))
  );
}

/** The line of the only tag that can have made the fiber as it is now. */
export function onlyLine(fiber: Fiber, source: string, { once, child }: Clues): number | undefined {
  const tags = jsxTags(source);
  const element = tagOf(fiber);
  const earlier = tags.filter(({ line }) => line === once);
  // A library's component may be written under another name than its own.
  const names = element ? [element] : [nameOf(fiber), ...earlier.map(({ name }) => name).filter(isComponentName)];
  const author = authorOf(fiber);
  const holder = holderOf(fiber);
  // Else it passed through another component, which may have moved it or changed its props.
  const direct = !!holder && !!author && (holder === author || (!!tagOf(holder) && authorOf(holder) === author));
  const holds = (parent: JsxTag) =>
    holder !== author &&
    (parent.name === holder?.type || isVariable(parent.name, source)) &&
    fits(parent, holder?.memoizedProps ?? {}, false);
  const home = [earlier[0]?.within, nameOf(author)].find(
    (name) => name && isComponentName(name) && tags.some(({ within }) => within === name),
  );
  const possible = tags.filter((tag) => {
    if (!names.includes(tag.name) && !isVariable(tag.name, source)) return false;
    if (home && isComponentName(tag.within) && tag.within !== home) return false;
    if (direct && tag.parent && !isFragment(tag.parent) && !holds(tag.parent)) return false;
    // Without keys, a fiber never passes from one child of a tag to another.
    const sibling = tag.parent && tag.line !== once && earlier.length === 1 && earlier[0]?.parent === tag.parent;
    if (sibling && fiber.key === null) return false;
    return fits(tag, fiber.memoizedProps ?? {}, direct && !!element);
  });
  const around = child ? possible.filter(({ line, lastLine }) => line <= child && child <= lastLine) : [];
  const readable = possible.every(({ attributes }) => attributes);
  const lines = new Set((readable && around.length ? around : possible).map(({ line }) => line));
  // A `createElement` call cannot be ruled out.
  const called = element ? linesOpening(source, element).filter((line) => !tags.some((tag) => tag.line === line)) : [];
  return lines.size === 1 && !called.length ? [...lines][0] : undefined;
}
