// The values that IndexedDB holds, as JSON and back. Shared and circular references are kept.

/** A list is a kind's name, then its parts. */
export type Encoded = null | boolean | number | string | Encoded[];

/** Its message completes "Left out, since …". */
export class Uncopyable extends Error {}

const VIEW = /^((Big)?(Int|Uint|Float)\d+(Clamped)?Array|DataView)$/;
const CHUNK = 0x8000;

function toBase64(buffer: ArrayBufferLike): string {
  const bytes = new Uint8Array(buffer);
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK) text += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return btoa(text);
}

const fromBase64 = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

/** `maxBytes` bounds the binary data in it, before any is read. */
export function encode(root: unknown, maxBytes: number): Promise<Encoded> {
  const seen = new Map<object, number>();
  let room = maxBytes;
  const spend = (bytes: number) => {
    room -= bytes;
    if (room < 0) throw new Uncopyable("it is too large");
  };

  async function each(values: Iterable<unknown>): Promise<Encoded[]> {
    const encoded: Encoded[] = [];
    for (const value of values) encoded.push(await one(value));
    return encoded;
  }

  async function one(value: unknown): Promise<Encoded> {
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (Object.is(value, -0)) return ["number", "-0"];
    if (typeof value === "number" && !Number.isFinite(value)) return ["number", String(value)];
    if (typeof value !== "object" || value === null) return value as Encoded;
    const earlier = seen.get(value);
    if (earlier !== undefined) return ["same", earlier];
    seen.set(value, seen.size);
    // By name, since the app's own globals may hide the browser's classes.
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (VIEW.test(kind)) {
      const { buffer, byteOffset, byteLength } = value as ArrayBufferView;
      spend(byteLength);
      return [kind, toBase64(buffer.slice(byteOffset, byteOffset + byteLength))];
    }
    switch (kind) {
      case "Object":
        return [kind, ...(await each(Object.entries(value).flat()))];
      case "Map":
        return [kind, ...(await each([...(value as Map<unknown, unknown>)].flat()))];
      case "Array":
      case "Set":
        return [kind, ...(await each(value as Iterable<unknown>))];
      case "Date":
        return [kind, String((value as Date).getTime())];
      case "RegExp":
        return [kind, (value as RegExp).source, (value as RegExp).flags];
      case "ArrayBuffer":
        spend((value as ArrayBuffer).byteLength);
        return [kind, toBase64(value as ArrayBuffer)];
      case "Blob":
      case "File": {
        const file = value as File;
        spend(file.size);
        return [kind, toBase64(await file.arrayBuffer()), file.type, file.name ?? "", file.lastModified ?? 0];
      }
      case "CryptoKey": {
        const key = value as CryptoKey;
        if (!key.extractable) throw new Uncopyable("it holds a key that the browser lets nobody export");
        const about = { jwk: await crypto.subtle.exportKey("jwk", key), algorithm: key.algorithm, usages: key.usages };
        return [kind, await encode(about, room)];
      }
      default:
        throw new Uncopyable(`it holds a value of the type ${kind}`);
    }
  }

  return one(root);
}

export function decode(root: Encoded): Promise<unknown> {
  const seen: unknown[] = [];

  async function one(encoded: Encoded): Promise<unknown> {
    if (!Array.isArray(encoded)) return encoded;
    const [kind, ...parts] = encoded as [string, ...Encoded[]];
    const first = parts[0] as string;
    if (kind === "undefined") return undefined;
    if (kind === "bigint") return BigInt(first);
    if (kind === "number") return Number(first);
    if (kind === "same") return seen[Number(first)];
    const made = await make(kind, parts);
    seen.push(made);
    if (!["Object", "Map", "Array", "Set"].includes(kind)) return made;
    const values: unknown[] = [];
    for (const part of parts) values.push(await one(part));
    values.forEach((value, at) => {
      if (made instanceof Set) made.add(value);
      else if (Array.isArray(made)) made.push(value);
      else if (at % 2 && made instanceof Map) made.set(values[at - 1], value);
      // Unlike an assignment, this takes "__proto__" for a name like any other.
      else if (at % 2) Object.defineProperty(made, values[at - 1] as string, { value, ...PLAIN_FIELD });
    });
    return made;
  }

  return one(root);
}

const PLAIN_FIELD = { enumerable: true, writable: true, configurable: true };

/** A container comes back empty, since what it holds may refer to it. */
async function make(kind: string, parts: Encoded[]): Promise<unknown> {
  const [first, second, name, lastModified] = parts as [string, string, string, number];
  if (VIEW.test(kind)) return new (Reflect.get(globalThis, kind))(fromBase64(first));
  switch (kind) {
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Array":
      return [];
    case "Date":
      return new Date(Number(first));
    case "RegExp":
      return new RegExp(first, second);
    case "ArrayBuffer":
      return fromBase64(first);
    case "Blob":
      return new Blob([fromBase64(first)], { type: second });
    case "File":
      return new File([fromBase64(first)], name, { type: second, lastModified });
    case "CryptoKey": {
      const { jwk, algorithm, usages } = (await decode(first)) as CryptoKey & { jwk: JsonWebKey };
      return crypto.subtle.importKey("jwk", jwk, algorithm, true, usages);
    }
    default:
      return {};
  }
}
