// A value as one masked line that fits its room. Depth and width shrink together, so that no one field takes it all.

import { clip, count } from "../../dom/text.ts";
import type { Host } from "../../host.ts";
import { tokensIn } from "../budget.ts";
import { holdsSecret, isMaskable, isOpaque, namedSecretsMask } from "./secrets.ts";
import { Values } from "./values.ts";

interface Detail {
  depth: number;
  items: number;
  keys: number;
  chars: number;
}

/** A value, and whether a key on the way to it named a secret. */
export interface Reached {
  value: unknown;
  isSecret: boolean;
}

/** No text with more characters than this for each token of its room fits. */
const MOST_CHARS_A_TOKEN = 4;
/** Under a secret's name, a key this long may be the secret itself, as in a map of tokens. */
const SHORTEST_SECRET_KEY = 12;

const shownKey = (key: string, isSecret: boolean) =>
  isSecret && key.length >= SHORTEST_SECRET_KEY && isOpaque(key) ? "***" : key;

const DETAILS: Detail[] = [
  [0, 0, 0, 20],
  [1, 2, 4, 24],
  [1, 3, 12, 40],
  [1, 3, 40, 40],
  [2, 3, 12, 60],
  [2, 3, 40, 60],
  [3, 3, 40, 80],
  [4, 3, 40, 80],
  [5, 5, 40, 120],
  [6, 10, 60, 200],
  [8, 30, 100, 500],
  [12, 100, 300, 2000],
  [20, 2000, 2000, 50_000],
].map(([depth = 0, items = 0, keys = 0, chars = 0]) => ({ depth, items, keys, chars }));

export class Printer {
  private values: Values;
  private maskNamed: (text: string) => string;

  /** `roots` are all the values of the report, among which its secrets are looked for. */
  constructor(
    private host: Host,
    roots: unknown[],
  ) {
    this.values = new Values(host);
    this.maskNamed = namedSecretsMask(roots, this.values);
  }

  /** The most detailed form within `room` tokens, or else the shortest. */
  print(reached: Reached, room: number): { text: string; isCut: boolean } {
    let best = this.printAt(reached, DETAILS[0] as Detail, Number.POSITIVE_INFINITY);
    for (const detail of DETAILS.slice(1)) {
      if (!best.isCut) break;
      const printed = this.printAt(reached, detail, room * MOST_CHARS_A_TOKEN);
      if (tokensIn(printed.text) <= room) best = printed;
    }
    return best;
  }

  /** Follows keys, of which one may itself hold dots. The error lists the keys that there are. */
  follow(start: Reached, keys: string[], trail: string): Reached {
    if (!keys.length) return start;
    const branch = this.values.open(start.value);
    if (typeof branch === "string") throw new Error(`${trail} has no fields. Ask for ${trail} itself.`);
    for (let length = 1; length <= keys.length; length++) {
      const key = keys.slice(0, length).join(".");
      const child = branch.child(key);
      if (!child) continue;
      const isSecret = start.isSecret || holdsSecret(start.value, key, child.value);
      return this.follow({ value: child.value, isSecret }, keys.slice(length), `${trail}.${key}`);
    }
    const known = branch.first(30).map(([key]) => clip(this.maskNamed(shownKey(key, start.isSecret)), 40));
    const has = branch.isList ? `${branch.size} items` : known.join(", ") + (branch.size > known.length ? ", …" : "");
    throw new Error(`${trail} has no "${clip(keys[0] ?? "", 60)}". It has: ${has || "no fields"}.`);
  }

  private printAt(root: Reached, detail: Detail, room: number) {
    const parents: unknown[] = [];
    let [left, isCut] = [room, false];
    const text = (words: string, length = detail.chars) => {
      isCut ||= words.length > length;
      // It is masked before it is quoted, since quoting escapes what the registry would look for.
      return this.host.mask.text(clip(this.maskNamed(words), length));
    };
    const leaf = (printed: string) => {
      left -= printed.length + 2;
      return printed;
    };
    const visit = ({ value, isSecret }: Reached): string => {
      if (isSecret && isMaskable(value)) return leaf('"***"');
      if (typeof value === "string") return leaf(JSON.stringify(text(value)));
      const branch = this.values.open(value);
      if (typeof branch === "string") return leaf(text(branch, Math.max(detail.chars, 80)));
      if (parents.includes(value)) return leaf("[circular]");
      const { kind, isList, size } = branch;
      const wanted = parents.length < detail.depth ? (isList ? detail.items : detail.keys) : 0;
      const shown: string[] = [];
      parents.push(value);
      for (const [key, child] of branch.first(wanted)) {
        if (left < 0) break;
        const name = isList ? "" : text(shownKey(key, isSecret), 60);
        const label = isList ? "" : leaf(`${/^[\w$#.[\]]+$/.test(name) ? name : JSON.stringify(name)}: `);
        left += label ? 2 : 0;
        shown.push(label + visit({ value: child, isSecret: isSecret || holdsSecret(value, key, child) }));
      }
      parents.pop();
      if (shown.length < size) {
        isCut = true;
        shown.push(`… ${shown.length ? `${size - shown.length} more` : count(size, isList ? "item" : "key")}`);
      }
      return `${kind && `${kind} `}${isList ? `[${shown.join(", ")}]` : `{${shown.join(", ")}}`}`;
    };
    return { text: visit(root), isCut };
  }
}
