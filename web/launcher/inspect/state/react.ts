// React's components, with their hooks and contexts and the stores behind those.

import { type Fiber, fiberOf, holderOf, nameOf, ownerOf } from "../../sources/react-fiber.ts";
import { type Fields, hasMethods, isObject, own, pickFields } from "./fields.ts";
import type { Component, Owners, Store } from "./owners.ts";
import { observedBy } from "./queries.ts";

interface Hook {
  memoizedState: unknown;
  queue: { lastRenderedReducer?: unknown; getSnapshot?: unknown } | null;
  next: Hook | null;
}

interface ContextUse {
  context: { displayName?: string };
  memoizedValue: unknown;
  next: ContextUse | null;
}

/** A server component's record has no `tag`. */
interface Instance extends Fiber {
  tag?: number;
  memoizedState?: unknown;
  dependencies?: { firstContext: ContextUse | null } | null;
}

interface ExternalStore {
  getState(): unknown;
  subscribe(): void;
  dispatch(): void;
  setState(): void;
  getQueryCache(): void;
}

const CLASS = 1;
/** Functions, classes, `forwardRef` and simple `memo`. */
const COMPONENT_TAGS = [0, CLASS, 11, 15];
/** A hook's call, with the first name of the array pattern that takes its result. Bundlers wrap the hook's name. */
const HOOK_CALL = /(?:\[\s*([\w$]+)[^\]=]*\]\s*=[^;=\n]*?)?\b(use[A-Z]\w*)["'\])]*\(/g;
const KEEPS_STATE = /^use(State|Reducer)$/;
const KEEPS_NO_STATE =
  /^use(Ref|Memo|Callback|Context|Id|(Layout|Insertion)?Effect|EffectEvent|ImperativeHandle|DebugValue|DeferredValue|SyncExternalStore)$/;

function linked<Link extends { next: Link | null }>(first: Link | null | undefined): Link[] {
  const links = [];
  for (let link = first; link; link = link.next) links.push(link);
  return links;
}

/**
 * React keeps no names for state, so they are read from the component's code. A custom hook may hold any number of
 * states: unless the count shows that none does, only the states before the first such hook get their names.
 */
function stateNames({ type }: Instance, states: number): (string | undefined)[] {
  const code = Function.prototype.toString
    .call(own(type, "render") ?? type)
    .replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");
  const calls = [...code.matchAll(HOOK_CALL)].filter(([, , hook = ""]) => !KEEPS_NO_STATE.test(hook));
  const direct = calls.filter(([, , hook = ""]) => KEEPS_STATE.test(hook));
  if (direct.length > states) return [];
  const firstCustom = calls.findIndex((call) => !direct.includes(call));
  return (direct.length === states || firstCustom < 0 ? direct : calls.slice(0, firstCustom)).map(([, name]) => name);
}

/** Zustand's hook lists its store among a callback's dependencies; version 4 lists the store's `getState`. */
function zustandIn(dependencies: unknown[]): Store | undefined {
  const [first] = dependencies;
  const getState = hasMethods<ExternalStore>(first, "getState", "setState", "subscribe") ? first.getState : first;
  const isOwnGetter = typeof getState === "function" && /^\(\)\s*=>\s*[\w$]+$/.test(String(getState));
  if (!isOwnGetter || (getState === first && getState.name !== "getState")) return undefined;
  const state = getState();
  const data = isObject(state) && !Array.isArray(state) && pickFields(state, (value) => typeof value !== "function");
  return { identity: getState, name: "zustand", library: "Zustand", state: data || state };
}

const listed = (values: unknown[]) => (values.length ? values : undefined);
const isData = (value: unknown) =>
  typeof value !== "function" && !(Array.isArray(value) && typeof value[0] === "function");

function hookParts(fiber: Instance, stores: Store[], isNamed: boolean): Fields {
  const [states, selected, memos, refs]: [unknown[], unknown[], unknown[], unknown[]] = [[], [], [], []];
  for (const { memoizedState: value, queue } of linked(fiber.memoizedState as Hook | null)) {
    if (queue?.lastRenderedReducer) {
      const observed = observedBy(value);
      if (observed) stores.push(...observed);
      else states.push(value);
    } else if (queue?.getSnapshot) {
      // A query's result repeats its store.
      if (own(value, "isPaused") === undefined) selected.push(value);
    } else if (Array.isArray(value)) {
      const store = zustandIn(value[1] ?? []);
      if (store) stores.push(store);
      else if (isData(value[0])) memos.push(value[0]);
    } else if (/^(string|number|boolean)$/.test(typeof own(value, "current"))) refs.push(own(value, "current"));
  }
  const names = isNamed && states.length ? stateNames(fiber, states.length) : [];
  const state = states.length
    ? Object.fromEntries(states.map((value, at) => [names[at] ?? `#${at}`, value]))
    : undefined;
  return { state, selected: listed(selected), memos: listed(memos), refs: listed(refs) };
}

function contextsOf(fiber: Instance, stores: Store[]): Fields | undefined {
  const contexts = new Map(linked(fiber.dependencies?.firstContext).map((use) => [use.context, use.memoizedValue]));
  const entries: [string, unknown][] = [];
  for (const [{ displayName }, value] of contexts) {
    const store = own(value, "store");
    if (hasMethods<ExternalStore>(store, "getState", "dispatch", "subscribe")) {
      stores.push({ identity: store, name: "redux", library: "Redux", state: store.getState() });
    } else if (!hasMethods<ExternalStore>(value, "getQueryCache") && !hasMethods(value, "clearReset" as never)) {
      entries.push([displayName ?? `#${entries.length}`, value]);
    }
  }
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function componentOf(fiber: Instance, stores: Store[], isDevelopment: boolean): Component {
  const name = nameOf(fiber) ?? "Anonymous";
  const props = pickFields(fiber.tag === undefined ? fiber.props : fiber.memoizedProps, () => true);
  if (fiber.tag === undefined) return { name, remark: "server component", parts: { props } };
  const state =
    fiber.tag === CLASS ? { state: fiber.memoizedState ?? undefined } : hookParts(fiber, stores, isDevelopment);
  const key = fiber.key ?? undefined;
  return { name, parts: { key, props, ...state, context: contextsOf(fiber, stores) } };
}

function holdingComponent(fiber: Fiber): Instance | null {
  let holder: Instance | null = holderOf(fiber);
  while (holder && !COMPONENT_TAGS.includes(holder.tag ?? -1)) holder = holderOf(holder);
  return holder;
}

export function reactOwners(element: Element): Owners | undefined {
  const fiber = fiberOf(element);
  if (!fiber) return undefined;
  const isDevelopment = "_debugOwner" in fiber;
  const above = isDevelopment ? ownerOf : holdingComponent;
  // An element that was made outside any component has no owner.
  const first = above(fiber) ?? holdingComponent(fiber);
  const [components, stores]: [Component[], Store[]] = [[], []];
  for (let owner: Fiber | null = first; owner; owner = above(owner))
    components.push(componentOf(owner, stores, isDevelopment));
  const limit = "A production build: names may be minified, state has none, and these are the components around it.";
  return { framework: "React", components, stores, limit: isDevelopment ? undefined : limit };
}
