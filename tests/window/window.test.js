import { join } from "node:path";
import axe from "axe-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bundle, openTab, signIn, useStage } from "../support/browser.js";
import { clickOn, cockpitOf, draftOf, openWindow, pickerOf, windowOf } from "./helpers.js";

const stage = useStage();
// Closed at once, since a cockpit that is on show keeps cards from opening the window.
beforeAll(async () => (await signIn(stage.context, stage.bridge)).close());

async function open(html) {
  const tab = await stage.open(html);
  await tab.page.setViewportSize({ width: 1200, height: 800 });
  return tab;
}

async function violations(page) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(() => window.axe.run("aiti-ui", { iframes: false }));
  return found.violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id);
}

async function drag(page, x, y, dx, dy) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + dx, y + dy, { steps: 2 });
  await page.mouse.up();
}

/** Chromium drops clicks into a frame that has only just appeared or moved, so the human clicks again. */
async function typeDraft(page, text) {
  const focused = async () => {
    await draftOf(page).click();
    return draftOf(page).evaluate((box) => document.hasFocus() && box.matches(":focus"));
  };
  await expect.poll(focused).toBe(true);
  await page.keyboard.type(text);
  await expect.poll(() => draftOf(page).inputValue()).toContain(text);
}

const markFrame = (page) => draftOf(page).evaluate(() => Object.assign(window, { marked: true }).marked);
const neverReloaded = (page) => draftOf(page).evaluate(() => window.marked === true);

test("the window moves, resizes and docks, and is the same after a reload", async () => {
  const { page } = await open("<h1>App</h1>");
  await openWindow(page);
  const box = () => windowOf(page).boundingBox();
  const first = await box();
  await drag(page, first.x + 100, first.y + 18, -200, -20);
  await expect.poll(box).toEqual({ ...first, x: first.x - 200, y: first.y - 20 });
  await drag(page, first.x - 204, first.y + 200, -80, 0);
  await page.getByRole("button", { name: "Move the aiti window" }).press("Shift+ArrowUp");
  await page.keyboard.press("ArrowRight");
  const placed = { x: first.x - 256, y: first.y - 20, width: first.width + 80, height: first.height - 24 };
  await expect.poll(box).toEqual(placed);

  await page.getByRole("button", { name: "Dock to the side" }).click();
  await page.reload();
  await expect.poll(box).toEqual({ x: 1200 - placed.width, y: 0, width: placed.width, height: 800 });
  await page.getByRole("button", { name: "Dock to the side" }).click();
  await expect.poll(box).toEqual(placed);

  await page.setViewportSize({ width: 390, height: 500 });
  await expect.poll(box).toEqual({ x: 0, y: 0, width: 390, height: 500 });
  await page.getByRole("button", { name: "Close the window" }).click();
  await windowOf(page).waitFor({ state: "hidden" });
});

test.each(["localhost", "127.0.0.1"])("on %s the frame has the page's own loopback name", async (hostname) => {
  const url = Object.assign(new URL(stage.site.add("<h1>App</h1>"), stage.site.url), { hostname });
  const { page } = await stage.visit(url.href);
  await openWindow(page);
  expect(await draftOf(page).evaluate(() => location.host)).toBe(`${hostname}:${stage.bridge.port}`);
});

test("a card opens the window without taking the focus; the shortcut takes it and gives it back", async () => {
  const tab = await open('<input aria-label="Note">');
  const { page } = tab;
  await page.getByLabel("Note").click();
  const asked = tab.call("user_confirm", { prompt: "Ship it?" });
  await cockpitOf(page).getByText("Ship it?").waitFor();
  expect(await violations(page)).toEqual([]);
  await page.keyboard.type("still here");
  expect(await page.getByLabel("Note").inputValue()).toBe("still here");
  await cockpitOf(page).getByRole("button", { name: "Approve" }).press("Enter");
  await asked;

  await page.getByLabel("Note").focus();
  await page.keyboard.press("Alt+Shift+A");
  await windowOf(page).waitFor({ state: "hidden" });
  await page.keyboard.press("Alt+Shift+A");
  await expect.poll(() => page.evaluate("document.activeElement.localName")).toBe("aiti-ui");
  await page.getByRole("button", { name: "Close the window" }).press("Escape");
  await expect.poll(() => page.evaluate("document.activeElement.localName")).toBe("input");
});

test("it stays usable under modal dialogs, and its frame is not reloaded", async () => {
  const { page } = await open(`<style>dialog { transform: scale(0.9); overflow: hidden }</style>
    <dialog id="outer"><button>Outer</button></dialog><div id="holder"></div>
    <script>holder.attachShadow({ mode: "open" }).innerHTML = "<dialog><button>Inner</button></dialog>"</script>`);
  await openWindow(page);
  await markFrame(page);
  await page.evaluate("outer.showModal()");
  await typeDraft(page, "one ");
  await page.evaluate("holder.shadowRoot.firstChild.showModal()");
  await typeDraft(page, "two ");
  await page.evaluate("holder.shadowRoot.firstChild.close()");
  await typeDraft(page, "three ");
  await page.evaluate("outer.close()");
  await typeDraft(page, "four ");
  expect(await neverReloaded(page)).toBe(true);

  await page.evaluate("outer.showModal()");
  await page.locator("#outer > aiti-ui").waitFor({ state: "attached" });
  await page.evaluate("outer.remove()");
  await typeDraft(page, "five");
  await draftOf(page).fill("");
});

test("without moveBefore, a modal dialog brings the offer of a pop-out", async () => {
  const { page, pageId } = await open(
    '<script>delete Element.prototype.moveBefore</script><dialog id="box">Modal</dialog>',
  );
  await openWindow(page);
  await page.evaluate("box.showModal()");
  await page.getByText("This dialog blocks").waitFor();
  await windowOf(page).waitFor({ state: "hidden" });
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.keyboard.press("Alt+Shift+O")]);
  await popup.getByRole("textbox", { name: "Message" }).waitFor();
  expect(popup.url()).toContain(`#page=${encodeURIComponent(pageId)}`);
  await popup.close();
});

test("focus traps neither pull the focus out of the cockpit nor close", async () => {
  const script = await bundle(join(import.meta.dirname, "apps/trap.jsx"), { tsconfigRaw: {} });
  stage.site.route("/trap.js", (_request, response) =>
    response.setHeader("content-type", "text/javascript").end(script),
  );
  const { page } = await open('<div id="app"></div><script type="module" src="/trap.js"></script>');
  await page.getByLabel("Trapped").click();
  await openWindow(page);
  await typeDraft(page, "first ");
  await page.getByLabel("Trapped").click();
  await typeDraft(page, "second");
  expect(await page.getByLabel("Trapped").inputValue()).toBe("");
  await draftOf(page).fill("");
});

test("the window gets out of the way of a pick, and comes back with the tag", async () => {
  const { page } = await open('<button style="position: fixed; right: 200px; top: 400px">Beneath</button>');
  await openWindow(page);
  await cockpitOf(page).getByRole("button", { name: "Pick element" }).press("Enter");
  await pickerOf(page).waitFor();
  expect(await violations(page)).toEqual([]);
  await expect
    .poll(async () => {
      if (await pickerOf(page).count()) await clickOn(page.getByText("Beneath"));
      return draftOf(page).inputValue();
    })
    .toContain("[element1]");
  expect(await windowOf(page).evaluate((element) => getComputedStyle(element).opacity)).toBe("1");
  expect(await violations(page)).toEqual([]);
  await draftOf(page).fill("");
});

test("the pop-out knows its page under COOP, and the window works under a strict policy", async () => {
  const bridge = `http://*:${stage.bridge.port} ws://*:${stage.bridge.port}`;
  stage.site.route("/strict", (_request, response) => {
    response.setHeader("content-security-policy", `default-src ${bridge}; require-trusted-types-for 'script'`);
    response.setHeader("cross-origin-opener-policy", "same-origin").setHeader("content-type", "text/html");
    response.end(`<!doctype html><script src="${stage.bridge.url}/aiti/aiti-launcher.js"></script><h1>Strict</h1>`);
  });
  const { page, pageId } = await stage.visit(`${stage.site.url}/strict`);
  const complaints = [];
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()));
  await openWindow(page);
  const [popup] = await Promise.all([
    stage.context.waitForEvent("page"),
    page.getByRole("button", { name: "Pop out" }).click(),
  ]);
  await popup.getByRole("textbox", { name: "Message" }).waitFor();
  expect(popup.url()).toContain(`#page=${encodeURIComponent(pageId)}`);
  await windowOf(page).waitFor({ state: "hidden" });
  expect(complaints).toEqual([]);
  await popup.close();
});

test("on a phone it is a sheet at its true size, in Chinese where the browser is", async () => {
  const phone = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, locale: "zh-CN" };
  const context = await stage.browser.newContext(phone);
  onTestFinished(() => context.close());
  const { page } = await openTab(context, stage.bridge, stage.site.url + stage.site.add("<h1>No viewport tag</h1>"));
  await page.locator(".aiti-open").tap();
  const close = page.getByRole("button", { name: "关闭窗口" });
  const size = () =>
    close.evaluate((button) => Math.round(button.getBoundingClientRect().width * visualViewport.scale));
  await expect.poll(size).toBe(44);
});

test("the window follows the cockpit's theme and language", async () => {
  const context = await stage.browser.newContext();
  onTestFinished(() => context.close());
  await (await signIn(context, stage.bridge)).close();
  const { page } = await openTab(context, stage.bridge, stage.site.url + stage.site.add("<h1>App</h1>"));
  await openWindow(page);
  await cockpitOf(page).getByRole("button", { name: "Settings" }).press("Enter");
  await cockpitOf(page).getByLabel("Theme").selectOption("dark");
  const background = () => windowOf(page).evaluate((element) => getComputedStyle(element).backgroundColor);
  await expect.poll(background).toBe("rgb(23, 23, 28)");
  await cockpitOf(page).getByLabel("Language").selectOption("zh");
  await page.getByRole("button", { name: "关闭窗口" }).waitFor();
});

test("the button works when a modal dialog was there first", async () => {
  const { page } = await open('<dialog id="box"><button>Inside</button></dialog><script>box.showModal()</script>');
  await openWindow(page);
  await typeDraft(page, "hello");
  expect(await page.evaluate("box.open")).toBe(true);
  await draftOf(page).fill("");
});

test("the app's popover stays open when the button is clicked", async () => {
  const { page } = await open('<button popovertarget="menu">Menu</button><p popover id="menu">Item</p>');
  await page.getByText("Menu").click();
  await openWindow(page);
  expect(await page.getByText("Item").isVisible()).toBe(true);
});

test("the page's CSS zoom changes neither the window's size nor its place", async () => {
  const { page } = await open("<style>html { zoom: 1.5 }</style>");
  await openWindow(page);
  const box = await windowOf(page).evaluate((element) => element.getBoundingClientRect().toJSON());
  expect([box.right, box.width].map(Math.round)).toEqual([1184, 420]);
});

test("it stays usable over an element in full screen", async () => {
  const { page } = await open('<div><button onclick="this.parentNode.requestFullscreen()">Enlarge</button></div>');
  await openWindow(page);
  await markFrame(page);
  await page.getByText("Enlarge").click();
  await page.locator(":fullscreen > aiti-ui").waitFor({ state: "attached" });
  await typeDraft(page, "hello");
  await draftOf(page).fill("");
  await page.evaluate(() => document.exitFullscreen());
  await page.locator("html > aiti-ui").waitFor({ state: "attached" });
  expect(await neverReloaded(page)).toBe(true);
});

test("it works on, and errors are recorded, after the app has rewritten its document", async () => {
  const tab = await open("<p>Before</p>");
  await openWindow(tab.page);
  await tab.page.evaluate(() => {
    document.open();
    document.write('<!doctype html><button onclick="missing()">Server error</button>');
    document.close();
  });
  await tab.page.getByText("Server error").click();
  await expect.poll(async () => (await tab.call("page_logs")).text).toContain("missing is not defined");
  await expect.poll(() => cockpitOf(tab.page).getByRole("button", { name: "Pick element" }).isEnabled()).toBe(true);
});

test("the button stays in view where the root is transformed", async () => {
  const { page } = await open("<style>html { transform: translateZ(0); height: 5000px }</style>");
  const button = page.getByRole("button", { name: "Open aiti" });
  await expect.poll(async () => (await button.boundingBox()).y).toBeLessThan(800);
});
