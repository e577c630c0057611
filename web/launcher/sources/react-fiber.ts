// What React's development build keeps about each element.

import { type Frame, parseFrame } from "./stack.ts";

type Component = { displayName?: string; name?: string; render?: Component; type?: Component };
type Props = Record<string, unknown>;
export type Note = { fileName: string; lineNumber: number; columnNumber?: number };

/** A fiber, or the record of a server component, which has the fields without an underscore. */
export interface Fiber {
  type?: string | Component | null;
  key?: string | null;
  stateNode?: { current?: Fiber } | null;
  memoizedProps?: Props | null;
  alternate?: Fiber | null;
  child?: Fiber | null;
  sibling?: Fiber | null;
  return?: Fiber | null;
  _debugOwner?: Fiber | null;
  _debugSource?: Note | null;
  _debugStack?: Error | null;
  name?: string;
  props?: Props;
  owner?: Fiber | null;
  debugStack?: Error | null;
}

export interface Jsx {
  type: unknown;
  props: Props;
  _owner?: Fiber | null;
  _source?: Note | null;
  _debugStack?: Error | null;
}

const isSame = (one: Fiber, other: Fiber) => one === other || one === other.alternate;

/** Of a pair of fibers, the one that is on the screen. Only the way down from the root tells. */
function shown(fiber: Fiber): Fiber {
  if (!fiber.alternate) return fiber;
  const line = [];
  for (let each: Fiber | null | undefined = fiber; each; each = each.return) line.unshift(each);
  let found: Fiber | null | undefined = line.shift()?.stateNode?.current;
  for (const wanted of line) {
    found = found?.child;
    while (found && !isSame(found, wanted)) found = found.sibling;
  }
  return found ?? fiber;
}

export function fiberOf(element: Element): Fiber | undefined {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  return key ? shown(Reflect.get(element, key)) : undefined;
}

export function ownerOf(fiber: Fiber): Fiber | null {
  const owner = fiber._debugOwner ?? fiber.owner;
  return owner ? shown(owner) : null;
}

/** `cloneElement` can make a library the owner of the app's element; the stack still names the true one. */
export function authorOf(fiber: Fiber): Fiber | null {
  const rendering = framesOf(fiber).at(-1)?.name;
  for (let owner = ownerOf(fiber); owner && rendering; owner = ownerOf(owner)) {
    if (nameOf(owner) === rendering) return owner;
  }
  return ownerOf(fiber);
}

/** The nearest fiber above that is no fragment. */
export function holderOf(fiber: Fiber): Fiber | null {
  let above = fiber.return;
  while (above && !above.type) above = above.return;
  return above ? shown(above) : null;
}

/** A component's compiled code. A server component has none in the page. */
export const codeOf = (component: Fiber | null) => String(layersOf(component).at(-1) ?? "");

/** The file that the compiler's notes name in compiled code. */
export function fileInCode(code: string): string | undefined {
  const literal = /\bfileName: ("[^"]+")/.exec(code)?.[1];
  // SWC writes an accented letter as `\xe9`, which JSON lacks.
  return literal && JSON.parse(literal.replace(/\\./g, (pair) => (pair === "\\x" ? "\\u00" : pair)));
}

export const tagOf = (fiber: Fiber) => (typeof fiber.type === "string" ? fiber.type : null);

/** A component and those that `memo` and `forwardRef` wrap in it. */
function layersOf(fiber: Fiber | null): Component[] {
  const layers = [];
  for (let type = fiber?.type; type && typeof type !== "string"; type = type.render ?? type.type) layers.push(type);
  return layers;
}

export function nameOf(fiber: Fiber | null): string | undefined {
  return (
    fiber?.name ??
    layersOf(fiber)
      .map((type) => type.displayName || type.name)
      .find(Boolean)
  );
}

/** The frames from the JSX up to the component that rendered it. The first of a stack is React's own. */
export function framesOf(holder: Pick<Fiber, "_debugStack" | "debugStack">): Frame[] {
  const rows = (holder._debugStack ?? holder.debugStack)?.stack?.split("\n") ?? [];
  const frames = rows.flatMap((row) => parseFrame(row) ?? []).slice(1);
  const bottom = frames.findIndex(({ name }) => /react.stack.bottom.frame/.test(name));
  // React records about 10,000 stacks a second; the other elements share this placeholder.
  return frames[0]?.name.includes("UnknownOwner") ? [] : bottom < 0 ? frames : frames.slice(0, bottom);
}

/** What a server component sent may be wrapped as lazy. */
export function jsxIn(value: unknown, depth = 6): Jsx[] {
  if (Array.isArray(value)) return depth ? value.flatMap((each) => jsxIn(each, depth - 1)) : [];
  const node = value as (Jsx & { $$typeof?: symbol; _payload?: { value?: unknown; _result?: unknown } }) | null;
  if (!node?.$$typeof) return [];
  return node.props ? [node] : jsxIn(node._payload?.value ?? node._payload?._result, depth);
}

/**
 * The JSX that a fiber shows now. A fiber keeps the stack of its first render even when React reuses it for
 * JSX from another line. What a component returns outermost is kept nowhere, so that is not found.
 */
export function currentJsx(fiber: Fiber): Jsx | undefined {
  for (let above = fiber.return; above; above = above.return) {
    const held = [above, above.alternate].flatMap((each) => {
      const props = each?.memoizedProps;
      // A fragment's props are its children.
      return jsxIn(props).concat(props && typeof props === "object" ? jsxIn(Object.values(props)) : []);
    });
    const found = held.find((jsx) => jsx.props === fiber.memoizedProps);
    if (found) return found;
  }
}

/** The fiber of the tag among whose children this one was written, and at which of them. */
export function writtenParentOf(fiber: Fiber): { parent: Fiber; slot: number } | undefined {
  const owner = ownerOf(fiber);
  for (let parent = holderOf(fiber); parent && parent !== owner; parent = holderOf(parent)) {
    if (ownerOf(parent) !== owner) continue;
    const children = parent.memoizedProps?.children;
    const slot = (Array.isArray(children) ? children : [children]).findIndex((child) =>
      jsxIn(child).some(({ props }) => props === fiber.memoizedProps),
    );
    return slot < 0 ? undefined : { parent, slot };
  }
}

/** The only child that `user` was given, as if it were a fiber, if `clone` is a copy of it. */
export function originalOf(clone: Fiber, user: Fiber): Fiber | undefined {
  const child = user.memoizedProps?.children as Jsx | undefined;
  if (!child?.props || child.type !== clone.type || child.props.children !== clone.memoizedProps?.children) return;
  return { type: clone.type, memoizedProps: child.props, _debugOwner: child._owner, _debugStack: child._debugStack };
}

/** Every fiber under the same root. */
export function treeOf(fiber: Fiber): Fiber[] {
  let root = fiber;
  while (root.return) root = root.return;
  const all = [root.stateNode?.current ?? root];
  for (const { child, sibling } of all) all.push(...[child, sibling].filter((next) => !!next));
  return all;
}

/** Any element of the same component that has a stack of its own. It lies in the same file. */
export function relativeWithStack(fiber: Fiber, page: Fiber): Fiber | undefined {
  const componentOf = (each: Fiber) => each._debugOwner?.type ?? each._debugOwner ?? each.owner;
  const component = componentOf(fiber);
  return treeOf(page).find((each) => component && componentOf(each) === component && framesOf(each).length);
}
