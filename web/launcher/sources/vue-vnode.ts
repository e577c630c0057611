// What Vue's development build keeps about each element.

import { closest, parentOf } from "../dom/tree.ts";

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

/** Before Vue 3.5, static vnodes are made outside any component. The vnodes above tell whose they are. */
function authorAlong(path: VNode[]): Instance | null {
  const above = path.findLast((vnode) => vnode.component ?? vnode.ctx);
  if (!above) return null;
  if (above.component) return above.component;
  const isSlot = typeof above.type === "symbol" && /^_(?!.*_fb$)/.test(String(above.key));
  return isSlot ? (above.ctx?.vnode.ctx ?? null) : above.ctx;
}

/** Vue compiles a long run of static markup into one string, so its elements get vnodes made from the DOM. */
export function vnodeOf(element: Marked): VNode | undefined {
  const isOwn = ({ type, el }: VNode) => typeof type === "string" && el === element;
  // After an update, the mark on a component's first element may be the component's own vnode.
  const marked = pathTo(element.__vnode, isOwn).at(-1);
  if (marked?.ctx) return marked;
  const outer: Marked | null = closest(parentOf(element), (each: Marked) => each._vnode ?? each.__vnode?.ctx);
  const path = pathTo(outer?._vnode ?? outer?.__vnode, (vnode) => isOwn(vnode) || spans(vnode, element));
  const found = path.at(-1);
  if (!found) return marked;
  const ctx = authorAlong(path);
  if (isOwn(found)) return { ...found, ctx };
  const props = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value]));
  return { type: element.localName, props, children: null, key: null, patchFlag: 0, ctx, el: element };
}
