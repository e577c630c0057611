// Vue names a component's file but keeps no lines. So an element is matched against the file's template, and has a
// line only if exactly one tag there can have made it.

import type { Source } from "../../protocol/index.ts";
import { closest, elementsIn, parentOf } from "../dom/tree.ts";
import type { Modules } from "./modules.ts";
import { type Framework, isLibrary, stem } from "./origin.ts";
import { type Tag, templateTags } from "./vue-template.ts";
import { childrenOf, type Definition, type Instance, pathTo, type VNode, vnodeOf } from "./vue-vnode.ts";

const COMPUTED_TEXT = 1;
/** The compiler turns these into imports, which the dev server gives addresses of its own. */
const ASSET = /^(img|video|source|image|use) (src|srcset|poster|href|xlinkhref)$/;

const plain = (name: string) => name.replace(/[-:]/g, "").toLowerCase();
const nameOf = (type: Definition) => type.name ?? type.__name ?? stem(type.__file ?? "");
const isBranch = ({ attributes }: Tag) => ["v-if", "v-else-if", "v-else"].some((name) => attributes.has(name));
const isElementTag = ({ name }: Tag) =>
  /^[a-z][a-zA-Z0-9]*$/.test(name) && !/^(template|slot|component|transition|teleport|suspense)$/.test(name);

/** The prop that an attribute sets, or null if it sets none that can be told from here. */
function propOf(attribute: string): string | null {
  const [, prefix, name = ""] = /^(@|v-on:|:|v-bind:)?([^.]*)/.exec(attribute) ?? [];
  if (/^(v-|#|\[|$|is$|ref$|key$)/.test(name)) return null;
  if (prefix && /\.|vue:/.test(attribute)) return null;
  return plain(prefix === "@" || prefix === "v-on:" ? `on${name}` : name);
}

function hasText(tag: Tag, vnode: VNode) {
  if (typeof vnode.type !== "string" || !tag.text?.trim() || /&|<!--/.test(tag.text)) return true;
  const literal = (part: string) => part.replace(/\s+/g, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(
    `^${tag.text
      .split(/\{\{.*?\}\}/s)
      .map(literal)
      .join(".*")}$`,
  );
  return pattern.test(
    (typeof vnode.children === "string" ? vnode.children : (vnode.el?.textContent ?? "")).replace(/\s+/g, ""),
  );
}

function hasProps(tag: Tag, vnode: VNode) {
  const props = new Map(Object.entries(vnode.props ?? {}).map(([name, value]) => [plain(name), value]));
  // A component's root also takes what its user passes.
  const inherits = !tag.parent || vnode.ctx?.subTree.el === vnode.el || tag.attributes.has("v-bind");
  const declared = [...tag.attributes.keys()].map(propOf);
  if (!inherits && ["id", "class"].some((name) => props.has(name) && !declared.includes(name))) return false;
  return [...tag.attributes].every(([attribute, value]) => {
    const name = propOf(attribute);
    if (!name || name === "style") return true;
    if (/^[@:]|^v-/.test(attribute) || ASSET.test(`${tag.name} ${name}`)) return props.has(name);
    if (name !== "class") return (inherits && props.has(name)) || value.includes("&") || props.get(name) === value;
    const classes = String(props.get(name)).split(/\s+/);
    return value.split(/\s+/).every((wanted) => !wanted || classes.includes(wanted));
  });
}

/** The compiler numbers the branches among siblings, and gives each its number as a key. */
function hasKey(tag: Tag, keys: unknown[], tags: Tag[]): boolean {
  const keyed = (each: Tag) => [...each.attributes.keys()].some((name) => /^v-for$|(^|:)key$/.test(name));
  if (keyed(tag)) return true;
  const number = tags.filter((other) => other.parent === tag.parent && isBranch(other)).indexOf(tag);
  if (number >= 0) return keys.includes(number);
  // A template gives its key to a fragment, or to its only child.
  return tag.parent?.name !== "template" || hasKey(tag.parent, keys, tags);
}

/** Text that is written out beats a `{{ }}` that could say the same, unless Vue marked the text as computed. */
function byKindOfText(alike: Tag[], vnode: VNode) {
  if (typeof vnode.type !== "string") return alike;
  const written = alike.filter(({ text }) => text?.trim() && !/\{\{|&/.test(text));
  if (vnode.patchFlag > 0 && vnode.patchFlag & COMPUTED_TEXT) return alike.filter((tag) => !written.includes(tag));
  return written.length ? alike.filter((tag) => !tag.text?.includes("{{")) : alike;
}

function enclosing(tag: Tag): Tag | null {
  let { parent } = tag;
  while (parent?.name === "template") parent = parent.parent;
  return parent;
}

function repeatsOrBranches(tag: Tag): boolean {
  const directed = [...tag.attributes.keys()].some((name) => /^v-(for|if|else)/.test(name));
  return directed || (tag.parent?.name === "template" && repeatsOrBranches(tag.parent));
}

/** Tags that look alike are told apart by their order, where each of them renders exactly once. */
function byOrder(alike: Tag[], vnode: VNode, tags: Tag[]): Tag[] {
  const siblings = elementsIn(vnode.el?.parentNode).filter((sibling) => {
    const other = vnodeOf(sibling);
    return other?.ctx === vnode.ctx && other?.type === vnode.type;
  });
  return alike.filter((tag) => {
    const parent = enclosing(tag);
    const written = tags.filter((other) => other.name === tag.name && enclosing(other) === parent);
    if ((parent && !isElementTag(parent)) || written.some(repeatsOrBranches) || written.length !== siblings.length)
      return true;
    return siblings[written.indexOf(tag)] === vnode.el;
  });
}

/** The same for a slot's content, whose siblings in the DOM may come from other slots. */
function byOrderInSlot(alike: Tag[], vnode: VNode, slot: VNode | undefined, tags: Tag[]): Tag[] {
  const siblings = slot ? childrenOf(slot).filter(({ type }) => type === vnode.type) : [];
  return alike.filter((tag) => {
    const written = tags.filter((other) => other.parent === tag.parent);
    const same = written.filter(({ name }) => name === tag.name);
    if (written.some(repeatsOrBranches) || same.length !== siblings.length) return true;
    return siblings[same.indexOf(tag)]?.el === vnode.el;
  });
}

function isNamed(tag: Tag, { type }: VNode) {
  if (tag.name === "component") return true;
  if (typeof type === "string") return tag.name === type;
  return !isElementTag(tag) && plain(tag.name) === plain(nameOf(type as Definition));
}

function candidates(vnode: VNode, tags: Tag[]): Tag[] {
  const isIt = (each: VNode) => each.el === vnode.el && each.type === vnode.type;
  const above = pathTo(vnode.ctx?.subTree, isIt).slice(0, -1);
  const fragments = above.slice(above.findLastIndex(({ type }) => typeof type !== "symbol") + 1);
  const keys = [vnode, ...fragments].map(({ key }) => key);
  const fits = (tag: Tag) => hasProps(tag, vnode) && hasText(tag, vnode) && hasKey(tag, keys, tags);
  const alike = byKindOfText(
    tags.filter((tag) => isNamed(tag, vnode) && fits(tag)),
    vnode,
  );
  if (alike.length < 2 || !vnode.el) return alike;

  const holder = above.findLast((each) => each.ctx === vnode.ctx && typeof each.type !== "symbol");
  const holders = holder?.component ? candidates(holder, tags) : [];
  const slotted = alike.filter((tag) => holders.includes(enclosing(tag) as Tag));
  if (slotted.length)
    return typeof vnode.type === "string" ? byOrderInSlot(slotted, vnode, above.at(-1), tags) : slotted;

  const outer = closest(parentOf(vnode.el), (element) => vnodeOf(element)?.ctx === vnode.ctx);
  const parents = outer ? candidates(vnodeOf(outer) as VNode, tags) : [];
  const placed = alike.filter((tag) => {
    const parent = enclosing(tag);
    // Inside another component, the element may end up anywhere.
    return parent ? !isElementTag(parent) || parents.includes(parent) : !outer;
  });
  return placed.length > 1 && typeof vnode.type === "string" ? byOrder(placed, vnode, tags) : placed;
}

type Tracer = { vnodeToPos: WeakMap<object, [file: string, line: number, column: number]> };

/** Nuxt's DevTools note the place of each vnode. That decides among tags that look alike. */
function tracedLine(vnode: VNode, file: string, alike: Tag[]): number | undefined {
  const tracer: Tracer | undefined = Reflect.get(window, "__vue_tracer__");
  const [source, line] = tracer?.vnodeToPos.get(vnode.props ?? {}) ?? [];
  return source && stem(source) === stem(file) && alike.some((tag) => tag.line === line) ? line : undefined;
}

/** An element of a library's component is placed where the app uses that component. */
async function firstInApp(start: VNode, modules: Modules): Promise<{ source: Source; author: Instance } | null> {
  for (let vnode = start; vnode.ctx; vnode = vnode.ctx.vnode) {
    const { type } = vnode.ctx;
    if (!type.__file || isLibrary(type.__file)) continue;
    const { file, text } = await modules.file(type.__file);
    const found = candidates(vnode, templateTags(text ?? ""));
    const line = found.length === 1 ? found[0]?.line : tracedLine(vnode, file, found);
    return { source: { file, line, component: nameOf(type) }, author: vnode.ctx };
  }
  return null;
}

export const vue: Framework = {
  rendered: (element) => !!vnodeOf(element),
  async locate(element, modules) {
    const written = await firstInApp(vnodeOf(element) as VNode, modules);
    return written ? { ...written.source, usedAt: (await firstInApp(written.author.vnode, modules))?.source } : {};
  },
};
