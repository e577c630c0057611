// What Vue's development build keeps about each element.

import { closest } from "../dom/tree.ts";

export type Definition = { __file?: string; __name?: string; name?: string };

export interface Instance {
  type: Definition;
  vnode: VNode;
  subTree: VNode;
}

export interface VNode {
  type: string | symbol | Definition;
  props: Record<string, unknown> | null;
  children: unknown;
  key: unknown;
  patchFlag: number;
  /** The component whose template has it, which for slot content is not the one that shows it. */
  ctx: Instance | null;
  el: Element | null;
  /** The last node of a run of static markup. */
  anchor?: Node | null;
  component?: Instance | null;
  suspense?: { activeBranch: VNode | null } | null;
}

/** `_vnode` is on the element in which an app is mounted. */
type Marked = Element & { __vnode?: VNode; _vnode?: VNode };

export const childrenOf = ({ children }: VNode): VNode[] => (Array.isArray(children) ? children.filter(Boolean) : []);

/** The vnodes from `root` down to the first that passes the test. Empty if none does. */
export function pathTo(root: VNode | null | undefined, test: (vnode: VNode) => boolean): VNode[] {
  if (!root) return [];
  if (test(root)) return [root];
  const inner = root.component?.subTree ?? root.suspense?.activeBranch;
  for (const child of inner ? [inner] : childrenOf(root)) {
    const path = pathTo(child, test);
    if (path.length) return [root, ...path];
  }
  return [];
}

function spans({ type, el, anchor }: VNode, element: Element) {
  if (type !== Symbol.for("v-stc")) return false;
  for (let node: Node | null = el; node; node = node === anchor ? null : node.nextSibling) {
    if (node.contains(element)) return true;
  }
  return false;
}

/** Vue compiles a long run of static markup into one string, so its elements get vnodes made from the DOM. */
export function vnodeOf(element: Marked): VNode | undefined {
  // After an update, the mark on a component's first element may be the component's own vnode.
  const own = pathTo(element.__vnode, ({ type, el }) => typeof type === "string" && el === element).at(-1);
  if (own) return own;
  const outer: Marked | null = closest(element, (each: Marked) => each.__vnode ?? each._vnode);
  const run = pathTo(outer?._vnode ?? outer?.__vnode, (vnode) => spans(vnode, element)).at(-1);
  if (!run) return undefined;
  const props = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value]));
  return { type: element.localName, props, children: null, key: null, patchFlag: 0, ctx: run.ctx, el: element };
}
