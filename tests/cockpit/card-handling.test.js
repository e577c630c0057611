import { expect, test } from "vitest";
import { until } from "../support/bridge.js";
import { cockpitIn, openTab } from "../support/browser.js";
import { button, gone, sees, useDesk } from "./desk.js";

const desk = useDesk();
const field = (scope, name) => scope.getByRole("textbox", { name });
const notices = (page) => page.getByRole("article", { name: "Notice from claude" });
const choices = ["Red", "Green", "Blue"];

test("typed text and ticks survive a reload, and an own answer goes with the ticks", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  const chosen = agent.ask("user_choose", { prompt: "Which?", choices, multiple: true });
  await page.getByRole("checkbox", { name: "Blue" }).check();
  await field(page, "Comment").fill("Teal");
  await page.reload();
  expect(await field(page, "Comment").inputValue()).toBe("Teal");
  await button(page, "Use my own answer").click();
  expect((await chosen).value).toEqual({ indexes: [2], labels: ["Blue"], index: -1, label: "Teal", custom: true });
  await sees(page.getByRole("log"), "Blue, Teal");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Teal");
});

test("text stays on screen when its question closes first", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  const { questionId } = await agent.ask("user_input", { prompt: "Branch?", defaultValue: "main", async: true });
  await field(page, "Your answer").fill("release/next");
  await desk.bridge.human("questions/reply", { id: questionId, reply: { status: "timeout" } });
  const unsent = page.getByRole("article", { name: "Unsent text" });
  await sees(unsent, "release/next");
  await button(unsent, "Dismiss").click();
  await gone(unsent);

  const replies = [];
  await page.route("**/questions/reply", (route) => void replies.push(route));
  const asked = agent.ask("user_input", { prompt: "Tag?" });
  await field(page, "Your answer").fill("Not yet");
  for (const _ of [1, 2]) await button(page, "Reject").press("Enter");
  await (await until(() => replies[0])).continue();
  expect((await asked).reason).toBe("Not yet");
  expect(replies, "a second reply would be refused, and pass for unsent").toHaveLength(1);
});

test("the history says Not now, and an own answer keeps its ticks in the bridge", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  agent.ask("user_presence", {});
  await button(page, "Not now").click();
  await expect.poll(() => page.getByRole("log").locator(".reply").textContent()).toBe("Not now");

  const { questionId: id } = await agent.ask("user_choose", { prompt: "?", choices, multiple: true, async: true });
  const reply = (value) => desk.bridge.human("questions/reply", { id, reply: { status: "answered", value } });
  await expect(reply({ indexes: [7], custom: "Teal" })).rejects.toThrow("does not answer this card");
  await reply({ indexes: [0], custom: "Teal" });
  await sees(page.getByRole("log"), "Red, Teal");
});

test("a double click dismisses one notice, and notices stay in the history as text", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  for (const body of ["one", "two", "**three**"]) await agent.call("user_notify", { title: "Build", body });
  await expect.poll(() => notices(page).count()).toBe(3);
  await button(notices(page).last(), "Dismiss").click();
  await expect.poll(() => notices(page).count()).toBe(2);
  const next = button(notices(page).last(), "Dismiss");
  await next.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  // A later click, whose effect shows that the one before it has been dealt with.
  await button(notices(page).filter({ hasText: "one" }), "Dismiss").click();
  await expect.poll(() => notices(page).allTextContents()).toEqual([expect.stringContaining("two")]);

  const stored = (await desk.history()).filter(({ kind }) => kind === "agent_notice");
  expect(stored.map(({ text }) => text)).toEqual(["Build\none", "Build\ntwo", "Build\n**three**"]);
  await page.reload();
  await sees(page.getByRole("log"), "**three**");
  expect(await page.getByText("two").filter({ visible: true }).count()).toBe(1);
  expect(await agent.inbox()).toEqual([]);
});

test("a card that takes another's place is disabled for a click that was on its way, but takes text", async () => {
  const agent = await desk.agent();
  const page = await (await desk.context()).newPage();
  await page.clock.install();
  await page.goto(`${desk.bridge.url}/aiti/cockpit.html`);
  const { questionId: id } = await agent.ask("user_confirm", { prompt: "Run the tests?", async: true });
  const second = agent.ask("user_confirm", { prompt: "Drop the table?" });
  await sees(page, "Drop the table?");
  await button(page, "Approve").hover();
  await page.clock.pauseAt(Date.now() + 60_000);
  await desk.bridge.human("questions/reply", { id, reply: { status: "timeout" } });
  await expect.poll(() => page.locator(".card.active").textContent()).toContain("Drop the table?");
  const { x, y } = await button(page, "Approve").boundingBox();
  await page.mouse.click(x + 5, y + 5);
  expect(await button(page, "Approve").isDisabled()).toBe(true);
  await field(page, "Comment").click();
  await page.keyboard.type("No");
  await page.clock.resume();
  await button(page, "Reject").click();
  expect((await second).value).toEqual({ approved: false, comment: "No" });
});

test("a long card leaves room for the conversation, and folds to a line until another arrives", async () => {
  const agent = await desk.agent();
  await agent.answer("Here is what I found.");
  const page = await desk.cockpit(await desk.newContext({ viewport: { width: 420, height: 600 } }));
  const height = async (role, name) => (await page.getByRole(role, { name }).boundingBox()).height;
  await agent.call("user_confirm", { prompt: "line\n".repeat(60), async: true });
  await field(page, "Comment").fill("kept");
  expect(await height("log")).toBeGreaterThanOrEqual(160);

  await button(page, "Fold the cards").press("Enter");
  await expect.poll(() => height("region", "Questions")).toBeLessThan(50);
  await page.locator("[aria-expanded=false]:focus").waitFor();
  await page.keyboard.press("Enter");
  expect(await field(page, "Comment").inputValue()).toBe("kept");
  await button(page, "Fold the cards").click();
  await agent.call("user_presence", { async: true });
  await button(page, "Approve").waitFor();
});

test("a question about a closed tab shows on the project's other tabs", async () => {
  const agent = await desk.agent();
  const open = async () => openTab(await desk.context(), desk.bridge, desk.site.url + desk.site.add("<h1>Shop</h1>"));
  const count = ({ page }) => expect.poll(() => page.locator(".aiti-open").getAttribute("data-cards"));
  const [used, other] = [await open(), await open()];
  await agent.call("page_snapshot", { pageId: used.pageId });
  await agent.call("user_confirm", { prompt: "Before?", async: true });
  await count(used).toBe("1");
  await used.page.close();
  await count(other).toBe("1");
  await until(async () => (await desk.bridge.agent("sessions")).length === 1);

  await agent.call("user_confirm", { prompt: "After?", async: true });
  await sees(cockpitIn(other.page), "After?");
  const later = await open();
  await count(later).toBe("2");
  await button(cockpitIn(other.page), "Approve").press("Enter");
  await count(later).toBe("1");
});
