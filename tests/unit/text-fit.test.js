import { expect, test } from "vitest";
import { fitTest } from "../../web/launcher/dom/text.ts";

test.each([
  ["Save all", ["Save\n  all"], "exact"],
  ["Save all", ["Saveall"], "exact"],
  ["Save", ["Save all", "save", "Save"], "exact"],
  ["Save", ["Save all", "SAVE"], "case"],
  ["save  all", ["Save all files"], "part"],
  ["Save all", ["Saveallowance"], undefined],
  ["Save", [], undefined],
])("%j fits %j: %s", (wanted, texts, fit) => {
  expect(fitTest(wanted)(texts)).toBe(fit);
});
