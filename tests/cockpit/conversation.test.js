import { hostname } from "node:os";
import { basename } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectMcp } from "../support/mcp.js";
import { button, composer, draftOf, gone, say, sees, useDesk } from "./desk.js";

const desk = useDesk();
const texts = (messages) => messages.map(({ text }) => text.split("\n")[0]);

test("a message waits for the first agent, moves through its states, and gets a streamed answer", async () => {
  const page = await desk.cockpit();
  await say(page, "the total is wrong");
  await sees(page, "It waits for the first agent");
  await sees(page, "pending");

  const agent = await desk.agent("claude", { cwd: "/home/me/shop", device: "laptop" });
  await sees(page, "shop · laptop");
  await sees(page, "claude is not listening");
  expect(texts(await agent.next())).toEqual(["the total is wrong"]);
  await sees(page, "delivered");
  await gone(page.getByText("claude is not listening"));

  await agent.answer("Looking at **the", { id: "a", partial: true });
  await sees(page, "writing…");
  await agent.answer("Looking at **the total**", { id: "a" });
  await page.locator("strong", { hasText: "the total" }).waitFor();
  await sees(page, "consumed");
  expect(await page.getByText("Looking at").count()).toBe(1);

  const waiting = agent.ask("aiti_inbox", { wait: 600 });
  await page.getByText("listening", { exact: true }).waitFor();
  await say(page, "thanks");
  expect(texts((await waiting).messages)).toEqual(["thanks"]);
  await agent.leave();
  await sees(page, "No agent connected");
});

test("an MCP agent shows with its project and device, and its summary is its reply", async () => {
  const page = await desk.cockpit();
  const agent = await connectMcp(desk.bridge);
  onTestFinished(agent.close);
  await sees(page, `${basename(agent.cwd)} · ${hostname()}`);
  await say(page, "hello");
  await sees(page, "test-agent is not listening");
  const [{ id }] = (await agent.call("aiti_inbox")).json.messages;
  await agent.call("aiti_inbox", { ack: { ids: [id], summary: "Hello to you." } });
  await sees(page, "Hello to you.");
  await agent.close();
  await sees(page, "No agent connected");
});

test("a sole agent or the page's project chooses the agent, unless the human picks one or all", async () => {
  const blog = await desk.agent("blog", { cwd: "/home/me/blog" });
  const { cockpit } = await desk.app();
  const addressed = (name) => cockpit.getByRole("radio", { name, checked: true }).waitFor();
  await say(cockpit, "one");
  await blog.next();
  const shop = await desk.agent("shop", { cwd: "/home/me/shop" });
  await sees(cockpit, "All agents");
  await addressed("Automatic");

  await desk.bridge.owner("sites/project", { origin: desk.site.url, root: "/home/me/shop" });
  await addressed(/^shop/);
  await say(cockpit, "two");
  await cockpit.getByRole("radio", { name: /^blog/ }).check();
  await say(cockpit, "three");
  await cockpit.getByRole("radio", { name: "All agents" }).check();
  await cockpit.getByPlaceholder("To 2 agents").waitFor();
  await say(cockpit, "four");
  await expect.poll(async () => texts(await shop.inbox())).toEqual(["two", "four"]);
  expect(texts(await blog.inbox())).toEqual(["one", "three", "four"]);
  await sees(cockpit, "four");
  expect(await cockpit.getByText("four").count()).toBe(1);
});

test("with two agents in the page's project, another project's agent gets nothing", async () => {
  await desk.bridge.owner("sites/project", { origin: desk.site.url, root: "/me/shop" });
  await desk.agent("blog", { cwd: "/me/blog" });
  for (const name of ["claude", "codex"]) await desk.agent(name, { cwd: "/me/shop" });
  const { cockpit } = await desk.app();
  await say(cockpit, "hello");
  await expect
    .poll(async () => (await desk.history()).map(({ agentKey }) => agentKey))
    .toEqual(["claude/main", "codex/main"]);
});

test("it opens with the last 50, fetches older ones on demand, and searches all", async () => {
  for (let number = 1; number <= 60; number++) await desk.bridge.human("push", { text: `note ${number}.` });
  const page = await desk.cockpit();
  await sees(page, "note 60.");
  expect(await page.getByRole("article").count()).toBe(50);

  await button(page, "Search").click();
  await page.getByRole("searchbox").fill("NOTE 3.");
  await expect.poll(() => page.getByRole("article").allTextContents()).toEqual([expect.stringContaining("note 3.")]);
  await page.keyboard.press("Escape");

  await button(page, "Show earlier").click();
  await sees(page, "note 1.");
  expect(await page.getByRole("article").count()).toBe(60);
  expect(await button(page, "Show earlier").count()).toBe(0);
});

test("an answer keeps Chinese bold, and a wide table scrolls by itself", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  const row = (cell) => `|${`${cell}|`.repeat(30)}\n`;
  await agent.answer(
    `请**注意：**先保存 \`**原样：**\`，再点**“提交”**按钮\n\n${row("column")}${row("-")}${row("value")}`,
  );
  await sees(page, "value");
  expect(await page.locator("strong").allTextContents()).toEqual(["注意：", "“提交”"]);
  const scrolls = (locator) => locator.evaluate((element) => element.scrollWidth > element.clientWidth);
  expect([await scrolls(page.getByRole("table")), await scrolls(page.getByRole("log"))]).toEqual([true, false]);
});

test("tool calls fold into one line", async () => {
  const agent = await desk.agent();
  const { cockpit } = await desk.app();
  await agent.call("page_snapshot", {});
  await agent.call("page_exec", { cmd: "Runtime.evaluate", args: { expression: "missing()" } });
  await cockpit.getByText("2 tool calls").click();
  await sees(cockpit, "1 failed");
  await cockpit.locator(".call.error summary").click();
  await sees(cockpit, "missing is not defined");
});

test("Enter sends, but not with Shift, nor when it confirms IME text", async () => {
  const page = await desk.cockpit();
  const devtools = await page.context().newCDPSession(page);
  await composer(page).focus();
  await devtools.send("Input.imeSetComposition", { text: "nihao", selectionStart: 5, selectionEnd: 5 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await devtools.send("Input.insertText", { text: "你好" });
  // Safari's order: the composition has ended before its key arrives.
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("there");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await desk.history()).map(({ text }) => text)).toEqual(["你好\nthere"]);
  await draftOf(page).toBe("");
});

test("a message that cannot be sent goes back into the draft, and is stored once", async () => {
  const page = await desk.cockpit();
  const huge = "x".repeat(1_100_000);
  await say(page, huge);
  await page.getByRole("alert").getByText("1 MiB").waitFor();
  expect((await composer(page).inputValue()).length).toBe(huge.length);

  const loseResponse = (route) => route.fetch().then(() => route.abort());
  await page.route("**/bridge/push", loseResponse, { times: 1 });
  await say(page, "once");
  await sees(page, "The bridge does not answer");
  await draftOf(page).toBe("once");
  await button(page, "Send").click();

  await page.getByRole("log").getByText("once").waitFor();

  const held = [];
  await page.route(
    "**/bridge/push",
    (route) => void (route.request().postDataJSON().text === "then" ? held.push(route) : route.continue()),
  );
  await say(page, "then");
  await expect.poll(() => held.length).toBe(1);
  await sees(page, "Still sending");
  await held[0].continue();
  await gone(page.getByText("Still sending"));
  await desk.bridge.kill();
  await sees(page, "The bridge is away");
  await say(page, "later");
  await sees(page, "The bridge does not answer");
  await desk.bridge.restart();
  await gone(page.getByText("The bridge is away"));
  await button(page, "Send").click();
  await expect.poll(async () => texts(await desk.history())).toEqual(["once", "then", "later"]);
});

test("a hidden tab gets a title mark and a notification", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit(await desk.newContext({ permissions: ["notifications"] }));
  // Headless tabs are always visible, and have no desktop to show a notification on.
  await page.evaluate(() => {
    window.notes = [];
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body }) {
        notes.push(`${title}: ${body}`);
      }
    };
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await agent.answer("Done.");
  await expect.poll(() => page.title()).toBe("(1) aiti");
  agent.ask("user_confirm", { prompt: "Deploy?" });
  await expect.poll(() => page.title()).toBe("(2) aiti");
  expect(await page.evaluate("notes")).toEqual(["claude: Done.", "claude: Deploy?"]);

  await page.evaluate(() => delete document.hidden && document.dispatchEvent(new Event("visibilitychange")));
  await button(page, "Approve").click();
  await expect.poll(() => page.title()).toBe("aiti");
});

test("a hidden app's title carries the mark, and loses it again", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app("", { title: "(3) Mail" });
  const hide = (hidden) =>
    cockpit.locator("body").evaluate((_, value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await hide(true);
  await agent.answer("Done.");
  await expect.poll(() => page.title()).toBe("(1) (3) Mail");
  await page.evaluate("document.title = 'Drafts'");
  agent.ask("user_confirm", { prompt: "Deploy?" });
  await expect.poll(() => page.title()).toBe("(2) Drafts");
  await hide(false);
  await expect.poll(() => page.title()).toBe("Drafts");
});
