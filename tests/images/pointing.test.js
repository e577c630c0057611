import { describe, expect, test } from "vitest";
import { button, composer, gone, pickerIn, point, sees, useDesk } from "../cockpit/desk.js";
import { BLUE, GREEN, pixelsOf, received, WHITE } from "./pictures.js";

const PEN = [240, 20, 40];
const SHOP = `<style>body { margin: 0; height: 3000px } body > * { position: absolute; margin: 0 }</style>
  <div id="green" style="left: 100px; top: 600px; width: 100px; height: 100px; background: #00c000"></div>
  <div id="blue" style="left: 200px; top: 600px; width: 100px; height: 100px; background: #00f"></div>
  <button id="pay" style="left: 100px; top: 720px">Pay</button>
  <p style="left: 160px; top: 720px">Key <span id="key">sk_live_51Habcdefghijklmnop</span></p>
  <p id="far" style="left: 100px; top: 1100px">Imprint</p>
  <script>
    heard = [];
    for (const type of ["pointerdown", "mouseup", "click", "keydown"]) addEventListener(type, () => heard.push(type));
    scrollTo(0, 500);
  </script>`;

async function drag(page, [fromX, fromY], [toX, toY]) {
  await page.mouse.move(fromX, fromY);
  await page.mouse.down();
  await page.mouse.move(toX, toY, { steps: 3 });
  await page.mouse.up();
}

async function startArea({ page, cockpit }) {
  await button(cockpit, "Mark an area").click();
  await pickerIn(page).waitFor();
}

/** The ends of a level line over the picture in the pen's dialog, at this share of its height. */
async function lineAcross(cockpit, share) {
  const { x, y, width, height } = await cockpit.getByLabel("Drawing area").boundingBox();
  return [0.1, 0.9].map((across) => [x + width * across, y + height * share]);
}

async function attachAndSend(desk, cockpit, agent) {
  await button(cockpit, "Attach").click();
  await gone(cockpit.getByRole("dialog"));
  await button(cockpit, "Send").click();
  const { text, images } = await received(desk.bridge, agent);
  return { text, ...pixelsOf(images[0]) };
}

describe("without a shared tab", () => {
  const desk = useDesk({ ignoreDefaultArgs: ["--hide-scrollbars"] });

  test("an area is redrawn, marked and labelled, and names its elements with secrets masked", async () => {
    const agent = await desk.agent();
    const tab = await desk.app(SHOP);
    const { page, cockpit } = tab;
    await startArea(tab);
    await drag(page, [300, 260], [100, 100]);
    await sees(cockpit, "Redrawn from the page");
    await drag(page, ...(await lineAcross(cockpit, 0.25)));
    await drag(page, ...(await lineAcross(cockpit, 0.5)));
    await button(cockpit, "Erase last stroke").click();
    const { text, width, height, at } = await attachAndSend(desk, cockpit, agent);

    expect([width, height]).toEqual([200, 160]);
    expect([at(0.01, 0.01), at(0.48, 0.5), at(0.52, 0.5), at(0.99, 0.6)]).toEqual([GREEN, GREEN, BLUE, BLUE]);
    expect([at(0.5, 0.255), at(0.5, 0.66)]).toEqual([PEN, WHITE]);
    expect(text).toMatch(/the human drew the red lines\n.*redrawn from the DOM.*\n.*200×160 at 100,100/);
    expect(text).toMatch(/<div> "" \[ref=e\d+\] #green 100×100 at 100,100\n.*#blue.*\n.*<button> "Pay"/);
    expect(text).toContain("#key");
    expect(text).not.toMatch(/51Habc|Imprint/);
    expect(await page.evaluate("heard")).toEqual([]);
    await sees(cockpit, /^Redrawn$/);
  });

  test("the keyboard alone takes an area and draws, and Escape leaves the window open", async () => {
    const agent = await desk.agent();
    const tab = await desk.app(SHOP);
    const { page, cockpit } = tab;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await startArea(tab);
    await press("Escape");
    await expect.poll(() => button(cockpit, "Mark an area").getAttribute("aria-pressed")).toBe("false");
    await startArea(tab);
    await press("Enter");
    await sees(cockpit, "Redrawn from the page");
    await press("Escape");
    await gone(cockpit.getByRole("dialog"));

    await startArea(tab);
    await press("ArrowDown", "ArrowUp", "Shift+ArrowDown", "Enter");
    await sees(cockpit, "Redrawn from the page");
    await press("Shift+ArrowRight", "Shift+ArrowRight");
    const { text, at } = await attachAndSend(desk, cockpit, agent);
    expect(text).toMatch(/box: \d+×400 at \d+,170/);
    expect(at(0.52, 0.5)).toEqual(PEN);
  });

  test("a finger drags an area and draws, without scrolling", async () => {
    const agent = await desk.agent();
    const context = await desk.newContext({ hasTouch: true, viewport: { width: 390, height: 760 } });
    const tab = await desk.app(SHOP);
    const { page, cockpit } = tab;
    const session = await context.newCDPSession(page);
    const swipe = async (...points) => {
      for (const [index, [x, y]] of points.entries()) {
        await session.send("Input.dispatchTouchEvent", {
          type: index ? "touchMove" : "touchStart",
          touchPoints: [{ x, y }],
        });
      }
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await startArea(tab);
    await swipe([100, 200], [200, 150], [300, 100]);
    await sees(cockpit, "Redrawn from the page");
    await swipe(...(await lineAcross(cockpit, 0.5)));
    const { at } = await attachAndSend(desk, cockpit, agent);
    expect([at(0.02, 0.05), at(0.5, 0.51), at(0.98, 0.95)]).toEqual([GREEN, PEN, BLUE]);
    expect(await page.evaluate("scrollY")).toBe(500);
  });

  test("pins are numbered on the page, outlive a reload, and go as one message with their notes", async () => {
    const agent = await desk.agent();
    const { page, cockpit } = await desk.app(SHOP);
    const numbers = () => page.locator(".pins b").filter({ visible: true }).allTextContents();
    const notes = { "#green": "Too bright", "#blue": "A mistake", "#pay": "Make it larger" };
    for (const [index, [selector, note]] of Object.entries(notes).entries()) {
      await button(cockpit, "Pin an element").click();
      await point(page, selector);
      await cockpit.locator(`[aria-label="Note for [element${index + 1}]"]:focus`).waitFor();
      await page.keyboard.type(note);
    }
    await button(cockpit, "Remove [element2]").click();
    await expect.poll(numbers).toEqual(["1", "3"]);
    expect((await agent.call("page_snapshot")).text).not.toMatch(/Too bright|text: "?1/);

    await page.reload();
    await expect.poll(numbers).toEqual(["1", "3"]);
    await page.evaluate("scrollBy(0, 50)");
    await expect.poll(() => page.locator(".pins .pin").first().boundingBox()).toMatchObject({ x: 100, y: 50 });
    await composer(cockpit).fill("Two things:");
    await page.route("**/bridge/push", (route) => route.abort(), { times: 1 });
    await button(cockpit, "Send").click();
    await cockpit.getByRole("alert").waitFor();
    expect(await cockpit.getByLabel("Note for [element3]").inputValue()).toBe("Make it larger");
    expect(await composer(cockpit).inputValue()).toBe("Two things:");
    await button(cockpit, "Send").click();
    const { text } = await received(desk.bridge, agent);
    expect(text).toMatch(/^Two things:\n1\. Too bright <div>.*selector: #green.*\n3\. Make it larger <button> "Pay"/s);
    expect(text).not.toContain("A mistake");
    await expect.poll(numbers).toEqual([]);
  });
});

describe("with a shared tab", () => {
  const desk = useDesk({ args: ["--auto-accept-this-tab-capture", "--window-size=1100,900"] });

  test("an area has the real pixels", async () => {
    const agent = await desk.agent();
    await desk.newContext({ viewport: null });
    const tab = await desk.app(SHOP);
    const { page, cockpit } = tab;
    const asked = agent.ask("page_exec", { cmd: "Page.captureScreenshot" });
    await button(cockpit, "Capture").click();
    await button(cockpit, "Send screenshot").click();
    await asked;
    await startArea(tab);
    await drag(page, [100, 100], [300, 200]);
    await sees(cockpit, "Real pixels. Nothing in them is masked.");
    const { text, at } = await attachAndSend(desk, cockpit, agent);
    expect(text).toContain("pixels: the screen's own");
    const nearly = (colour) => colour.map((value) => expect.closeTo(value, -2));
    expect([at(0.05, 0.1), at(0.95, 0.9)]).toEqual([GREEN, BLUE].map(nearly));
  });
});
