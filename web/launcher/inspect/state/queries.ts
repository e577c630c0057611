// TanStack Query's queries and mutations.

import { hasMethods, own } from "./fields.ts";
import type { Store } from "./owners.ts";

export interface Query {
  queryKey: unknown;
  state: { status: string; fetchStatus: string; data: unknown; error: unknown; isInvalidated: boolean };
  getObserversCount(): number;
}

interface Observer {
  getCurrentQuery(): Query;
  getQueries(): Query[];
  getCurrentResult(): { status: string; variables: unknown; data: unknown; error: unknown };
  mutate(): void;
}

const library = "TanStack Query";

export function queryStore(query: Query): Store {
  const { status, fetchStatus, data, error, isInvalidated } = query.state;
  const notable = { ...(error ? { error } : {}), ...(isInvalidated && { isInvalidated }) };
  return {
    identity: query,
    name: "query",
    library,
    state: { queryKey: query.queryKey, status, fetchStatus, ...notable, data },
  };
}

/** Undefined for a value that is none of the library's observers. */
export function observedBy(value: unknown): Store[] | undefined {
  if (!own(value, "listeners")) return undefined;
  if (hasMethods<Observer>(value, "getCurrentResult", "getCurrentQuery")) return [queryStore(value.getCurrentQuery())];
  if (hasMethods<Observer>(value, "getCurrentResult", "getQueries")) return value.getQueries().map(queryStore);
  if (!hasMethods<Observer>(value, "getCurrentResult", "mutate")) return undefined;
  const { status, variables, data, error } = value.getCurrentResult();
  return [{ identity: value, name: "mutation", library, state: { status, error, variables, data } }];
}
