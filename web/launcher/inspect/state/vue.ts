// Vue's components and their Pinia stores.

import { stem } from "../../sources/origin.ts";
import { type Instance, vnodeOf } from "../../sources/vue-vnode.ts";
import { type Fields, hasMethods, isObject, own, pickFields, Unread } from "./fields.ts";
import type { Component, Owners, Store } from "./owners.ts";
import { type Query, queryStore } from "./queries.ts";
import { isComputed, unref } from "./vue-refs.ts";

interface Pinia {
  _s: Map<string, object>;
  state: unknown;
}

interface LiveInstance extends Instance {
  parent: LiveInstance | null;
  props: Fields;
  attrs: Fields;
  data: Fields;
  setupState: Fields;
  ctx: Fields;
  provides: Fields;
  appContext: { provides: Fields; config: { globalProperties: { $pinia?: Pinia } } };
}

interface QueryClient {
  getQueryCache(): { getAll(): Query[] };
}

const isPiniaStore = (value: unknown): value is object => typeof own(value, "$id") === "string" && !!own(value, "_p");

/** `<script setup>` also exposes its imports, which are components and functions, and its props again. */
const isState = (value: unknown, key: string) =>
  key !== "props" &&
  typeof value !== "function" &&
  !(value instanceof Unread) &&
  !isPiniaStore(value) &&
  !["render", "setup", "__file"].some((key) => own(value, key));

function piniaStore(store: object): Store {
  const id = String(own(store, "$id"));
  const state = own(unref((own(store, "_p") as Pinia).state), id);
  const getters = pickFields(store, isComputed);
  return { identity: store, name: id, library: "Pinia", state: { ...pickFields(state, () => true), ...getters } };
}

function componentOf({
  type,
  vnode,
  props,
  attrs,
  data,
  setupState,
  provides,
  parent,
  appContext,
}: LiveInstance): Component {
  const state = { ...pickFields(setupState, isState), ...pickFields(data, () => true) };
  const providesOwn = provides !== (parent ?? appContext).provides;
  return {
    name: type.name ?? type.__name ?? (stem(type.__file ?? "") || "Anonymous"),
    parts: {
      // The compiler numbers the branches of a `v-if` with keys.
      key: vnode.key || undefined,
      props: pickFields(props, () => true),
      attrs: pickFields(attrs, () => true),
      state: Object.keys(state).length ? state : undefined,
      provides: providesOwn ? pickFields(provides, () => true) : undefined,
    },
  };
}

/** Vue Query ties no query to a component, so these are all that any component watches. */
function watchedQueries({ appContext }: LiveInstance): Store[] {
  const client = own(appContext.provides, "VUE_QUERY_CLIENT");
  const queries = hasMethods<QueryClient>(client, "getQueryCache") ? client.getQueryCache().getAll() : [];
  return queries.filter((query) => query.getObserversCount()).map(queryStore);
}

export function vueOwners(element: Element): Owners | undefined {
  const first = vnodeOf(element)?.ctx as LiveInstance | null | undefined;
  if (!first) return undefined;
  const chain: LiveInstance[] = [];
  for (let each: LiveInstance | null = first; each; each = (each.vnode.ctx as LiveInstance | null) ?? each.parent)
    chain.push(each);
  // Only a development build gives `ctx` this accessor, and has Pinia note the stores that a component uses.
  const isDevelopment = "$el" in first.ctx;
  const used = isDevelopment
    ? chain.flatMap(({ ctx, setupState }) =>
        [own(ctx, "_pStores"), setupState].flatMap((held) => Object.values(pickFields(held, isPiniaStore) ?? {})),
      )
    : [...(first.appContext.config.globalProperties.$pinia?._s.values() ?? [])];
  const limit = "A production build: the state of <script setup> is unknown, and the stores are all that the app has.";
  return {
    framework: "Vue",
    components: chain.map(componentOf),
    stores: [...used.filter(isObject).map(piniaStore), ...watchedQueries(first)],
    limit: isDevelopment ? undefined : limit,
  };
}
