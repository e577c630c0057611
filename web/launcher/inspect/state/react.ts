// React's components, with their hooks and contexts and the stores behind those.

import { attempt } from "../../core/natives.ts";
import { type Fiber, fiberOf, holderOf, nameOf, ownerOf } from "../../sources/react-fiber.ts";
import { type Fields, hasMethods, isArray, isObject, own, pickFields, Secret } from "./fields.ts";
import type { Component, Owners, Store } from "./owners.ts";
import { observedBy } from "./queries.ts";
import { isOpaque, isSecretName, looksLikeKey } from "./secrets.ts";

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

const SHORTEST_SECRET = 6;
const CLASS = 1;
/** Functions, classes, `forwardRef` and simple `memo`. */
const COMPONENT_TAGS = [0, CLASS, 11, 15];
/** A hook's call, with the first name of the array pattern that takes its result. Bundlers wrap the hook's name. */
const HOOK_CALL = /(?:\[\s*([\w$]+)[^\]=]*\]\s*=[^;=\n]*?)?\b(use[A-Z]\w*)["'\])]*\(/g;
/** The variables that take a hook's result, alone or in a pattern. */
const HOOK_RESULT = /\b(?:const|let|var)\s+([^=;]{1,200})=[^;=\n]*?\buse[A-Z]/g;
const KEEPS_STATE = /^use(State|Reducer)$/;
const KEEPS_NO_STATE =
  /^use(Ref|Memo|Callback|Context|Id|(Layout|Insertion)?Effect|EffectEvent|ImperativeHandle|DebugValue|DeferredValue|SyncExternalStore)$/;

function linked<Link extends { next: Link | null }>(first: Link | null | undefined): Link[] {
  const links = [];
  for (let link = first; link; link = link.next) links.push(link);
  return links;
}

const codeOf = ({ type }: Instance) =>
  (attempt(() => Function.prototype.toString.call(own(type, "render") ?? type)) ?? "").replace(
    /\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm,
    "",
  );

/**
 * React keeps no names for state, so they are read from the component's code. A custom hook may hold any number of
 * states: unless the count shows that none does, those between the first and the last such hook get no names.
 */
function stateNames(code: string, states: number): (string | undefined)[] {
  const calls = [...code.matchAll(HOOK_CALL)].filter(([, , hook = ""]) => !KEEPS_NO_STATE.test(hook));
  const isDirect = ([, , hook = ""]: RegExpExecArray) => KEEPS_STATE.test(hook);
  const namesOf = (some: RegExpExecArray[]) => some.map(([, name]) => name);
  const direct = calls.filter(isDirect);
  if (direct.length >= states) return direct.length === states ? namesOf(direct) : [];
  // In `useState(useSaved())` the later call runs first.
  const isCertain = calls.map(
    (call, at) => isDirect(call) && /[;\n]/.test(code.slice(call.index, calls[at + 1]?.index)),
  );
  const [first, last] = [isCertain.indexOf(false), isCertain.lastIndexOf(false)];
  if (first < 0) return [];
  const [before, after] = [calls.slice(0, first), calls.slice(last + 1)];
  const isLastNested = isDirect(calls[last] as RegExpExecArray);
  const between = Array.from({ length: states - before.length - after.length }, () => undefined);
  return [...namesOf(before), ...between, ...(isLastNested ? [] : namesOf(after))];
}

/**
 * No key tells whether a hook's value is a secret. A text is taken for one by its looks: more readily if the code keeps a
 * hook's result under a secret's name that no state has got.
 */
function guardOf(code: string, names: (string | undefined)[]): (value: unknown) => unknown {
  const variables = [...code.matchAll(HOOK_RESULT)].flatMap(([, pattern = ""]) => pattern.match(/[\w$]+/g) ?? []);
  const hasSecret = variables.some(
    (name) => isSecretName(name) && !/^(set|show|get)[A-Z]/.test(name) && !names.includes(name),
  );
  const isSuspect = (text: string) =>
    looksLikeKey(text) || (hasSecret && text.length >= SHORTEST_SECRET && isOpaque(text));
  return (value) => (typeof value === "string" && isSuspect(value) ? new Secret(value) : value);
}

/** Zustand's hook lists its store among a callback's dependencies; version 4 lists the store's `getState`. */
function zustandIn(dependencies: unknown[]): Store | undefined {
  const [first] = dependencies;
  const getState = hasMethods<ExternalStore>(first, "getState", "setState", "subscribe") ? first.getState : first;
  const isOwnGetter = typeof getState === "function" && /^\(\)\s*=>\s*[\w$]+$/.test(String(getState));
  if (!isOwnGetter || (getState === first && getState.name !== "getState")) return undefined;
  const state = getState();
  const data = isObject(state) && !isArray(state) && pickFields(state, (value) => typeof value !== "function");
  return { identity: getState, name: "zustand", library: "Zustand", state: data || state };
}

const isData = (value: unknown) => typeof value !== "function" && !(isArray(value) && typeof value[0] === "function");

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
    } else if (isArray(value)) {
      const store = zustandIn(isArray(value[1]) ? value[1] : []);
      if (store) stores.push(store);
      else if (isData(value[0])) memos.push(value[0]);
    } else if (/^(string|number|boolean)$/.test(typeof own(value, "current"))) refs.push(own(value, "current"));
  }
  const code = codeOf(fiber);
  const names = isNamed ? stateNames(code, states.length) : [];
  const guard = guardOf(code, names);
  const listed = (values: unknown[]) => (values.length ? values.map(guard) : undefined);
  const named = states.map((value, at) => (names[at] ? [names[at], value] : [`#${at}`, guard(value)]));
  const state = named.length ? Object.fromEntries(named) : undefined;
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
