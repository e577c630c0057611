import { expect, test } from "vitest";
import { splitAtUnseen } from "../../web/cockpit/cards/unseen-characters.ts";

test.each([
  ["rm -rf 构建\n\tls é", ["rm -rf 构建\n\tls é"]],
  ["a\u202eb", ["a", "U+202E", "b"]],
  ["a\rb\u001b", ["a", "U+000D", "b", "U+001B", ""]],
  ["a\u00a0b\u200bc", ["a", "U+00A0", "b", "U+200B", "c"]],
  ["a\u3164b\u{e0041}", ["a", "U+3164", "b", "U+E0041", ""]],
])("a card spells out what cannot be seen in %j", (text, pieces) => {
  expect(splitAtUnseen(text)).toEqual(pieces);
});
