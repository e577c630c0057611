import { quote } from "../outline/line.ts";

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  ctrlKey?: boolean;
  shiftKey?: boolean;
  altKey?: boolean;
  metaKey?: boolean;
}

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

const KEY_CODES: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, CapsLock: 20, Escape: 27, PageUp: 33 },
  ...{ PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45 },
  ...{ Delete: 46, Meta: 91, ContextMenu: 93 },
  ...Object.fromEntries([...Array(12).keys()].map((index) => [`F${index + 1}`, 112 + index])),
};

const NAMES = new Map([
  ...Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({ esc: "Escape", return: "Enter", del: "Delete", space: " ", plus: "+", ctrl: "Control" }),
  ...Object.entries({ up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight", option: "Alt" }),
  ...Object.entries({ cmd: "Meta", command: "Meta" }),
  ...["mod", "controlormeta"].map((name) => [name, IS_APPLE ? "Meta" : "Control"] as const),
]);

export const MODIFIERS = { Control: "ctrlKey", Shift: "shiftKey", Alt: "altKey", Meta: "metaKey" } as const;

/** A US keyboard: the plain and the shifted character, the key's name, and its legacy code. */
const PUNCTUATION: [string, string, number][] = [
  [" ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
  ...[...")!@#$%^&*("].map((shifted, digit): [string, string, number] => [
    digit + shifted,
    `Digit${digit}`,
    48 + digit,
  ]),
];

export const isCharacter = (key: string) => !Object.hasOwn(KEY_CODES, key);

export function keyOf(key: string): Key {
  if (!isCharacter(key)) return { key, code: key in MODIFIERS ? `${key}Left` : key, keyCode: KEY_CODES[key] ?? 0 };
  const upper = key.toUpperCase();
  if (/^[a-z]$/i.test(key)) return { key, code: `Key${upper}`, keyCode: upper.charCodeAt(0), shiftKey: key === upper };
  const [characters, code = "", keyCode = 0] = PUNCTUATION.find(([both]) => both.includes(key)) ?? [];
  return { key, code, keyCode, shiftKey: characters?.[1] === key };
}

/** Such as `Enter`, `a` or `Control+Shift+z`. */
export function parseChord(chord: string): Key {
  const names = chord.split(/(?<=.)\+(?=.)/).map((part) => {
    const name =
      [...part].length === 1
        ? part
        : (NAMES.get(part.toLowerCase()) ?? part.match(/^(?:Key|Digit)(\w)$/)?.[1]?.toLowerCase());
    if (!name)
      throw new Error(
        `${quote(part)} is not a key. Use one such as Enter, ArrowDown or Control+a; for text, use type.`,
      );
    return name;
  });
  let name = names.pop() as string;
  const held: Partial<Key> = {};
  for (const modifier of names) {
    if (!(modifier in MODIFIERS)) throw new Error(`${quote(modifier)} is not one of Control, Shift, Alt and Meta.`);
    held[MODIFIERS[modifier as keyof typeof MODIFIERS]] = true;
  }
  // "Control+A" means the key with that cap, not Shift as well.
  if (names.length && /^[a-z]$/i.test(name)) name = held.shiftKey ? name.toUpperCase() : name.toLowerCase();
  return { ...keyOf(name), ...held };
}
