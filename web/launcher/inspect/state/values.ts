// The app's values as trees: their children, and the text of those that have none.

import { describeNode, isNode } from "../../commands/serialise.ts";
import { attempt } from "../../core/natives.ts";
import type { Host } from "../../host.ts";
import { type Fiber, nameOf } from "../../sources/react-fiber.ts";
import { fieldOf, isObject, own, Secret, Unread } from "./fields.ts";
import { unref } from "./vue-refs.ts";

export interface Branch {
  /** Such as `Map`; empty for a plain object or an array. */
  kind: string;
  isList: boolean;
  size: number;
  /** The first children, with their keys. */
  first(count: number): [string, unknown][];
  child(key: string): { value: unknown } | undefined;
}

function take<Item>(items: Iterable<Item>, count: number): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.length >= count || !taken.push(item)) break;
  return taken;
}

const classOf = (value: object) => String(own(own(Object.getPrototypeOf(value), "constructor"), "name") ?? "");

function collectionBranch(value: object, kind: "Map" | "Set"): Branch {
  // The methods of a collection refuse Vue's proxy of it.
  const raw: object = Reflect.get(value, "__v_raw") ?? value;
  const { prototype } = kind === "Map" ? Map : Set;
  const first = (count: number) =>
    take<[unknown, unknown]>(Reflect.apply(prototype.entries, raw, []), count).map(
      ([key, item], at): [string, unknown] => [
        kind === "Set" || isObject(key) ? String(at) : String(key),
        unref(kind === "Map" && isObject(key) ? { key, value: item } : item),
      ],
    );
  const size: number = Reflect.get(prototype, "size", raw);
  const child = (wanted: string) => {
    const entry = first(size).find(([key]) => key === wanted);
    return entry && { value: entry[1] };
  };
  return { kind, isList: kind === "Set", size, first, child };
}

function objectBranch(value: object, known: WeakMap<object, string[]>): Branch | string {
  const read = (key: string) => unref(fieldOf(value, key));
  const child = (key: string) => (Object.hasOwn(value, key) ? { value: read(key) } : undefined);
  if (Array.isArray(value)) {
    const first = (count: number) =>
      Array.from({ length: Math.min(count, value.length) }, (_, at): [string, unknown] => [
        String(at),
        read(String(at)),
      ]);
    return { kind: "", isList: true, size: value.length, first, child };
  }
  const keys = known.get(value) ?? [
    ...new Set([...(value instanceof Error ? ["message"] : []), ...Object.keys(value)]),
  ];
  known.set(value, keys);
  const kind = classOf(value).replace(/^Object$/, "");
  // `File {}` would say that it is empty, whereas its fields are private or getters.
  if (kind && !keys.length) return `[${kind}]`;
  const first = (count: number) => keys.slice(0, count).map((key): [string, unknown] => [key, read(key)]);
  return { kind, isList: false, size: keys.length, first, child };
}

/** One instance serves one report, since objects change. */
export class Values {
  /** Listing the keys of a huge object is the costly part, and a report reads each object several times. */
  private keys = new WeakMap<object, string[]>();

  constructor(private host: Host) {}

  /** The children of a value, or else the text that stands for it. A string is returned whole and unmasked. */
  open(value: unknown): Branch | string {
    return attempt(() => this.leafText(value) ?? this.branchOf(value as object)) ?? "[unreadable]";
  }

  private branchOf(value: object): Branch | string {
    const kind = value instanceof Map ? "Map" : value instanceof Set && "Set";
    return kind ? collectionBranch(value, kind) : objectBranch(value, this.keys);
  }

  private leafText(value: unknown): string | undefined {
    if (typeof value === "function") return `[function${own(value, "name") ? ` ${own(value, "name")}` : ""}]`;
    if (typeof value === "bigint") return `${value}n`;
    if (!isObject(value)) return String(value);
    if (value instanceof Secret) return '"***"';
    if (value instanceof Unread) return `[${value.reason}]`;
    if (isNode(value)) return describeNode(value, this.host);
    if (value instanceof Date) return Date.prototype.toJSON.call(value) ?? "[Invalid Date]";
    if (value instanceof RegExp || value instanceof URL) return String(value);
    if (value === window || ArrayBuffer.isView(value) || value instanceof Promise) return `[${classOf(value)}]`;
    if (own(value, "__v_isVNode")) return "[vnode]";
    if (typeof own(value, "$$typeof") !== "symbol") return undefined;
    // What `memo`, `forwardRef` or `createContext` returns.
    if (!own(value, "props")) return `[${own(value, "displayName") ?? (own(value, "$$typeof") as symbol).description}]`;
    const type = own(value, "type") as Fiber["type"];
    if (typeof type === "symbol") return "<></>";
    return `<${typeof type === "string" ? type : (nameOf({ type }) ?? "Anonymous")} />`;
  }
}
