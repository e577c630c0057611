// Where React's own record of a line is missing or may be out of date, the file's tags are ruled out one by one.

import { type JsxTag, jsxTags } from "./jsx-tags.ts";
import { linesOpening } from "./origin.ts";
import { authorOf, type Fiber, holderOf, jsxIn, nameOf, tagOf, writtenParentOf } from "./react-fiber.ts";

export interface Clues {
  /** A line from which the fiber was rendered at some time. */
  once?: number;
  /** The line of one of its present children. */
  child?: number;
  /** The lines of all the tags that its owner can render. */
  lines?: Set<number>;
}

type Props = Record<string, unknown>;

const isFragment = ({ name }: JsxTag) => /^((React\.)?Fragment)?$/.test(name);
const isComponentName = (name: string) => /^[A-Z].*[a-z]/.test(name);
const isElementName = (name: string) => /^[a-z][^.]*$/.test(name);
const squeezed = (text: unknown) => String(text ?? "").replace(/\s+/g, "");
const same = (literal: string | null, value: unknown) =>
  literal === null || literal.includes("&") || squeezed(literal) === squeezed(value);

/** As in `const Tag = "h2"` within a function, or `{ as: Tag }`. */
const isVariable = (name: string, source: string) =>
  /^[A-Z]\w*$/.test(name) && new RegExp(`(^[ \\t]+(const|let) |\\w: )${name}\\s*[=,}]`, "m").test(source);

function hasChildren({ children }: JsxTag, value: unknown): boolean {
  if (!children.length) return value === undefined;
  const values = children.length === 1 ? [value] : value;
  // A server component's children may arrive later, as one lazy value.
  if (!Array.isArray(values)) return typeof value === "object" && !!value && !("props" in value);
  const fitsChild = (child: JsxTag | string | null, actual: unknown) => {
    if (typeof child === "string") return typeof actual === "object" ? !Array.isArray(actual) : same(child, actual);
    if (!child || !isElementName(child.name)) return true;
    return (
      typeof actual === "object" && !Array.isArray(actual) && jsxIn(actual).every(({ type }) => type === child.name)
    );
  };
  return values.length === children.length && children.every((child, slot) => fitsChild(child, values[slot]));
}

/** `untouched`: no `cloneElement` came between the tag and the fiber. */
function fits(tag: JsxTag, props: Props, untouched: boolean) {
  const { attributes } = tag;
  if (!attributes) return true;
  const exact = untouched && !attributes.has("...");
  const written = [...attributes].filter(([name]) => !/^(\.\.\.|key|ref)$/.test(name));
  if (written.some(([name]) => !(name in props))) return false;
  if (!exact) return true;
  if (Object.keys(props).some((name) => name !== "children" && name !== "ref" && !attributes.has(name))) return false;
  return (
    written.every(([name, value]) => same(value, props[name])) &&
    (attributes.has("children") || hasChildren(tag, props.children))
  );
}

/** Also the elements written within it have the props that their tags give them. */
function fitsThroughout(tag: JsxTag, props: Props): boolean {
  const values = tag.children.length === 1 ? [props.children] : props.children;
  return tag.children.every((child, slot) => {
    if (!child || typeof child === "string" || !isElementName(child.name) || !Array.isArray(values)) return true;
    return jsxIn(values[slot]).every((jsx) => fits(child, jsx.props, true) && fitsThroughout(child, jsx.props));
  });
}

/** Those that pass, unless none does. */
function preferring(tags: JsxTag[], passes: (tag: JsxTag) => boolean): JsxTag[] {
  const passing = tags.filter(passes);
  return passing.length ? passing : tags;
}

/** Tags that look alike differ in their parents, or in their places among one parent's children. */
function byPlace(alike: JsxTag[], fiber: Fiber, source: string, lines?: Set<number>): JsxTag[] {
  const written = writtenParentOf(fiber);
  if (!written) return alike;
  const parents = fittingTags(written.parent, source, { lines });
  if (!parents.length || parents.some(({ attributes }) => !attributes)) return alike;
  const slotIn = ({ children }: JsxTag) => (children.length === 1 ? 0 : written.slot);
  return alike.filter((tag) => {
    if (tag.place) return parents.includes(tag.place.holder) && tag.place.slot === slotIn(tag.place.holder);
    // It stands by itself, so only an expression can have brought it there.
    return parents.some((parent) => parent !== tag && !parent.children[slotIn(parent)]);
  });
}

function fittingTags(fiber: Fiber, source: string, { once, lines }: Clues): JsxTag[] {
  const tags = jsxTags(source).filter(({ line }) => !lines || lines.has(line));
  const element = tagOf(fiber);
  const props = fiber.memoizedProps ?? fiber.props ?? {};
  const earlier = tags.filter(({ line }) => line === once);
  // A library's component may be written under another name than its own.
  const names = element ? [element] : [nameOf(fiber), ...earlier.map(({ name }) => name).filter(isComponentName)];
  const isNamed = ({ name }: JsxTag) =>
    names.includes(name) || names.includes(name.replace(".", "")) || isVariable(name, source);
  const author = authorOf(fiber);
  const holder = holderOf(fiber);
  // Else it passed through another component, which may have moved it or changed its props.
  const direct = !!holder && !!author && (holder === author || (!!tagOf(holder) && authorOf(holder) === author));
  const holds = (parent: JsxTag) =>
    holder !== author &&
    (parent.name === holder?.type || isVariable(parent.name, source)) &&
    fits(parent, holder?.memoizedProps ?? {}, false);
  const home = [earlier[0]?.within, nameOf(author)].find(
    (name) => !lines && name && isComponentName(name) && tags.some(({ within }) => within === name),
  );
  // Among one function's tags, a component is also found under a name that it does not know, as a styled one is.
  const mayBeRenamed = (tag: JsxTag) => !element && !!lines && !isElementName(tag.name) && !isFragment(tag);
  const possible = tags.filter((tag) => {
    if (!isNamed(tag) && !mayBeRenamed(tag)) return false;
    if (home && isComponentName(tag.within) && tag.within !== home) return false;
    if (direct && tag.parent && !isFragment(tag.parent) && !holds(tag.parent)) return false;
    // Without keys, a fiber never passes from one child of a tag to another.
    const sibling = tag.parent && tag.line !== once && earlier.length === 1 && earlier[0]?.parent === tag.parent;
    if (sibling && fiber.key === null) return false;
    return fits(tag, props, direct && !!element);
  });
  if (possible.length < 2 && !lines) return possible;
  const placed = byPlace(possible, fiber, source, lines);
  if (element) return placed.length > 1 ? preferring(placed, (tag) => fitsThroughout(tag, props)) : placed;
  // Default props and `cloneElement` make a component's props differ from those of its tag.
  const exact = placed.some(({ attributes }) => attributes?.has("..."))
    ? placed
    : preferring(placed, (tag) => fits(tag, props, true));
  return exact.some(({ name }) => names.includes(name)) ? exact.filter(isNamed) : exact;
}

/** The lines of the tags that can have made the fiber as it is now. */
export function fittingLines(fiber: Fiber, source: string, clues: Clues): number[] {
  const { child } = clues;
  const possible = fittingTags(fiber, source, clues);
  const around = child ? possible.filter(({ line, lastLine }) => line <= child && child <= lastLine) : [];
  const readable = possible.every(({ attributes }) => attributes);
  const found = [...new Set((readable && around.length ? around : possible).map(({ line }) => line))];
  const element = tagOf(fiber);
  const isTag = (line: number) => jsxTags(source).some((tag) => tag.line === line);
  // A `createElement` call cannot be ruled out.
  const called = element && found.length ? linesOpening(source, element).filter((line) => !isTag(line)) : [];
  return [...found, ...called];
}

export function onlyLine(fiber: Fiber, source: string, clues: Clues): number | undefined {
  const lines = fittingLines(fiber, source, clues);
  return lines.length === 1 ? lines[0] : undefined;
}
