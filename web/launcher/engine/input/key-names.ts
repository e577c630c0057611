// The keys of a US keyboard, by their names, their codes and the characters that they make.

import { quote } from "../../dom/text.ts";

export const MODIFIERS = { Control: "ctrlKey", Shift: "shiftKey", Alt: "altKey", Meta: "metaKey" } as const;

export type ModifierFlags = Partial<Record<(typeof MODIFIERS)[keyof typeof MODIFIERS], boolean>>;

export interface Key extends ModifierFlags {
  key: string;
  code: string;
  keyCode: number;
  location?: number;
}

export interface Chord {
  /** The modifier keys, in the order in which they go down. */
  held: Key[];
  key: Key;
}

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

const LOCATIONS = { Left: 1, Right: 2, Numpad: 3 };
const MODIFIER_CODES = { Shift: 16, Control: 17, Alt: 18, Meta: 91 };

/** The keys whose code is their name. */
const NAMED: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Pause: 19, CapsLock: 20, Escape: 27, PageUp: 33, PageDown: 34, End: 35 },
  ...{ Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, PrintScreen: 44, Insert: 45, Delete: 46 },
  ...{ ContextMenu: 93, NumLock: 144, ScrollLock: 145, AltGraph: 225 },
  ...{ AudioVolumeMute: 173, AudioVolumeDown: 174, AudioVolumeUp: 175 },
  ...{ MediaTrackNext: 176, MediaTrackPrevious: 177, MediaPlayPause: 179 },
  ...Object.fromEntries([...Array(24).keys()].map((index) => [`F${index + 1}`, 112 + index])),
};

/** The plain and the shifted character, the key's code, and its legacy code. */
const CHARACTERS: [string, string, number][] = [
  ["  ", "Space", 32],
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
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter): [string, string, number] => [
    letter.toLowerCase() + letter,
    `Key${letter}`,
    letter.charCodeAt(0),
  ]),
];

/** What the number pad's digits do with NumLock off, which is how Playwright has it. Shift gives the digit. */
const NUMPAD_MOVES = "Insert End ArrowDown PageDown ArrowLeft Clear ArrowRight Home ArrowUp PageUp".split(" ");
const NUMPAD_SIGNS = { Multiply: ["*", 106], Add: ["+", 107], Subtract: ["-", 109], Divide: ["/", 111] } as const;

/** One physical key: what it is alone, and with Shift. */
type Cap = [plain: Key, shifted?: Key];

const onNumpad = (name: string | number, key: string, keyCode: number): Key => ({
  key,
  code: `Numpad${name}`,
  keyCode,
  location: LOCATIONS.Numpad,
});

/** Where two keys make the same thing, the first is the one that its name or character means. */
const LAYOUT: Cap[] = [
  ...Object.entries(NAMED).map(([key, keyCode]): Cap => [{ key, code: key, keyCode }]),
  ...(["Left", "Right"] as const).flatMap((side) =>
    Object.entries(MODIFIER_CODES).map(([key, left]): Cap => {
      const keyCode = key === "Meta" && side === "Right" ? left + 1 : left;
      return [{ key, code: key + side, keyCode, location: LOCATIONS[side] }];
    }),
  ),
  ...CHARACTERS.map(
    ([both, code, keyCode]): Cap => [
      { key: both.charAt(0), code, keyCode },
      { key: both.charAt(1), code, keyCode, shiftKey: true },
    ],
  ),
  ...NUMPAD_MOVES.map(
    (key, digit): Cap => [onNumpad(digit, key, NAMED[key] ?? 12), onNumpad(digit, String(digit), 96 + digit)],
  ),
  ...Object.entries(NUMPAD_SIGNS).map(([name, [key, keyCode]]): Cap => [onNumpad(name, key, keyCode)]),
  [onNumpad("Decimal", "Delete", 46), onNumpad("Decimal", ".", 110)],
  [onNumpad("Enter", "Enter", 13)],
];

const BY_CODE = new Map(LAYOUT.map((cap) => [cap[0].code.toLowerCase(), cap]));
const BY_KEY = new Map(
  LAYOUT.flatMap((cap) => cap.flatMap((key) => (key ? [[key.key, key] as const] : []))).toReversed(),
);

const ALIASES = new Map([
  ...Object.keys(MODIFIERS).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({ esc: "Escape", return: "Enter", del: "Delete", plus: "+", ctrl: "Control", option: "Alt" }),
  ...Object.entries({ up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" }),
  ...Object.entries({ cmd: "Meta", command: "Meta", "\n": "Enter", "\r": "Enter", "\t": "Tab" }),
  ...["mod", "controlormeta"].map((name) => [name, IS_APPLE ? "Meta" : "Control"] as const),
]);

export const isCharacter = (key: string) => key.length === 1 || !BY_KEY.has(key);

/** The key with this name, or that makes this character. Characters of other layouts have no code. */
export const keyOf = (key: string): Key => BY_KEY.get(key) ?? { key, code: "", keyCode: 0 };

export const flagOf = ({ key }: Key) => (Object.hasOwn(MODIFIERS, key) ? MODIFIERS[key as "Shift"] : undefined);

export const flagsOf = (held: Key[]): ModifierFlags => Object.fromEntries(held.map((key) => [flagOf(key), true]));

function parseKey(part: string): Key {
  const name = ALIASES.get(part.toLowerCase()) ?? part;
  const key = [...name].length === 1 ? keyOf(name) : (BY_CODE.get(name.toLowerCase())?.[0] ?? BY_KEY.get(name));
  if (key) return key;
  throw new Error(`${quote(part)} is not a key. Use one such as Enter, ArrowDown or Control+a; for text, use type.`);
}

const partsOf = (chord: string) => chord.split(/(?<=.)\+(?=.)/);

function parseModifier(part: string): Key {
  const key = BY_CODE.get(part.toLowerCase())?.[0] ?? keyOf(ALIASES.get(part.toLowerCase()) ?? part);
  if (!flagOf(key)) throw new Error(`${quote(part)} is not one of Control, Shift, Alt and Meta.`);
  return key;
}

/** Such as `Control+Shift`. */
export const parseModifiers = (modifiers = "") => (modifiers ? partsOf(modifiers).map(parseModifier) : []);

/** Such as `Enter`, `a`, `Control+Shift+z` or `ShiftRight+Digit3`. */
export function parseChord(chord: string): Chord {
  const parts = partsOf(chord);
  let key = parseKey(parts.pop() as string);
  const held = parts.map(parseModifier);
  const [plain = key, shifted = key] = BY_CODE.get(key.code.toLowerCase()) ?? [];
  if (flagsOf(held).shiftKey) key = shifted;
  // "Control+A" means the key with that cap, not Shift as well.
  else if (held.length && key.code.startsWith("Key")) key = plain;
  else if (key.shiftKey) held.push(keyOf("Shift"));
  return { held, key: { ...key, ...flagsOf(held) } };
}

export type ClipboardCommand = "copy" | "cut" | "paste";

export function clipboardCommandOf({ key, ctrlKey, metaKey, shiftKey, altKey }: Key): ClipboardCommand | undefined {
  const [name, command] = [key.toLowerCase(), ctrlKey || metaKey];
  if (altKey) return undefined;
  if (command && name === "v") return "paste";
  if (command && !shiftKey && (name === "c" || name === "insert")) return "copy";
  if (command && !shiftKey && name === "x") return "cut";
  if (command || !shiftKey || IS_APPLE) return undefined;
  return name === "insert" ? "paste" : name === "delete" ? "cut" : undefined;
}

/** What an on-screen keyboard sends. Masks note the selection on it, and older apps search on its release. */
export const UNIDENTIFIED: Key = { key: "Unidentified", code: "", keyCode: 0 };
