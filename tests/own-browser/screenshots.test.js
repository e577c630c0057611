// Real pixels of an element and of the whole page.

import { expect, test } from "vitest";
import { useOwnBrowser } from "../support/own-browser.js";
import { screenshot } from "./support.js";

const stage = useOwnBrowser();
const HEAD = '<meta name="viewport" content="width=device-width,initial-scale=1"><style>body{margin:0}</style>';
const open = (body, viewport = "800x600") => stage.open(body, { head: HEAD, viewport });
const [RED, GREEN, BLUE, BLACK, WHITE] = ["255,0,0", "0,255,0", "0,0,255", "0,0,0", "255,255,255"];
const band = (colour, height, style = "") =>
  `<div style="height: ${height}px; background: rgb(${colour}); ${style}"></div>`;
const WITNESS = `<script>heard = [];
  for (const type of ["scroll", "scrollend", "resize"]) addEventListener(type, () => heard.push(type), true);
  matchMedia("(max-width: 300px)").onchange = () => heard.push("media");
  new MutationObserver(() => heard.push("mutation")).observe(document.body, { attributes: true, subtree: true });
  frames2 = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))</script>`;
const STATE = `await frames2(); return [scrollY, document.querySelector("#box")?.scrollTop, heard.splice(0),
  document.documentElement.clientWidth, matchMedia("(pointer: coarse)").matches, document.getAnimations().length]`;

/** Asserts that the page is afterwards as it was, and has heard nothing. */
async function quietScreenshot(tab, args) {
  await tab.evaluate(STATE);
  const before = await tab.evaluate(STATE);
  const shot = await screenshot(tab, args);
  expect(await tab.evaluate(STATE)).toEqual(before);
  return shot;
}

test("a canvas shows what real input drew on it", async () => {
  const tab =
    await open(`${band(RED, 900)}<canvas id="paper" width="200" height="100" style="margin-left: 50px"></canvas>
    <script>const pen = paper.getContext("2d"); pen.lineWidth = 8; pen.strokeStyle = "blue";
      paper.onpointerdown = (event) => event.isTrusted && pen.moveTo(event.offsetX, event.offsetY);
      paper.onpointermove = (event) => event.isTrusted && event.buttons && (pen.lineTo(event.offsetX, event.offsetY), pen.stroke())</script>`);
  await tab.act({ do: "drag", selector: "#paper", at: "20,50", value: "120,0" });
  const shot = await screenshot(tab, { selector: "#paper" });
  expect(shot).toMatchObject({ width: 200, height: 100, mode: "capture" });
  expect(await shot.at([30, 50], [130, 50], [160, 50], [80, 20])).toEqual([BLUE, BLUE, WHITE, WHITE]);
});

test.each([
  ["800x600", 785],
  ["390x844", 390],
])("the whole page at %s has each bar once, and the page is not disturbed", async (viewport, width) => {
  const tab = await open(
    `${band(BLACK, 40, "position: sticky; top: 0")}${band(RED, 660)}${band(GREEN, 600)}${band(BLUE, 600)}
    ${band(WHITE, 20, "position: fixed; top: 100px; width: 100px")}${WITNESS}`,
    viewport,
  );
  await tab.exec("Page.scrollTo", { top: 500 });
  const shot = await quietScreenshot(tab, { fullPage: true });
  expect([shot.width, shot.height, shot.note]).toEqual([width, 1900, undefined]);
  const rows = Array.from({ length: 190 }, (_, row) => row * 10 + 5);
  const colourAt = (y) => (y < 40 ? BLACK : y > 100 && y < 120 ? WHITE : y < 700 ? RED : y < 1300 ? GREEN : BLUE);
  const shown = [];
  for (let start = 0; start < rows.length; start += 95)
    shown.push(...(await shot.at(...rows.slice(start, start + 95).map((y) => [50, y]))));
  expect(shown).toEqual(rows.map(colourAt));
});

test("an element that is larger than its scroller is whole, and a clipped one says what is missing", async () => {
  const tab = await open(`${band(BLACK, 900)}
    <div id="box" style="width: 300px; height: 200px; overflow: auto">${band(BLACK, 300)}
      <div id="table" style="width: 500px; border-right: 100px solid blue">${band(RED, 250)}${band(GREEN, 250)}</div>
    </div>
    <div style="height: 50px; overflow: hidden"><div id="cut">${band(RED, 200)}</div><p id="out">Out</div>
    <p id="none" hidden>None</p>${WITNESS}`);
  await tab.evaluate("box.scrollTop = 30");
  const shot = await quietScreenshot(tab, { selector: "#table" });
  expect([shot.width, shot.height, shot.note]).toEqual([600, 500, undefined]);
  const points = [0, 499, 500, 599].flatMap((x) => [0, 249, 250, 499].map((y) => [x, y]));
  expect(await shot.at(...points)).toEqual(points.map(([x, y]) => (x >= 500 ? BLUE : y < 250 ? RED : GREEN)));
  expect((await screenshot(tab, { selector: "#box" })).note).toMatch(/A box scrolls inside it/);
  expect(await screenshot(tab, { selector: "#cut" })).toMatchObject({
    height: 50,
    note: expect.stringMatching(/y 0 to 50 of 785x200 px. The rest is clipped/),
  });
  await expect(screenshot(tab, { selector: "#out" })).rejects.toThrow(/clipped out of sight/);
  await expect(screenshot(tab, { selector: "#none" })).rejects.toThrow(/is hidden/);
  await expect(screenshot(tab, { ref: "e99" })).rejects.toThrow(/e99 is unknown/);
  await expect(screenshot(tab, { selector: "p", fullPage: true })).rejects.toThrow(/not both/);
});

test("a frame of another site that is out of view has its pixels", async () => {
  const inner = `http://localhost:${stage.site.port}${stage.site.add(band(GREEN, 100), { head: HEAD })}`;
  const tab = await open(`${band(RED, 3000)}<iframe src="${inner}" style="border: 0"></iframe>`);
  const shot = await screenshot(tab, { selector: "iframe" });
  expect([shot.width, shot.height, ...(await shot.at([5, 5], [5, 140]))]).toEqual([300, 150, GREEN, WHITE]);
  await expect(screenshot(tab, { ref: "f1e1" })).rejects.toThrow(/the frame's own element/);
});

test("a long page comes scaled and in parts, and says so", async () => {
  const tab = await open(band(RED, 4000) + band(GREEN, 500), "815x2000");
  const first = await screenshot(tab, { fullPage: true, format: "jpeg" });
  expect(first).toMatchObject({ width: 400, height: 2000, format: "jpeg" });
  expect(first.note).toMatch(/Scaled down from 800x4000 px.*of 800x4500 px. Pass top: 4000/);
  const rest = await screenshot(tab, { fullPage: true, top: 4000 });
  expect([rest.height, ...(await rest.at([0, 0], [799, 499]))]).toEqual([500, GREEN, GREEN]);
  await expect(screenshot(tab, { fullPage: true, top: 4500 })).rejects.toThrow(/4500 px high/);
});

test("the whole page has what overflows a phone, from either side", async () => {
  for (const [direction, left, right] of [
    ["ltr", RED, BLUE],
    ["rtl", BLUE, RED],
  ]) {
    const wide = band(RED, 1900, "width: 800px; border-inline-end: 100px solid blue");
    for (const viewport of ["390x844", "800x600"]) {
      const tab = await open(`<style>html { direction: ${direction} }</style>${wide}`, viewport);
      const shot = await screenshot(tab, { fullPage: true });
      expect(await shot.at([5, 5], [890, 5], [5, 1800], [890, 1800]), direction + viewport).toEqual([
        left,
        right,
        left,
        right,
      ]);
    }
  }
});
