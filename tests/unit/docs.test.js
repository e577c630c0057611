// The manual's links lead somewhere, and the files that it names exist.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/bridge.js";

const guides = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const pages = [
  ...["README.md", "CHANGELOG.md", "integrations/README.md", "integrations/vite/README.md"],
  ...guides.map((name) => `docs/${name}`),
];

const proseOf = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");
const captured = (page, pattern) => [...proseOf(page).matchAll(pattern)].map((match) => match[1]);
const linksOf = (page) => captured(page, /\]\(((?!https?:)[^)]+)\)/g);

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  const headings = captured(page, /^#+ (.+)$/gm).map((heading) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(pages)("every link of %s leads to a file and a heading", (page) => {
  expect(linksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test.each(guides)("every source path in docs/%s exists", (name) => {
  const paths = captured(`docs/${name}`, /`((?:src|web|tests|scripts|bench|integrations)\/[\w./-]*)`/g);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("the README lists every page of the manual", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(guides.map((name) => `docs/${name}`)));
});
