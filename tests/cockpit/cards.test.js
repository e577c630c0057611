import { expect, test } from "vitest";
import { until } from "../support/bridge.js";
import { button, gone, pickerIn, point, sees, useDesk } from "./desk.js";

const desk = useDesk({ args: ["--host-resolver-rules=MAP app.test 127.0.0.1"] });
const field = (scope, name) => scope.getByRole("textbox", { name });

test("each question's card gives its answer", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  const choices = ["Red", "Green", "Blue"];
  const cases = [
    ["user_confirm", {}, [["Comment", "go on"], "Approve"], { value: { approved: true, comment: "go on" } }],
    ["user_confirm", {}, ["Reject"], { value: { approved: false } }],
    ["user_confirm", {}, [["Comment", "why?"], "Comment only"], { value: { approved: null, custom: "why?" } }],
    ["user_confirm", {}, [["Comment", "busy"], "Skip"], { status: "rejected", reason: "busy" }],
    ["user_choose", { choices }, ["Green"], { value: { index: 1, label: "Green" } }],
    ["user_choose", { choices }, [["Comment", "Teal"], "Use my own answer"], { value: { index: -1, label: "Teal" } }],
    ["user_choose", { choices }, [["Comment", "none"], "Reject"], { status: "rejected", reason: "none" }],
    ["user_input", { defaultValue: "main" }, ["Submit"], { value: { text: "main" } }],
    ["user_input", {}, [["Your answer", "dev"], "Submit"], { value: { text: "dev" } }],
    ["user_presence", {}, ["I am here"], { value: { present: true } }],
  ];
  for (const [index, [tool, args, steps, expected]] of cases.entries()) {
    const asked = agent.ask(tool, { prompt: `Question ${index}?`, ...args });
    const card = page.getByRole("article", { name: "Question from claude" }).filter({ hasText: `Question ${index}?` });
    for (const step of steps)
      await (Array.isArray(step) ? field(card, step[0]).fill(step[1]) : button(card, step).click());
    expect(await asked).toMatchObject({ status: "answered", ...expected });
  }

  const several = agent.ask("user_choose", { prompt: "Which?", choices, multiple: true, rejectable: false });
  for (const name of ["Blue", "Green", "Red", "Green"]) await page.getByRole("checkbox", { name }).click();
  expect(await button(page, "Reject").count()).toBe(0);
  await button(page, "Submit").click();
  expect((await several).value).toEqual({ indexes: [0, 2], labels: ["Red", "Blue"] });
  await page.getByRole("log").getByText("Red, Blue").waitFor();

  await agent.call("user_notify", { title: "Build", body: "It is green." });
  await sees(page, "It is green.");
  await button(page, "Dismiss").click();
  await gone(page.getByRole("article", { name: "Notice from claude" }));
});

test("cards queue with their agent and project, and an answer closes one in every window", async () => {
  const [shop, blog] = [
    await desk.agent("claude", { cwd: "/me/shop" }),
    await desk.agent("codex", { cwd: "/me/blog" }),
  ];
  const [here, there] = [await desk.cockpit(), await desk.cockpit()];
  const first = shop.ask("user_confirm", { prompt: "Drop the table?" });
  await field(here, "Comment").fill("typed early");
  const second = blog.ask("user_confirm", { prompt: "Publish?" });
  await button(here, /^codex blog Publish\?/).click();
  await button(here, "Approve").click();
  expect((await second).value).toEqual({ approved: true });
  await gone(there.getByRole("article", { name: "Question from codex" }));

  await gone(here.getByRole("article", { name: "Question from codex" }));
  const { x, y } = await button(here, "Approve").boundingBox();
  await here.mouse.move(x + 5, y + 5);
  // The second half of a double click, arriving on the card that has moved up.
  await here.mouse.down({ clickCount: 2 });
  await here.mouse.up({ clickCount: 2 });
  await button(here, "Reject").click();
  expect((await first).value).toEqual({ approved: false, comment: "typed early" });
  await gone(button(there, "Approve"));
});

test("a card has a countdown only with a timeout, pauses it, and shows whether anyone waits", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit();
  const timed = agent.ask("user_confirm", { prompt: "Soon?", timeout: 600_000 });
  await page.getByText("waiting", { exact: true }).waitFor();
  await button(page, "Pause the countdown").click();
  await button(page, "Resume the countdown").waitFor();
  await page.reload();
  await button(page, "Resume the countdown").click();
  await button(page, "Pause the countdown").waitFor();
  expect(await page.getByRole("timer").textContent()).toMatch(/^(10:00|\d:\d\d)$/);
  await button(page, "Approve").click();
  await timed;

  expect((await agent.ask("user_input", { prompt: "Name?" }, { maxWaitSeconds: 0.01 })).status).toBe("pending");
  await sees(page, "Nobody is waiting");
  expect(await page.getByRole("timer").count()).toBe(0);
  await field(page, "Your answer").fill("Ada");
  await page.keyboard.press("Enter");
  expect((await agent.next())[0].text).toContain("Ada");
});

test("a pick card arms the picker, and again after Escape", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app(
    `<div><template shadowrootmode="open"><b id="total">$41.00</b></template></div>`,
  );
  const asked = agent.ask("user_pick_element", { prompt: "Which one?" });
  await pickerIn(page).waitFor();
  await page.keyboard.press("Escape");
  await gone(pickerIn(page));
  await button(cockpit, "Start the picker").click();
  await point(page, "#total");
  expect((await asked).value).toMatchObject({
    selector: expect.stringMatching(/>>> .*#total$/),
    payload: { text: "$41.00" },
  });
});

test("a gesture card lends its click to the page", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app();
  const asked = agent.ask("page_exec", { cmd: "Browser.download", args: { text: "a,b", name: "rows.csv" } });
  await sees(cockpit, "Download the agent's file?");
  await sees(cockpit, "rows.csv");
  const [download] = await Promise.all([page.waitForEvent("download"), button(cockpit, "Approve").click()]);
  expect(download.suggestedFilename()).toBe("rows.csv");
  expect(JSON.stringify(await asked)).toContain("rows.csv");
});

test("rejecting a gesture card takes its button off the page", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app(
    '<script>Object.defineProperty(navigator.userActivation, "isActive", { value: false })</script>',
  );
  const asked = agent.ask("page_exec", { cmd: "Browser.paste" });
  await button(cockpit, "Approve").click();
  await button(page, "Give the agent the clipboard").waitFor();
  await button(cockpit, "Reject").click();
  expect((await asked).status).toBe("rejected");
  await gone(button(page, "Give the agent the clipboard"));
});

test("a long question shows its start and its buttons, also after another one", async () => {
  const agent = await desk.agent();
  const page = await desk.cockpit(await desk.newContext({ viewport: { width: 360, height: 600 } }));
  for (const name of ["First", "Second"])
    await agent.call("user_confirm", { prompt: `${name}\n${"line\n".repeat(60)}`, async: true });
  const list = page.getByRole("region", { name: "Questions" });
  async function inView(locator) {
    const [outer, inner] = [await list.boundingBox(), await locator.boundingBox()];
    return inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
  }
  await expect.poll(() => list.getByRole("article").count()).toBe(2);
  expect(await inView(button(page, "Approve"))).toBe(true);
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await button(page, "Approve").click();
  await expect.poll(() => list.getByRole("article").count()).toBe(1);
  await expect.poll(() => inView(list.getByText("claude"))).toBe(true);
});

test("a grant holds once, or always until it is revoked", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app();
  const clear = async () => {
    await gone(button(cockpit, "Approve"));
    await page.evaluate(() => localStorage.setItem("cart", "3"));
    return { done: agent.ask("page_exec", { cmd: "Storage.localStorageClear" }) };
  };
  const cart = () => page.evaluate(() => localStorage.getItem("cart"));

  let { done } = await clear();
  await button(cockpit, "Approve").click();
  await done;
  expect(await cart()).toBe(null);

  ({ done } = await clear());
  await cockpit.getByRole("checkbox", { name: "Always for this origin" }).check();
  await button(cockpit, "Approve").click();
  await done;
  await (await clear()).done;
  expect(await cart()).toBe(null);

  await button(cockpit, "Settings").click();
  await button(cockpit, `Revoke: Clear storage, ${desk.site.url}`).click();
  await sees(cockpit, "No origin has a standing grant");
  ({ done } = await clear());
  await button(cockpit, "Reject").click();
  await done;
  expect(await cart()).toBe("3");
});

test("another origin is admitted by a card, and is read-only until a second one", async () => {
  const agent = await desk.agent();
  const cockpit = await desk.cockpit();
  const page = await cockpit.context().newPage();
  const origin = `http://app.test:${desk.site.port}`;
  await page.goto(origin + desk.site.add("<h1>Staging</h1>"));
  await sees(cockpit, `Let ${origin} connect?`);
  await button(cockpit, "Approve").click();
  await until(async () => (await desk.bridge.agent("sessions")).length);

  const asked = agent.ask("page_exec", { cmd: "Runtime.evaluate", args: { expression: "window.driven = true" } });
  await sees(cockpit, `Let agents control ${origin}?`);
  await sees(cockpit, "window.driven = true");
  expect(await page.evaluate("window.driven")).toBeUndefined();
  await button(cockpit, "Approve").click();
  expect((await asked).error).toBeUndefined();
  expect(await page.evaluate("window.driven")).toBe(true);

  await button(cockpit, "Settings").click();
  await button(cockpit, `Revoke: Connect, ${origin}`).click();
  await expect.poll(() => desk.bridge.agent("sessions")).toEqual([]);
});
