// Any value of the page as JSON of bounded size. What JSON cannot hold, and every cut, is marked in square brackets.

import { describe, isError } from "../core/describe.ts";
import { valueOf as fieldValue, squeeze } from "../dom/aria.ts";
import { isElement } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { cut, excerpt } from "./command.ts";

const DEPTH = 20;
const TOTAL_CHARS = 100_000;

export function isNode(value: object): value is Node {
  try {
    // Holds for the nodes of every frame, and for no look-alike.
    return "nodeType" in value && Node.prototype.isSameNode.call(value, value as Node);
  } catch {
    return false;
  }
}

export function describeNode(node: Node, host: Host): string {
  if (!isElement(node)) return `[${`${node.nodeName} ${excerpt(node.nodeValue ?? "", 80)}`.trim()}]`;
  const id = node.getAttribute("id");
  const name = [node.localName + (id ? `#${id}` : ""), ...[...node.classList].slice(0, 3)].join(".");
  const content = excerpt(fieldValue(node) ?? squeeze(node.textContent.slice(0, 400)), 80);
  return `[<${name}> ${content && `${JSON.stringify(content)} `}ref=${host.refOf(node)}]`;
}

export function serialise(root: unknown, host: Host, stringChars: number): unknown {
  const parents: unknown[] = [];
  let room = Math.max(TOTAL_CHARS, stringChars);

  function list(items: Iterable<unknown>, size: number) {
    const copy = [];
    for (const item of items) {
      if (room < 0) return [...copy, `[cut; ${size} items in all]`];
      copy.push(visit(() => item));
    }
    return copy;
  }

  function fields(value: object) {
    const keys = Object.keys(value);
    // The browser's own objects keep their fields on the prototype.
    if (!keys.length) for (const key in value) keys.push(key);
    const copy: Record<string, unknown> = Object.create(null);
    for (const key of keys) {
      if (room < 0) return Object.assign(copy, { "…": `[cut; ${keys.length} keys in all]` });
      room -= key.length;
      copy[cut(key, stringChars)] = visit(() => Reflect.get(value, key));
    }
    return copy;
  }

  function convertObject(value: object): unknown {
    if (isNode(value)) return describeNode(value, host);
    if (isError(value)) return `[${cut(describe(value), stringChars)}]`;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind === "RegExp") return String(value);
    if (/^(Window|Promise|Weak.*|.*ArrayBuffer|.*Generator|.*Iterator)$/.test(kind)) return `[${kind}]`;
    if (parents.includes(value)) return "[circular]";
    if (parents.length >= DEPTH) return "[cut; nested too deeply]";
    parents.push(value);
    try {
      const { toJSON, length, size } = value as { toJSON?: unknown; length?: number; size?: number };
      if (Symbol.iterator in value && !(kind === "Object" && toJSON)) {
        return list(value as Iterable<unknown>, length ?? size ?? Number.NaN);
      }
      return typeof toJSON === "function" ? visit(() => toJSON.call(value)) : fields(value);
    } finally {
      parents.pop();
    }
  }

  function convert(value: unknown): unknown {
    if (typeof value === "string") return cut(value, stringChars);
    if (typeof value === "number") return Number.isFinite(value) ? value : `[${value}]`;
    if (typeof value === "boolean" || value === null) return value;
    if (typeof value === "object") return convertObject(value);
    if (value === undefined) return parents.length ? "[undefined]" : null;
    return typeof value === "symbol" ? `[${String(value)}]` : cut(describe(value), stringChars);
  }

  function visit(read: () => unknown): unknown {
    let copy: unknown;
    try {
      copy = convert(read());
    } catch (error) {
      copy = `[unreadable: ${cut(describe(error), 200)}]`;
    }
    room -= typeof copy === "string" ? copy.length + 3 : 8;
    return copy;
  }

  return visit(() => root);
}
