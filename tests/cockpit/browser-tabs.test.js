// The human watches and closes the tabs of aiti's browser.

import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { openOwnTab } from "../support/own-browser.js";
import { audit } from "./audit.js";
import { button, gone, sees, useDesk } from "./desk.js";

const desk = useDesk();

const openTab = (title, caller) =>
  openOwnTab(
    desk.bridge,
    desk.site.url + desk.site.add("<style>html { background: #f00 }</style>", { title, head: "" }),
    {},
    caller,
  );

/** The strongest channel in the middle of a picture. */
const colourOf = (picture) =>
  picture.evaluate((image) => {
    const pixel = new OffscreenCanvas(1, 1).getContext("2d");
    pixel.drawImage(image, image.naturalWidth / 2, image.naturalHeight / 2, 1, 1, 0, 0, 1, 1);
    const channels = [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    return Math.min(...channels) < 99 && ["red", "green", "blue"][channels.indexOf(Math.max(...channels))];
  });

test("a cockpit lists its project's tabs, follows one live, and closes it", async () => {
  const [shop, blog] = [tempDir("shop"), tempDir("blog")];
  await desk.bridge.owner("sites/project", { origin: desk.site.url, root: shop });
  const { cockpit } = await desk.app();
  await openTab("Of the blog", { agentId: "codex", cwd: blog });
  const tab = await openTab("<b>Cart</b>", { agentId: "claude", cwd: shop });

  await button(cockpit, "aiti's browser: 1 tab").click();
  const row = cockpit.getByRole("region", { name: "aiti's browser" }).getByRole("listitem");
  expect(await row.innerText()).toContain(
    `<b>Cart</b>\n${tab.opened.url}\nclaude · ${shop.split("/").at(-1)} · 1280×720`,
  );
  const picture = cockpit.getByRole("img", { name: /Live picture of/ });
  await expect.poll(() => colourOf(picture)).toBe("red");
  await tab.evaluate("document.documentElement.style.background = '#00f'");
  await expect.poll(() => colourOf(picture)).toBe("blue");
  const green = desk.site.add("<style>html { background: #0f0 }</style>", { title: "Paid", head: "" });
  await tab.act({ do: "navigate", value: `http://localhost:${desk.site.port}${green}` });
  await expect.poll(() => colourOf(picture)).toBe("green");

  await button(cockpit, "Close the tab Paid").click();
  await sees(cockpit, "No tab is open.");
  expect((await tab.call("page_snapshot")).text).toContain("was closed, since the human closed it");
  await button(cockpit, "Back to the conversation").click();
  await gone(button(cockpit, /aiti's browser/));
});

test("a popup is listed beside its opener, and either can be watched", async () => {
  const tab = await openTab("Opener");
  const green = desk.site.add("<style>html { background: #0f0 }</style>", { title: "Popup", head: "" });
  await tab.evaluate(`document.body.innerHTML = '<a href="${green}" target="_blank">Open</a>'`);
  await tab.act({ do: "click", text: "Open" });
  const page = await desk.cockpit();
  await button(page, "aiti's browser: 2 tabs").click();
  await expect.poll(() => colourOf(page.getByRole("img", { name: "Live picture of Popup" }))).toBe("green");
  await button(page, /^Opener/).click();
  await tab.evaluate("document.documentElement.style.background = '#00f'");
  await expect.poll(() => colourOf(page.getByRole("img", { name: "Live picture of Opener" }))).toBe("blue");
  await button(page, "Close the tab Popup").click();
  await button(page, "aiti's browser: 1 tab").waitFor();
  expect(await tab.snapshot()).toContain("The human closed popup");
});

test("the view is accessible at a narrow width, and asks for no picture once it is folded", async () => {
  await openTab("A title that is far too long for one line of a narrow window, and goes on");
  const page = await desk.cockpit(await desk.newContext({ viewport: { width: 320, height: 600 }, locale: "zh-CN" }));
  // The request for a second picture stays unanswered, as that of a tab at rest does.
  const NEXT = /browser\/picture.*seen=\w/;
  await page.route(NEXT, () => {});
  const waiting = page.waitForRequest(NEXT);
  await button(page, "aiti 的浏览器：1 个标签页").click();
  await page.getByRole("img", { name: /实时画面/ }).waitFor();
  await audit(page);
  await waiting;
  const givenUp = page.waitForEvent("requestfailed", (request) => NEXT.test(request.url()));
  await page.getByRole("button", { name: /^A title/, expanded: true }).click();
  await givenUp;
  await gone(page.getByRole("figure"));
});

test("a waiting viewer is let go when the tab closes, or its sign-in is revoked", async () => {
  const [first, second] = [await openTab("One"), await openTab("Two")];
  /** Asks until the tab has come to rest, and gives the status of the wait that something else ends. */
  const watch = async ({ pageId }, seen = "") => {
    const response = await desk.bridge.fetch(`browser/picture?pageId=${pageId}&seen=${seen}`, desk.bridge.humanToken);
    return response.ok ? watch({ pageId }, (await response.json()).picture?.id ?? seen) : response.status;
  };
  const [closed, revoked] = [watch(first), watch(second)];
  await desk.bridge.human(`browser/picture?pageId=${first.pageId}`);
  await first.close();
  expect(await closed).toBe(404);
  await expect(desk.bridge.human("browser/close", { pageId: first.pageId })).rejects.toThrow(/no such tab/);
  await desk.bridge.owner("sign-ins/revoke", {});
  expect(await revoked).toBe(401);
});
