import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";
import { assist } from "./helpers.js";

const stage = useStage();
const redraw = (tab, options) =>
  assist(stage.bridge, tab.pageId, "redraw", { maxWidth: 2000, format: "png", quality: 0.7, ...options });

/** The share of pixels in which the redraw differs plainly from what the browser shows without aiti. */
async function difference(tab) {
  const shot = await redraw(tab);
  expect(shot.mode).toBe("redraw");
  const drawn = PNG.sync.read(Buffer.from(shot.dataUrl.split(",")[1], "base64"));
  await tab.page.getByRole("button", { name: "Open aiti" }).evaluate((button) => button.toggleAttribute("hidden"));
  const real = PNG.sync.read(await tab.page.screenshot());
  expect([drawn.width, drawn.height]).toEqual([real.width, real.height]);
  let differing = 0;
  for (let at = 0; at < real.data.length; at += 4) {
    if ([0, 1, 2].some((channel) => Math.abs(real.data[at + channel] - drawn.data[at + channel]) > 40)) differing++;
  }
  return differing / (real.width * real.height);
}

const PAGE = `<style>
  body { background: oklch(0.8 0.15 200) }
  header { position: fixed; inset: 0 0 auto; height: 40px; background: oklch(0.5 0.2 280) }
  nav { position: sticky; top: 40px; height: 20px; background: gold }
  p { height: 30px; margin: 30px 0; background: crimson }
  #first { margin-top: 100px }
  #list { height: 70px; overflow: auto; scrollbar-width: none }
  dialog { width: 200px; height: 100px } ::backdrop { background: #0008 }
</style><p id="first"></p><header></header><div id="list"><p></p><p></p><p></p></div>
<iframe height="40" style="border: 0"></iframe><nav></nav><main>${"<p></p>".repeat(40)}</main><dialog id="box"></dialog>`;

test.each([
  ["a scrolled box, below a collapsed margin", "list.scrollTop = 45"],
  ["a scrolled page with fixed and sticky bars", "scrollTo(0, 900)"],
  ["a modal dialog", "scrollTo(0, 500); box.showModal()"],
  ["a page shorter than the screen", "document.querySelector('main').remove()"],
])("the redraw matches the screen, without aiti's button: %s", async (_name, arrange) => {
  const tab = await stage.open(PAGE);
  await tab.page.setViewportSize({ width: 600, height: 400 });
  await tab.page.evaluate(arrange);
  // The button alone would be about 1%.
  expect(await difference(tab)).toBeLessThan(0.004);
});

test("no side exceeds 2,000 px, and the width and format are as asked", async () => {
  const tab = await stage.open("<h1>Tall</h1>");
  await tab.page.setViewportSize({ width: 500, height: 2500 });
  expect(await redraw(tab, { maxWidth: 9000 })).toMatchObject({ width: 400, height: 2000 });
  const small = await redraw(tab, { maxWidth: 100, format: "jpeg" });
  expect([small.width, small.height, small.dataUrl.slice(0, 15)]).toEqual([100, 500, "data:image/jpeg"]);
});

test("a cross-origin frame keeps its place in the line", async () => {
  const tab = await stage.open(`<iframe sandbox width="20" height="20" style="border: 0"></iframe><span
    style="display: inline-block; width: 300px; height: 100px; background: navy"></span>`);
  await tab.page.setViewportSize({ width: 600, height: 400 });
  expect(await difference(tab)).toBeLessThan(0.006);
});

test("a policy that forbids inline styles does not spoil the picture", async () => {
  const [, css, body] = PAGE.split(/<\/?style>/);
  const link = `<link rel="stylesheet" href="${stage.site.serve("/page.css", `${css} iframe { border: 0 }`, "text/css")}">`;
  const tab = await stage.open(link + body, { headers: { "content-security-policy": "style-src 'self'" } });
  await tab.page.setViewportSize({ width: 600, height: 400 });
  await tab.page.evaluate("scrollTo(0, 900)");
  expect(await difference(tab)).toBeLessThan(0.004);
});
