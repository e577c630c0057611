import { expect, test } from "vitest";
import { pagePeer } from "../support/peers.js";
import { button, composer, gone, say, sees, useDesk } from "./desk.js";

const desk = useDesk();
const texts = async (agent) => (await agent.inbox()).map(({ text }) => text.split("\n")[0]);
const radio = (scope, name, checked) => scope.getByRole("radio", { name, checked });
const inShop = () => desk.bridge.owner("sites/project", { origin: desk.site.url, root: "/me/shop" });

test("a message waits for its own project's agent, names the folder, and can be cancelled or redirected", async () => {
  await inShop();
  const [shop, blog] = [
    await desk.agent("claude", { cwd: "/me/shop" }),
    await desk.agent("codex", { cwd: "/me/blog" }),
  ];
  const { cockpit } = await desk.app();
  await radio(cockpit, /^claude/, true).waitFor();
  await composer(cockpit).fill("one");
  await shop.leave();
  await sees(cockpit, "Waits for an agent in shop");
  await button(cockpit, "Send").click();
  await sees(cockpit, "It waits for an agent in /me/shop.");
  await say(cockpit, "two");
  await say(cockpit, "three");
  await expect.poll(() => cockpit.getByRole("article").count()).toBe(3);
  expect(await texts(blog)).toEqual([]);

  await button(cockpit, "Cancel message").click();
  await sees(cockpit, "cancelled");
  await button(cockpit, "Not read yet…").last().click();
  await button(cockpit, "Send to codex").click();
  await cockpit
    .getByRole("article")
    .filter({ hasText: /two.*codex/ })
    .waitFor();
  expect([await texts(blog), await texts(shop)]).toEqual([["two"], ["one"]]);
});

test("on a page of no project the cockpit asks once, and sends nothing before the answer", async () => {
  const [one, two] = [await desk.agent("one", { cwd: "/me/one" }), await desk.agent("two", { cwd: "/me/two" })];
  const { page, cockpit } = await desk.app();
  await say(cockpit, "first");
  await sees(cockpit, "Who gets your messages from here?");
  expect([await texts(one), await texts(two)]).toEqual([[], []]);
  await button(cockpit, "Send to two").click();
  await expect.poll(() => texts(two)).toEqual(["first"]);
  await page.reload();
  await say(cockpit, "second");
  await expect.poll(() => texts(two)).toEqual(["first", "second"]);
  expect(await texts(one)).toEqual([]);
});

test("a click on the highlighted agent keeps it, also in the pop-out and when it has left", async () => {
  await inShop();
  const claude = await desk.agent("claude", { cwd: "/me/shop" });
  const { page, pageId, cockpit } = await desk.app();
  await radio(cockpit, /^claude/, true).click();
  await claude.leave();
  const codex = await desk.agent("codex", { cwd: "/me/shop" });
  const popOut = await page.context().newPage();
  await popOut.goto(`${desk.bridge.url}/aiti/cockpit.html#page=${pageId}`);
  await say(popOut, "for claude");
  await expect.poll(async () => (await desk.history()).map(({ agentKey }) => agentKey)).toEqual(["claude/main"]);

  await radio(popOut, "Automatic").click();
  await radio(cockpit, /^codex/, true).waitFor();
  await say(cockpit, "for the project");
  await expect.poll(() => texts(codex)).toEqual(["for the project"]);
});

test("in a cockpit alone in a tab, a draft stays in its project when its page closes", async () => {
  const pageOf = async (name, port) => {
    const origin = `http://localhost:${port}`;
    await desk.bridge.owner("sites/project", { origin, root: `/me/${name}` });
    return [await pagePeer(desk.bridge, { origin, title: name }), await desk.agent(name, { cwd: `/me/${name}` })];
  };
  const [shopTab, shop] = await pageOf("shop", 3000);
  const cockpit = await desk.cockpit();
  await radio(cockpit, /^shop/, true).waitFor();
  await composer(cockpit).fill("the basket");
  const [, blog] = await pageOf("blog", 4000);
  await shopTab.close();
  await cockpit.reload();
  await expect.poll(() => cockpit.locator("option:checked").textContent()).toMatch(/^Closed tab · shop/);
  await button(cockpit, "Send").click();
  await cockpit.getByRole("article").filter({ hasText: "the basket" }).waitFor();
  expect([await texts(shop), await texts(blog)]).toEqual([["the basket"], []]);
});

test("the conversation holds its own project's messages, and the answers to them", async () => {
  await inShop();
  const origin = "http://localhost:5173";
  await desk.bridge.owner("sites/project", { origin, root: "/me/blog" });
  const { pageId } = await pagePeer(desk.bridge, { origin });
  const blog = await desk.agent("codex", { cwd: "/me/blog" });
  async function talkInBlog(text) {
    await desk.bridge.human("push", { text, payload: { pageId } });
    await blog.inbox();
    await blog.call("bridge_status");
    await blog.answer(`Done with ${text}`);
  }
  await talkInBlog("old post");
  const { page, cockpit } = await desk.app();
  await talkInBlog("new post");
  await radio(cockpit, /^codex/).click();
  await say(cockpit, "the basket");
  await blog.next();
  await blog.answer("Fixed it.");
  const shown = () => cockpit.getByRole("log").innerText();
  await sees(cockpit, "Fixed it.");
  expect(await shown()).not.toMatch(/post|tool call/);
  await page.reload();
  await sees(cockpit, "Fixed it.");
  expect(await shown()).not.toMatch(/post|tool call/);

  await button(cockpit, "Show all projects").click();
  await sees(cockpit, "Done with old post");
  await button(cockpit, "Show only shop").click();
  await gone(cockpit.getByText("Done with old post"));
});
