// Vue's refs, read without running a computed one.

import { fieldOf, isObject, own, Unread } from "./fields.ts";

interface Link {
  version: number;
  dep: { version: number; computed?: object };
  nextDep?: Link;
}

const DIRTY = 16;

/** `seen`: computed values share their sources, so the ways to one may be without number. */
function isStale(computed: object, seen = new Set<object>()): boolean {
  if (seen.has(computed)) return false;
  seen.add(computed);
  if (Number(own(computed, "flags")) & DIRTY) return true;
  // A computed ref that nothing watches is not told of changes.
  for (let link = own(computed, "deps") as Link | undefined; link; link = link.nextDep) {
    if (link.version !== link.dep.version || (link.dep.computed && isStale(link.dep.computed, seen))) return true;
  }
  return false;
}

export const isComputed = (value: unknown) => own(value, "__v_isRef") === true && !!own(value, "effect");

/** The value that a ref holds. Any other value is returned as it is. */
export function unref(value: unknown): unknown {
  if (!isObject(value) || own(value, "__v_isRef") !== true) return value;
  if (isComputed(value) && isStale(value)) return new Unread("computed, not evaluated");
  const source = own(value, "_object");
  if (isObject(source)) return unref(fieldOf(source, String(own(value, "_key"))));
  return own(value, "_getter") || own(value, "_get") ? new Unread("getter") : own(value, "_value");
}
