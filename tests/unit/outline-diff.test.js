import { expect, test } from "vitest";
import { diff } from "../../web/launcher/engine/outline/diff.ts";
import { printFindings } from "../../web/launcher/engine/report-text.ts";
import { host, outline } from "./outline-lines.js";

const buttons = (names) => [...names].map((name) => `button ${name}`);

test.each([
  ["nothing", ["button A [pressed]"], ["button A [pressed]"], []],
  ["a state", ["button A [collapsed]"], ["button A [expanded]"], ['~ button "A" [ref=A] [expanded] (was [collapsed])']],
  ["a state's value", ["row A [sort=up]"], ["row A [sort=down]"], ['~ row "A" [sort=down] (was [sort=up])']],
  ["a name", ["button Play #b"], ["button Pause #b"], ['~ button "Pause" [ref=b] (was "Play")']],
  ["a subtree", ["main M"], ["main M", "  list L", "    button A"], ['+ list "L"', '+   button "A" [ref=A]']],
  ["a lost subtree", ["list L", "  group #g", "    button A"], [], ['- list "L"', '-     button "A"']],
  ["a closed dialog", ["dialog D", "  button A"], [], ['- dialog "D"']],
  ["a move to the end", buttons("ABC"), buttons("BCA"), ['~ button "A" [ref=A] (moved after "C")']],
  ["a move to the start", buttons("ABC"), buttons("CAB"), ['~ button "C" [ref=C] (moved to the start)']],
  [
    "a move past a subtree",
    ["row A", "row B", "  button C"],
    ["row B", "  button C", "row A"],
    ['~ row "A" (moved after "B")'],
  ],
  ["only the elements", ["button A #old"], ["button A #new"], ["Rendered anew, with new refs: 1 element."]],
])("a change of %s", async (_, before, after, printed) => {
  const changed = await diff(outline(before), outline(after));
  expect(changed ? printFindings([{ kind: "outline", diff: changed }], host) : []).toEqual(printed);
});

test("a long list of changes is cut, and says how much is left out", async () => {
  const changed = await diff([], outline(buttons(Array(200).keys())));
  const printed = printFindings([{ kind: "outline", diff: changed }], host);
  expect(changed.added).toHaveLength(200);
  expect(printed.at(-1)).toBe(`… ${201 - printed.length} more lines appeared; page_snapshot shows them`);
});

test("removing, adding and moving what a diff names turns any list into any other", async () => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const someList = () =>
    [..."ABCDEFGHIJ"]
      .map((name) => [random(), name])
      .filter(() => random() < 0.8)
      .sort(([a], [b]) => a - b)
      .map(([, name]) => name);
  const namesOf = (items) => items.map(({ line }) => line.name);
  const without = (list, names) => list.filter((name) => !names.includes(name));
  for (let round = 0; round < 200; round++) {
    const [before, after] = [someList(), someList()];
    const { changed, removed, added } = await diff(outline(buttons(before)), outline(buttons(after)));
    expect([namesOf(removed), namesOf(added)]).toEqual([without(before, after), without(after, before)]);
    expect(without(before, namesOf([...removed, ...changed]))).toEqual(without(after, namesOf([...added, ...changed])));
    for (const { line, movedAfter } of changed) expect(movedAfter?.name).toBe(after[after.indexOf(line.name) - 1]);
  }
});
