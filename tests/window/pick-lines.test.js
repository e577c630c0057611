// A pick's line is that of the file at Send, not at the pick.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import react from "@vitejs/plugin-react";
import { expect, onTestFinished, test } from "vitest";
import { anchorAt, lineOf } from "../../web/launcher/picker/line-anchor.ts";
import { button, pick, useDesk } from "../cockpit/desk.js";
import { openCockpit, openTab } from "../support/browser.js";
import { startVite } from "./dev-servers.js";

const desk = useDesk();

test("a line is followed by its text, or by its neighbours where that repeats", () => {
  const cases = [
    ["a b c", 2, "a b c", 2],
    ["a b c", 2, "x y a b c", 4],
    ["a b c", 2, "a \tb c", 2],
    ["a b c b d", 4, "x a b c b d", 5],
    ["b b b", 1, "b b b", 1],
    ["a b c", 2, "a c", undefined],
    ["a b c", 2, "a b b c", undefined],
    ["a b c b d", 4, "a b c d", undefined],
  ];
  const file = (words) => words.replaceAll(" ", "\n");
  for (const [before, line, after, expected] of cases)
    expect(lineOf(anchorAt(file(before), line), file(after)), `${before} → ${after}`).toBe(expected);
});

test("Send gives the line after a hot update and after a reload, and none for a line that is gone", async () => {
  const server = await startVite(desk.bridge, "react", { plugins: react() });
  onTestFinished(server.stop);
  const agent = await desk.agent();
  const { page } = await openTab(await desk.context(), desk.bridge, server.url);
  const cockpit = await openCockpit(page);
  const app = join(server.root, "src/App.jsx");
  async function edit(from, to, shown) {
    writeFileSync(app, readFileSync(app, "utf8").replace(from, to));
    await page.getByText(shown, { exact: true }).waitFor();
  }
  async function send(count) {
    await button(cockpit, "Send").press("Enter");
    await expect.poll(() => agent.inbox()).toHaveLength(count);
    return (await agent.inbox()).at(-1).text.match(/(source|used at): \S+/g);
  }

  await pick(page, "section > h2 >> nth=0");
  await pick(page, "text=Check out");
  await edit("<h1>Shop", "\n\n<h1>Store", "Store");
  expect(await send(1)).toEqual([
    "source: src/Card.jsx:4",
    "used at: src/App.jsx:16",
    "source: src/App.jsx:26",
    "used at: src/main.jsx:4",
  ]);

  await pick(page, "text=Second");
  await pick(page, "text=First");
  await edit("<li>First</li>", "<li>New</li>\n<li>Newer</li>\n", "Newer");
  await page.reload();
  await expect.poll(() => button(cockpit, "Pick element").isEnabled()).toBe(true);
  const sources = (await send(2)).filter((row) => row.startsWith("source"));
  expect(sources).toEqual(["source: src/App.jsx:23", "source: src/App.jsx"]);
});
