import { expect, test } from "vitest";
import { sectionsOf } from "../../web/cockpit/ui/markdown-sections.ts";

const long = `${"word ".repeat(350)}\n\n`;
const code = (lines) => "let x = 1;\n\n".repeat(lines);
const table = `| a | b |\n|--|--|\n${"| 1 | 2 |\n".repeat(1000)}`;

test.each([
  ["a short text", "One.\n\nTwo.", ["One.\n\nTwo."]],
  ["a new paragraph", `${long}Next`, [long, "Next"]],
  ["the items of a list", `1. ${long}2. Next`, [`1. ${long}2. Next`]],
  ["an indented continuation", `- ${long}  more`, [`- ${long}  more`]],
  ["blank lines in code", `~~~js\n${code(200)}~~~\n\nNext`, [`~~~js\n${code(200)}~~~\n\n`, "Next"]],
  ["a long table", table, [table]],
])("%s", (_, text, sections) => expect(sectionsOf(text)).toEqual(sections));

test("long code goes on as code in the next section", () => {
  const sections = sectionsOf(`~~~js\n${code(1200)}~~~`);
  expect(sections.map((section) => section.slice(0, 3))).toEqual(["~~~", "~~~", "~~~"]);
});

test.each(["word ", "字", "😀"])("one endless line of %s is cut, and loses nothing", (unit) => {
  const text = unit.repeat(20_000);
  const sections = sectionsOf(text);
  expect(sections.join("")).toBe(text);
  expect(sections.every((section) => section.length <= 10_000 && section.isWellFormed())).toBe(true);
});
