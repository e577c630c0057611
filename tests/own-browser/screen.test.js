// Any viewport, and a phone's touch.

import { expect, test } from "vitest";
import { useOwnBrowser } from "../support/own-browser.js";
import { screenshot } from "./support.js";

const stage = useOwnBrowser();
const META = '<meta name="viewport" content="width=device-width,initial-scale=1"><style>body{margin:0}</style>';
const phone = (body, head = META) => stage.open(body, { head, viewport: "390x844" });
const click = (text, more) => ({ do: "click", text, ...more });
const resize = (value) => ({ do: "resize", value });
const DEVICE = `[innerWidth, document.documentElement.clientWidth, navigator.maxTouchPoints > 0,
  ...["pointer: coarse", "hover: hover"].map((query) => matchMedia("(" + query + ")").matches)]`;
const logging = (types) =>
  `<script>log = []; for (const type of "${types}".split(" "))
    addEventListener(type, (event) => log.push(type + (event.pointerType ? " " + event.pointerType : "")))</script>`;

test("a bug at a phone's width is found there, and is absent on a desktop", async () => {
  const tab = await stage.open(
    `<style>#menu, #bar { display: none } #bar { position: fixed; inset: 0 0 auto; height: 200px; background: red }
      @media (max-width: 600px) { nav { display: none } #menu, #bar { display: block } }</style>
    <nav><a href="#">Pricing</a></nav><div id="bar"><button id="menu">Menu</button></div>
    <button style="margin-top: 80px" onclick="this.textContent += '!'">Pay</button>`,
    { head: META },
  );
  expect(await tab.act(click("Pay"))).toContain("Pay!");
  const report = await tab.act(resize("390x844"));
  expect(report).toContain("viewport: 390x844, touch");
  expect(report).toMatch(/^- +link "Pricing"/m);
  expect(report).toMatch(/^\+ button "Menu"/m);
  await expect(tab.act(click("Pay!", { timeout: 50 }))).rejects.toThrow(/is covered by/);
  expect(await tab.act(resize("1280x720"), click("Pay!"))).toContain("Pay!!");
});

test("a phone has touch and overlay scrollbars, also after a reload, and a resize takes them away", async () => {
  const tab = await phone(`<p style="height: 3000px">Long`);
  expect(tab.opened).toMatchObject({ viewport: "390x844", touch: true });
  expect(tab.opened.note).toBeUndefined();
  await tab.act({ do: "navigate", value: "reload" });
  expect(await tab.evaluate(DEVICE)).toEqual([390, 390, true, true, false]);
  await tab.act(resize("900x700"));
  expect((await tab.evaluate(DEVICE)).slice(0, 4)).toEqual([900, 885, false, false]);
  await tab.act({ do: "navigate", value: "reload" });
  expect(await tab.evaluate(DEVICE)).toEqual([900, 885, false, false, true]);
  await expect(tab.act(click("Long"), resize("wide"))).rejects.toThrow(/"wide" is no viewport/);
});

test("a click is a tap, two are no double tap, and what no finger does is said to be a mouse's", async () => {
  const tab = await phone(
    `<button>Go</button><select aria-label="Size" style="margin: 60px"><option>S<option>M</select>
    ${logging("pointerdown touchstart touchend click dblclick contextmenu")}`,
  );
  const tap = ["pointerdown touch", "touchstart", "touchend", "click touch"];
  await tab.act(click("Go"), click("Go"));
  expect(await tab.evaluate("log.splice(0)")).toEqual([...tap, ...tap]);
  await tab.act({ do: "dblclick", text: "Go" });
  expect(await tab.evaluate("log.splice(0)")).toEqual([...tap, ...tap, "dblclick"]);
  expect(await tab.act(click("Go", { button: "right" }))).toContain("a mouse did this");
  expect(await tab.evaluate("log.splice(0)")).toEqual(["pointerdown mouse", "contextmenu mouse"]);
  expect(await tab.act({ do: "hover", text: "Go" })).toContain("a mouse did this");
  expect(await tab.act({ do: "click", selector: "select" })).toContain("kept closed");
  expect(await tab.act({ do: "select", selector: "select", value: "M" })).toContain('M (was "S")');
});

test("a tap that the browser would move to a neighbour is not sent", async () => {
  const tab = await phone(`<p><span>i</span><button onclick="this.remove()">Delete</button>`);
  await expect(tab.act({ do: "click", selector: "span" })).rejects.toThrow(/lands on button "Delete"/);
  expect(await tab.snapshot()).toContain("Delete");
});

test("a finger draws where the app takes its moves, and else swipes", async () => {
  const tab = await phone(
    `<canvas style="touch-action: none" onpointermove="last = event.pointerType + Math.round(event.offsetX)"></canvas>
    <p style="height: 3000px">Rows`,
  );
  expect(await tab.act({ do: "drag", selector: "canvas", at: "10,10", value: "120,0" })).not.toContain("swipe");
  expect(await tab.evaluate("last")).toBe("touch130");
  expect(await tab.act({ do: "drag", selector: "p", at: "100,500", value: "0,-300" })).toContain("swipe");
  expect(await tab.evaluate("scrollY")).toBeGreaterThan(200);
});

const CORNERS = `<div style="width: 760px; height: 6000px"></div>
  <button style="position: absolute; left: 700px; top: 4000px" onclick="this.remove()">Far</button>
  <button style="position: fixed; right: 0; bottom: 0; width: 80px; height: 80px; border: 0; background: #00f; color: #00f"
    onclick="this.textContent = 'Hit'">Fixed</button>`;

test.each([
  ["has no meta viewport", "<style>body{margin:0}</style>", 980],
  ["overflows", META, 760],
])("targets, scrolling and pixels are right on a page that %s", async (_, head, width) => {
  const tab = await phone(CORNERS, head);
  expect(tab.opened).toMatchObject({ viewport: "390x844", note: expect.stringContaining(`${width} px wide`) });
  expect(await tab.snapshot()).toMatch(/button "Fixed" \[ref=e\d+\]$/m);
  const report = await tab.act(click("Fixed"));
  expect(report).toContain('"Hit"');
  expect(report.includes("zoomed out")).toBe(head === META);
  expect(await tab.act({ do: "scroll", value: "300" })).toMatch(/scrolled the page to (299|30[01])\//);
  const [, top, range] = (await tab.act({ do: "scroll", value: "bottom" })).match(/page to (\d+)\/(\d+)/);
  expect(Math.abs(top - range)).toBeLessThanOrEqual(1);
  expect(await tab.act(click("Far"))).toContain('- button "Far"');
  for (const [maxWidth, height] of [
    [390, 844],
    [195, 422],
  ]) {
    const shot = await screenshot(tab, { maxWidth });
    expect([shot.width, shot.height]).toEqual([maxWidth, height]);
    expect(await shot.at([maxWidth - 8, height - 8], [100, 100])).toEqual(["0,0,255", "255,255,255"]);
  }
});
