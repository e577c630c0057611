import { expect, onTestFinished, test } from "vitest";
import { openTab, useStage } from "../support/browser.js";
import { clickOn, pick, pickerOf } from "./helpers.js";

const stage = useStage();
const pickIn = (tab, locator) => pick(stage.bridge, tab, () => clickOn(locator));

const SPY = `<script>
  window.heard = [];
  for (const type of "pointerdown pointerup mousedown mouseup click touchstart touchend keydown keyup".split(" "))
    addEventListener(type, (event) => event.isTrusted && heard.push(type), true);
</script>`;

test("a pick describes the element, and the app hears nothing of the click", async () => {
  const tab = await stage.open(`${SPY}<form><label><input type="checkbox" id="gift"> Gift</label>
    <input type="password" value="hunter2" aria-label="Password"></form>
    <button class="pay" style="color: rgb(1, 2, 3); width: 80px">Pay &lt;b&gt;</button>`);
  const { page } = tab;
  const picked = await pickIn(tab, page.locator(".pay"));
  expect(picked).toMatchObject({
    ...{ tag: "button", role: "button", name: "Pay <b>", selector: "button.pay", xpath: "/html/body/button" },
    ...{ rect: { w: 80 }, computed: { color: "rgb(1, 2, 3)" }, pageId: tab.pageId },
  });
  expect(await tab.snapshot({})).toContain(`[ref=${picked.ref}]`);
  expect(JSON.stringify(await tab.exec("DOM.getOuterHTML", {}))).toContain("pay");

  await pickIn(tab, page.locator("#gift"));
  expect(JSON.stringify(await pickIn(tab, page.getByLabel("Password")))).not.toContain("hunter2");
  expect(await page.evaluate("[heard, gift.checked]")).toEqual([[], false]);

  await page.locator("#gift").click();
  expect(await page.evaluate("[heard.length, gift.checked]")).toEqual([5, true]);
});

test("a script can neither pick nor cancel", async () => {
  const tab = await stage.open('<button id="forged">Forged</button><button id="real">Real</button>');
  const picked = await pick(stage.bridge, tab, async () => {
    await tab.act({ do: "click", selector: "#forged" }, { do: "press", value: "Escape" });
    await tab.page.locator("#real").click();
  });
  expect(picked.selector).toBe("#real");
});

test("the keyboard walks the tree, picks and cancels", async () => {
  const tab = await stage.open(`${SPY}<ul><li><a href="#a">One</a></li><li><a href="#b">Two</a></li></ul>`);
  const press = (...keys) =>
    pick(stage.bridge, tab, async () => {
      for (const key of keys) await tab.page.keyboard.press(key);
    });
  expect(await press("Tab", "ArrowUp", "ArrowRight", "ArrowDown", "Enter")).toMatchObject({ tag: "a", text: "Two" });
  expect(await press("Tab", "Tab", "ArrowUp", "ArrowUp", "ArrowDown", "Enter")).toMatchObject({
    tag: "li",
    text: "Two",
  });
  expect(await press("Escape")).toBeNull();
  expect(await pick(stage.bridge, tab, () => clickOn(pickerOf(tab.page).getByRole("button")))).toBeNull();
  expect(await tab.page.evaluate("[heard, location.hash]")).toEqual([[], ""]);
});

test("a modal dialog and a popover stay open through a pick, and through Escape", async () => {
  const tab = await stage.open(`<dialog id="box" closedby="any"><button onclick="box.close()">Done</button>
    <div popover id="menu" style="margin: 0"><button onclick="menu.hidePopover()">Item</button></div></dialog>`);
  await tab.page.evaluate("box.showModal()");
  expect((await pickIn(tab, tab.page.getByText("Done"))).name).toBe("Done");
  await tab.page.evaluate("menu.showPopover()");
  expect((await pickIn(tab, tab.page.getByText("Item"))).name).toBe("Item");
  expect(await pick(stage.bridge, tab, () => tab.page.keyboard.press("Escape"))).toBeNull();
  expect(await tab.page.evaluate("[box.open, menu.matches(':popover-open')]")).toEqual([true, true]);
});

test("shadow roots, slots, frames and disabled controls give selectors that the tools resolve", async () => {
  const card = (name) => `<x-card><template shadowrootmode="open"><p><i>${name}</i></p><slot></slot></template>
    <p><i>${name} slotted</i></p></x-card>`;
  stage.site.route("/inner", (_request, response) =>
    response.setHeader("content-type", "text/html").end(`${SPY.replace("addEvent", "document.addEvent")}<i>Deep</i>`),
  );
  const tab = await stage.open(`${card("First")}${card("Second")}
    <iframe style="scale: 0.7" srcdoc="<iframe src='/inner' width='200' height='80'></iframe>"></iframe>
    <div><button disabled style="pointer-events: none">Off</button></div><p><i>Plain</i></p>`);
  const { page } = tab;
  const deep = page.frameLocator("body > iframe").frameLocator("iframe").getByText("Deep");
  await deep.waitFor();
  for (const text of ["Second", "Second slotted", "Deep", "Off", "Plain"]) {
    const picked = await pickIn(tab, text === "Deep" ? deep : page.getByText(text, { exact: true }));
    expect(picked.text).toBe(text);
    // An ambiguous selector would make the step fail.
    await tab.act({ do: "scroll", selector: picked.selector });
    expect(await tab.snapshot({ selector: picked.selector })).toContain(text);
  }
  expect(await deep.evaluate(() => window.heard)).toEqual([]);
});

test("a cross-origin frame is labelled and picked as a whole", async () => {
  stage.site.route("/foreign", (_request, response) =>
    response.setHeader("content-type", "text/html").end("<p>Ad</p>"),
  );
  const tab = await stage.open('<iframe id="ad" sandbox src="/foreign"></iframe>');
  const picked = await pick(stage.bridge, tab, async () => {
    await expect
      .poll(async () => {
        await tab.page.mouse.move(50 + Math.random() * 50, 60);
        return tab.page.locator("aiti-ui .label").textContent();
      })
      .toContain("iframe#ad (cross-origin frame)");
    await clickOn(tab.page.locator("#ad"));
  });
  expect(picked.selector).toBe("#ad");
});

test("a tap picks, and follows no link", async () => {
  const context = await stage.browser.newContext({ hasTouch: true, isMobile: true });
  onTestFinished(() => context.close());
  const path = stage.site.add(`${SPY}<a href="#away">Away</a>`);
  const tab = await openTab(context, stage.bridge, stage.site.url + path);
  const picked = await pick(stage.bridge, tab, async () => {
    const magnified = (bar) => (bar.getBoundingClientRect().width * visualViewport.scale) / bar.offsetWidth;
    expect(await pickerOf(tab.page).evaluate(magnified), "the bar on a zoomed-out page").toBeCloseTo(1, 1);
    await tab.page.getByText("Away").tap();
  });
  expect(picked.role).toBe("link");
  expect(await tab.page.evaluate("[heard, location.hash]")).toEqual([[], ""]);
});

test("user_pick_element arms the picker with its prompt, and leaves a typist alone", async () => {
  const tab = await stage.open('<input aria-label="Note"><button>Broken</button>');
  await tab.page.getByLabel("Note").click();
  const answer = tab.call("user_pick_element", { prompt: "Which <b>one</b>?" });
  await pickerOf(tab.page).getByText("Which <b>one</b>?").waitFor();
  await tab.page.keyboard.type("a b");
  expect(await tab.page.getByLabel("Note").inputValue()).toBe("a b");
  await tab.page.getByText("Broken").click();
  expect((await answer).text).toMatch(/answered.*Broken/s);
  await pickerOf(tab.page).waitFor({ state: "detached" });
});
