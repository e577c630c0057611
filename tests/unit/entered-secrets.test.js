import { expect, test, vi } from "vitest";

// natives.ts takes these from the page as it loads.
vi.stubGlobal("window", { addEventListener() {}, fetch() {} });
vi.stubGlobal("WebSocket", class {});
const { fingerprintsOf, maskFingerprints } = await import("../../web/launcher/core/secret-values.ts");

const masked = (entered, text) => maskFingerprints(text, fingerprintsOf(entered));

test.each([
  ["hunter22", "got hunter22, xhunter22x", "got ***, x***x"],
  ['a "b" c&d', String.raw`{"p":"a \"b\" c&d"} a%20%22b%22%20c%26d a+%22b%22+c%26d`, '{"p":"***"} *** ***'],
  ["4938", "pin 4938, id 149382, $4938.50, %204938", "pin ***, id 149382, $4938.50, %20***"],
  ["swordfish", "swordfish swordfishes", "*** swordfishes"],
  ["password", "Wrong password", "Wrong password"],
  ["abc", "abc", "abc"],
  ["       ", "a       b", "a       b"],
])("after %j was entered, %j becomes %j", (entered, text, expected) => {
  expect(masked(entered, text)).toBe(expected);
});

test("the search by hashes finds what a search for the value finds", () => {
  let state = 1;
  const below = (bound) => {
    state = (state * 48271) % 0x7fffffff;
    return state % bound;
  };
  // Few letters make overlaps and near misses common.
  const textOf = (length) => Array.from({ length }, () => "a1-"[below(3)]).join("");
  for (let round = 0; round < 500; round++) {
    const entered = `${textOf(5 + below(20))}-`;
    const pieces = Array.from({ length: 8 }, () => [entered, entered.slice(1), textOf(below(9))][below(3)]);
    const text = pieces.join("");
    const [asEntered] = fingerprintsOf(entered);
    expect(maskFingerprints(text, [asEntered]), `${entered} in ${text}`).toBe(text.replaceAll(entered, "***"));
  }
});
