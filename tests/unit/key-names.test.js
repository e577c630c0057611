import { expect, test, vi } from "vitest";

vi.stubGlobal("navigator", { platform: "Linux x86_64" });
const { parseChord } = await import("../../web/launcher/engine/input/key-names.ts");

test.each([
  ["Enter", [], "Enter", "Enter"],
  ["esc", [], "Escape", "Escape"],
  ["Space", [], " ", "Space"],
  ["A", ["ShiftLeft"], "A", "KeyA"],
  ["Control+A", ["ControlLeft"], "a", "KeyA"],
  ["ctrl+shift+z", ["ControlLeft", "ShiftLeft"], "Z", "KeyZ"],
  ["ControlOrMeta+c", ["ControlLeft"], "c", "KeyC"],
  ["ShiftRight+Digit3", ["ShiftRight"], "#", "Digit3"],
  ["+", ["ShiftLeft"], "+", "Equal"],
  ["Control++", ["ControlLeft", "ShiftLeft"], "+", "Equal"],
  ["Numpad1", [], "End", "Numpad1"],
  ["Shift+Numpad1", ["ShiftLeft"], "1", "Numpad1"],
  ["é", [], "é", ""],
])("%j holds %j and presses %j on the key %j", (chord, held, key, code) => {
  const parsed = parseChord(chord);
  expect(parsed.held.map((modifier) => modifier.code)).toEqual(held);
  expect(parsed.key).toMatchObject({ key, code });
  expect(!!parsed.key.shiftKey).toBe(held.some((modifier) => modifier.startsWith("Shift")));
});

test.each([
  ["hello", '"hello" is not a key'],
  ["Control+", '"Control+" is not a key'],
  ["a+b", '"a" is not one of Control, Shift, Alt and Meta'],
])("%j is refused", (chord, cause) => {
  expect(() => parseChord(chord)).toThrow(cause);
});
