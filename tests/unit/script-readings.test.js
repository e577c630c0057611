import { Script } from "node:vm";
import { expect, test } from "vitest";
import { readings } from "../../web/launcher/commands/script.ts";

function parses(source) {
  try {
    return new Script(source);
  } catch {
    return undefined;
  }
}

/** As the page does, runs only the first reading that parses. */
const resultOf = (code) => readings(code, true).map(parses).find(Boolean).runInNewContext()();

test.each([
  ["await 1 + 1;", 2],
  ["{ a: await 1 }", { a: 1 }],
  ["await 1 // a comment", 1],
  ["const a = await 2; a * 3", 6],
  ["const a = await 2\na * 3", 6],
  ["const a = await 2; a\n  + 3", 5],
  ['const a = await "x"; a + ";y"', "x;y"],
  ["if (await true) return 1; 2", 1],
  ["let n = await 0; for (const i of [1, 2])\n  n += i", undefined],
  ["return f(); function f() { return 4 }", 4],
])("%j gives %j", async (code, result) => {
  expect(await resultOf(code)).toEqual(result);
});
