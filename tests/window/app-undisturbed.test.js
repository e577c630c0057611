// Neither aiti's element, its picker nor its window gets in the way of the app.

import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bundle, openTab, signIn, useStage } from "../support/browser.js";
import { cockpitOf, draftOf, openWindow, pick, pickerOf, windowOf } from "./helpers.js";

const stage = useStage();
beforeAll(async () => (await signIn(stage.context, stage.bridge)).close());

const INPUT =
  "pointerdown pointerup pointercancel gotpointercapture mousedown mouseup click dblclick contextmenu wheel " +
  "touchstart touchmove touchend keydown keyup input change copy paste";
const SPY = `<meta name="viewport" content="width=device-width"><script>
  window.heard = [];
  for (const type of "${INPUT}".split(" ")) addEventListener(type, () => heard.push(type), true);
  for (const type of ["pointermove", "mousemove"])
    addEventListener(type, ({ buttons }) => buttons && heard.push(type), true);
</script>`;

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Stops the page's timers, so that no test depends on how fast its second click comes. */
const holdTimers = (page) => page.addInitScript(() => Object.assign(window, { setTimeout: () => 0 }));

test("React 18 hydrates a whole document, also under a modal dialog and with a mark in the title", async () => {
  const contents = `import { createElement as h, startTransition, useEffect } from "react";
    import { hydrateRoot } from "react-dom/client";
    function Root({ done }) {
      useEffect(done, []);
      return h("html", { lang: "en" }, h("head", null, h("title", null, "Test")),
        h("body", null, h("h1", null, "Jobs"), h("dialog", { suppressHydrationWarning: true }, h("p", null, "Hello"))));
    }
    window.hydrate = () => new Promise((resolve) => {
      const [heading, errors] = [document.querySelector("h1"), []];
      const done = () => resolve({ kept: heading.isConnected, errors });
      const onRecoverableError = (error) => errors.push(error.message);
      startTransition(() => hydrateRoot(document, h(Root, { done }), { onRecoverableError }));
    });`;
  const script = await bundle({ contents }, { alias: { react: "react-18", "react-dom": "react-dom-18" } });
  const head = `${stage.site.launcherTag()}<script src="${stage.site.serve("/hydrate.js", script)}"></script>`;
  const { page, call } = await stage.open("<h1>Jobs</h1><dialog><p>Hello</p></dialog>", { head });
  const hydrated = { kept: true, errors: [] };
  expect(await page.evaluate("hydrate()")).toEqual(hydrated);
  expect(await page.evaluate("document.body.lastElementChild.localName")).toBe("dialog");

  await openWindow(page);
  await page.reload();
  await windowOf(page).waitFor();
  await page.evaluate(() => document.querySelector("dialog").showModal());
  await page.locator("dialog > aiti-ui").waitFor({ state: "attached" });
  await draftOf(page).waitFor();
  await draftOf(page).evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  const { questionId: id } = (await call("user_confirm", { prompt: "Deploy?", async: true })).json;
  onTestFinished(() => stage.bridge.human("questions/reply", { id, reply: { status: "timeout" } }));
  await expect.poll(() => page.title()).toBe("(1) Test");
  expect(await page.evaluate("hydrate()")).toEqual(hydrated);
  expect((await call("page_logs")).text).not.toMatch(/hydrat|aiti-ui/i);
});

test("a double click picks and presses nothing, not in a cross-origin frame either", async () => {
  const foreign = stage.site.add(`${SPY}<button>Pay</button>`, { head: "" });
  const tab = await stage.open(
    `${SPY}<button>Delete</button><iframe sandbox="allow-scripts" src="${foreign}"></iframe>`,
  );
  const { page } = tab;
  await holdTimers(page);
  await page.reload();
  for (const target of [page.getByText("Delete"), page.locator("body > iframe")])
    await pick(stage.bridge, tab, async () => page.mouse.dblclick(...(await middleOf(target))));
  expect(await page.evaluate("heard")).toEqual([]);
  expect(await page.frames()[1].evaluate("heard")).toEqual([]);
});

test("a frame's own window hears nothing of a pick, and all that follows it", async () => {
  const tab = await stage.open(`<iframe src="${stage.site.add(`${SPY}<button id="pay">Pay</button>`)}"></iframe>`);
  const frame = tab.page.frames()[1];
  const picked = await pick(stage.bridge, tab, () => frame.getByText("Pay").click());
  expect([picked.text, await frame.evaluate("heard")]).toEqual(["Pay", []]);
  await frame.getByText("Pay").click();
  expect(await frame.evaluate("heard")).toContain("click");
});

test("a double click on Pick element does not pick what lies under the window", async () => {
  const { page } = await stage.open('<h1>Shop</h1><p style="height: 700px">Behind</p>');
  await openWindow(page);
  await cockpitOf(page).getByRole("button", { name: "Pick element" }).click();
  await pickerOf(page).waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await pickerOf(page).count()).toBe(1);
});

test("a slow double click presses nothing, and the next click is the app's", async () => {
  const tab = await stage.open(`<button onpointerdown="if (window.pressed) event.preventDefault()"
    onclick="window.pressed = (window.pressed ?? 0) + 1">Delete</button>`);
  const { page } = tab;
  const target = page.getByText("Delete");
  await pick(stage.bridge, tab, () => target.click());
  await target.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await target.click();
  expect(await page.evaluate("pressed")).toBe(1);
  // A cancelled `pointerdown` is followed by no `mousedown`.
  await pick(stage.bridge, tab, () => target.click());
  await target.click();
  expect(await page.evaluate("pressed")).toBe(2);
});

test("a drag, the wheel and shortcuts do not reach the app, which still scrolls", async () => {
  const tab = await stage.open(`${SPY}<p style="height: 3000px">Tall</p>`);
  const { mouse, keyboard } = tab.page;
  await pick(stage.bridge, tab, async () => {
    await mouse.move(100, 100);
    await mouse.wheel(0, 200);
    await tab.page.waitForFunction("scrollY > 0");
    for (const keys of ["Control+c", "Control+v", "Control+k"]) await keyboard.press(keys);
    await mouse.down();
    await mouse.move(200, 120, { steps: 2 });
    await mouse.up();
  });
  expect(await tab.page.evaluate("heard")).toEqual([]);
});

test("the app hears an agent's typing while the picker is armed", async () => {
  const tab = await stage.open('<input aria-label="Note" oninput="window.typed = this.value">');
  await pick(stage.bridge, tab, async () => {
    await tab.act({ do: "fill", selector: "input", value: "Ada" });
    await tab.page.keyboard.press("Escape");
  });
  expect(await tab.page.evaluate("window.typed")).toBe("Ada");
});

test("a finger does not move a slider", async () => {
  const context = await stage.browser.newContext({ hasTouch: true, isMobile: true });
  onTestFinished(() => context.close());
  const path = stage.site.add(`${SPY}<input type="range" id="volume" value="50" style="width: 300px">`);
  const tab = await openTab(context, stage.bridge, stage.site.url + path);
  const devtools = await context.newCDPSession(tab.page);
  const [x, y] = await middleOf(tab.page.locator("#volume"));
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  const picked = await pick(stage.bridge, tab, async () => {
    await touch("touchStart", { x, y });
    for (const dx of [30, 60, 90]) await touch("touchMove", { x: x + dx, y });
    await touch("touchEnd");
  });
  expect(picked.selector).toBe("#volume");
  expect(await tab.page.evaluate("[volume.value, heard]")).toEqual(["50", []]);
});

test("a window dragged to full size can be dragged smaller, floating or docked", async () => {
  const { page } = await stage.open("<h1>App</h1>");
  await openWindow(page);
  const width = async () => (await windowOf(page).boundingBox()).width;
  async function dragEdge(edge, x, y) {
    const from = await middleOf(page.locator(`[data-edge=${edge}]`));
    expect(Math.min(...from), `the ${edge} edge is on the screen`).toBeGreaterThan(0);
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(x, y, { steps: 2 });
    await page.mouse.up();
  }
  await dragEdge("se", 1279, 719);
  await dragEdge("nw", 0, 0);
  expect(await width()).toBeGreaterThan(1250);
  await dragEdge("nw", 700, 300);
  expect(await width()).toBeLessThan(600);
  await page.getByRole("button", { name: "Dock to the side" }).click();
  await dragEdge("w", 0, 300);
  await dragEdge("w", 700, 300);
  expect(await width()).toBeLessThan(600);
});

test("closing the window by keyboard gives the keys back to the app", async () => {
  const tab = await stage.open(`${SPY}<input aria-label="Note">`);
  const { page } = tab;
  async function closeAndType(keys, text) {
    await draftOf(page).focus();
    await page.keyboard.press(keys);
    await windowOf(page).waitFor({ state: "hidden" });
    await page.evaluate("heard.length = 0");
    await page.keyboard.type(text);
  }
  await openWindow(page);
  await closeAndType("Escape", "x");
  expect(await page.evaluate("heard")).toContain("keydown");

  await page.getByLabel("Note").click();
  await tab.call("user_notify", { body: "Opened by a card" });
  await cockpitOf(page).getByText("Opened by a card").waitFor();
  await closeAndType("Alt+Shift+A", "back");
  expect(await page.getByLabel("Note").inputValue()).toBe("back");
});
