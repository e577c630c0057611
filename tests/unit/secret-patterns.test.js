import { expect, test } from "vitest";
import { CARD, HARMLESS, NAME, NAMED, SHAPES } from "../../web/launcher/core/secret-patterns.ts";
import { maskLabelled, maskPatterns } from "../../web/launcher/core/secret-text.ts";
import { CASES } from "../secrets/text-cases.js";

test("the bridge's copy of the patterns is current (vitest -u rewrites it)", async () => {
  const patterns = { name: NAME, harmless: HARMLESS, card: CARD, shapes: SHAPES, named: NAMED };
  await expect(`${JSON.stringify(patterns, null, 2)}\n`).toMatchFileSnapshot("../../src/redact/patterns.json");
});

test.each(CASES)("%s", (given, masked) => {
  expect(maskPatterns(given)).toBe(masked);
  // A text is masked on its way out of the page, and again before it is stored.
  expect(maskPatterns(masked)).toBe(masked);
});

test.each([
  ["token", "abc", "***"],
  ["password:", "correct horse", "***"],
  ["[auth] got access token =", "abc", "***"],
  ["otp", "4938", "***"],
  ["token", "undefined", "undefined"],
  ["token", "expired", "expired"],
  ["POST /token", "401", "401"],
  ["Could not refresh the token", "Network error", "Network error"],
  ["Unexpected token", "ILLEGAL", "ILLEGAL"],
  ["tokens", "1500", "1500"],
  ["sort_key", "price", "price"],
])("after the argument %j, %j is logged as %j", (label, value, logged) => {
  expect(maskLabelled(label, value)).toBe(logged);
});

// At this length a pattern that is quadratic would not end within the test's limit.
test.each(["-eyJ", "//a", "?a", "token", 'token\\"', "token:", "\\", " ", "4 ", "sk-", "cookie: ; ", "aA", "Bearer "])(
  "a megabyte of %j is searched to its end",
  (piece) => {
    const text = `token ${piece.repeat(2 ** 20 / piece.length)}\n?password=s3cret`;
    expect(maskPatterns(text).slice(-13)).toBe("?password=***");
  },
);
