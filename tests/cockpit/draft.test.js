// The cockpit keeps what the human wrote, and where they were reading.

import { expect, test } from "vitest";
import { button, composer, draftOf, pick, say, sees, useDesk } from "./desk.js";

const desk = useDesk();
const sent = async () => (await desk.history()).map(({ typed, text }) => typed ?? text);

test("the pop-out's draft outlives the app's reloads and its own window, and a sent one stays sent", async () => {
  const { page, pageId, cockpit } = await desk.app();
  await composer(cockpit).fill("begun in the frame");
  const popOut = await page.context().newPage();
  await popOut.goto(`${desk.bridge.url}/aiti/cockpit.html#page=${pageId}`);
  await draftOf(popOut).toBe("begun in the frame");
  const app = page.url();
  /** The frame is away while the pop-out is used, and comes back with an error to offer. */
  async function withoutFrame(use) {
    await page.goto(desk.site.url + desk.site.serve("/away.txt", "away"));
    await use();
    await page.goto(app);
    await page.addScriptTag({ content: `throw new Error("no price")` });
    await button(cockpit, /no price/)
      .first()
      .waitFor();
  }

  await withoutFrame(() => composer(popOut).fill("ended in the pop-out"));
  await draftOf(cockpit).toBe("ended in the pop-out");
  await draftOf(popOut).toBe("ended in the pop-out");
  await withoutFrame(async () => {
    await button(popOut, "Send").click();
    await expect.poll(sent).toEqual(["ended in the pop-out"]);
  });
  await draftOf(cockpit).toBe("");
  await withoutFrame(async () => {
    await composer(popOut).fill("left behind");
    await popOut.close();
  });
  await draftOf(cockpit).toBe("left behind");
});

test("a message comes back into the draft when its pop-out is closed before the bridge has it", async () => {
  const { page, pageId, cockpit } = await desk.app();
  const popOut = await page.context().newPage();
  await popOut.route("**/bridge/push", () => {});
  await popOut.goto(`${desk.bridge.url}/aiti/cockpit.html#page=${pageId}`);
  await composer(popOut).fill("on its way");
  await draftOf(cockpit).toBe("on its way");
  await button(popOut, "Send").click();
  await draftOf(cockpit).toBe("");
  await popOut.close({ runBeforeUnload: true });
  await draftOf(cockpit).toBe("on its way");
});

test("a pick whose chip shows is sent, though its tag was typed over", async () => {
  const { page, cockpit } = await desk.app(`<b id="total">$41.00</b>`);
  await pick(page, "#total");
  await draftOf(cockpit).toBe("[element1] ");
  await say(cockpit, "this is wrong");
  await expect.poll(sent).toEqual(["this is wrong [element1]"]);
  expect((await desk.history())[0].text).toContain("selector: #total");
});

test("a message whose response was lost is stored once, also after a reload and with more text below it", async () => {
  const page = await desk.cockpit();
  await page.route("**/bridge/push", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "once");
  await sees(page, "The bridge does not answer");
  await page.reload();
  await draftOf(page).toBe("once");
  await say(page, "once\nand more");
  await expect.poll(sent).toEqual(["once", "and more"]);
  await say(page, "once");
  await expect.poll(sent).toEqual(["once", "and more", "once"]);
});

test("Show earlier leaves the reader's place, in the conversation and in a search", async () => {
  const agent = await desk.agent();
  await desk.bridge.human("push", { text: "Count" });
  for (let number = 1; number <= 110; number++) await agent.answer(`note ${number}.`);
  const page = await desk.cockpit();
  async function keepsPlace(inView, fetched) {
    const top = async () => (await page.getByText(inView, { exact: true }).boundingBox()).y;
    await button(page, "Show earlier").scrollIntoViewIfNeeded();
    const before = await top();
    await button(page, "Show earlier").click();
    await sees(page, fetched);
    expect(Math.abs((await top()) - before)).toBeLessThan(2);
  }
  await keepsPlace("note 61.", "note 11.");
  await keepsPlace("note 11.", "Count");
  await button(page, "Search").click();
  await page.getByRole("searchbox").fill("note");
  await keepsPlace("note 61.", "note 11.");
});
