import { expect, test } from "vitest";
import { audit } from "./audit.js";
import { button, composer, gone, sees, useDesk } from "./desk.js";

const desk = useDesk();

test("axe-core finds nothing serious in any state, on a phone, in a tab or in the frame", async () => {
  const { page: app } = await desk.app();
  const viewport = { width: 360, height: 740 };
  const signedOut = await desk.cockpit(await desk.newContext({ signedIn: false, viewport }));
  await sees(signedOut, /aiti open \w+/);
  await audit(signedOut);

  const page = await desk.cockpit(await desk.newContext({ viewport }));
  await sees(page, "claude mcp add");
  await audit(page);

  const agent = await desk.agent("claude", { cwd: "/me/shop", device: "laptop" });
  await desk.agent("codex", { cwd: "/me/blog" });
  await agent.call("page_snapshot", {});
  await agent.answer("Fixed **it** in `basket.js`:\n\n- one\n- [two](http://localhost/)\n\n```\ncode\n```");
  await agent.answer("Out of credit.", { failed: true });
  await desk.bridge.human("push", { text: "[element1] is wrong", to: agent.agentKey });
  await app.evaluate(() => reportError(new Error("no price")));
  await sees(page, "[error1]");
  await sees(page, "is not listening");
  await audit(page);

  const cards = [
    ["user_confirm", { prompt: "Deploy?", timeout: 600_000 }],
    ["user_choose", { prompt: "Which?", choices: ["A", "B"], multiple: true }],
    ["user_input", { prompt: "Name?" }],
    ["page_exec", { cmd: "Storage.localStorageClear" }],
    ["page_exec", { cmd: "Page.captureScreenshot" }],
  ];
  const open = page.getByRole("article", { name: "Question from" });
  for (const [index, [tool, args]] of cards.entries()) {
    agent.ask(tool, args);
    await open.nth(index).waitFor();
  }
  for (const index of cards.keys()) {
    await audit(page);
    await button(page, "Reject").click();
    await gone(open.nth(cards.length - index - 1));
  }
  await button(page, "Settings").click();
  await sees(page, "This one");
  await audit(page);

  await page.setViewportSize({ width: 1100, height: 700 });
  await button(page, "Search").click();
  await page.getByRole("searchbox").fill("basket");
  await sees(page, "basket.js");
  await audit(page);
  await audit(app, app.frame({ url: /cockpit\.html/ }));
});

test("the keyboard alone opens the window, sends, answers a card and closes it", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app();
  const focused = (locator) =>
    expect.poll(() => locator.evaluate((element) => document.hasFocus() && element.matches(":focus"))).toBe(true);
  await focused(composer(cockpit));
  await page.keyboard.type("hello");
  await page.keyboard.press("Enter");
  await agent.next();

  const asked = agent.ask("user_confirm", { prompt: "Go?" });
  await button(cockpit, "Approve").waitFor();
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  expect((await asked).value.approved).toBe(true);
  await focused(composer(cockpit));
  await page.keyboard.press("Escape");
  await gone(page.locator('iframe[title="aiti"]'));
});

test("it speaks the browser's language until another is chosen", async () => {
  const page = await desk.cockpit(await desk.newContext({ locale: "zh-CN" }));
  await page.getByRole("textbox", { name: "消息" }).waitFor();
  expect(await page.locator("html").getAttribute("lang")).toBe("zh-CN");
  await button(page, "设置").click();
  await page.getByLabel("语言").selectOption("English");
  await page.getByLabel("Theme").selectOption("Dark");
  await page.reload();
  await composer(page).waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
});

test("the bridge's common refusals are in Chinese too", async () => {
  const page = await (await desk.newContext({ signedIn: false, locale: "zh-CN" })).newPage();
  await page.goto(`${desk.bridge.url}/aiti/cockpit.html#code=spent`);
  await sees(page, "此登录链接已使用或已过期");

  const cockpit = await desk.cockpit(await desk.newContext({ locale: "zh-CN" }));
  await button(cockpit, "设置").click();
  await cockpit.getByLabel("配对码").fill("NOPE-NOPE");
  await button(cockpit, "确认").click();
  await sees(cockpit, "当前没有驾驶舱显示此配对码");
});
