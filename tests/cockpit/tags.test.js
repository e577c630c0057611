import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { bundle } from "../support/browser.js";
import { button, composer, draftOf, gone, pick, pickerIn, sees, useDesk } from "./desk.js";

const project = tempDir("project");
const opened = join(project, "opened.txt");
// An editor that notes its arguments. Its name decides how it is told the line.
writeFileSync(join(project, "code"), `#!/bin/sh\nprintf '%s\\n' "$@" >> '${opened}'\n`, { mode: 0o755 });
const desk = useDesk({}, { env: { AITI_OPEN_CMD: join(project, "code") } });
const SHOP = `<h1>Basket</h1><p><b id="total">$41.00</b></p><p><button id="pay">Pay</button></p>`;

test("tags keep their numbers, survive a reload, and are expanded for that message alone", async () => {
  const agent = await desk.agent();
  await desk.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const { page, cockpit } = await desk.app(SHOP);
  await pick(page, "h1");
  await draftOf(cockpit).toBe("[element1] ");
  await pick(page, "#total");
  await draftOf(cockpit).toBe("[element1] [element2] ");
  await button(cockpit, "Remove [element1]").click();
  await pick(page, "#pay");
  await draftOf(cockpit).toBe("[element2] [element3] ");
  await composer(cockpit).fill("[元素2] is wrong, unlike [element9]");

  await page.reload();
  await draftOf(cockpit).toBe("[元素2] is wrong, unlike [element9]");
  await button(cockpit, "Remove [element3]").click();
  await button(cockpit, "Send").click();
  await button(cockpit, "Copy").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("selector: #total");

  const [{ text }] = await agent.next();
  expect(text).toContain("$41.00");
  expect(text).toContain("unlike [element9]");
  expect(text).not.toContain("#pay");
  expect(await cockpit.getByRole("list", { name: "Pending tags" }).count()).toBe(0);
  await pick(page, "#pay");
  await draftOf(cockpit).toBe("[element1] ");
});

test("a page error comes with its original source line, and an answer can be quoted", async () => {
  const agent = await desk.agent();
  const contents = `// the basket\n\n\npay.onclick = () => {\n  throw new Error("no price");\n};`;
  const script = await bundle({ contents, sourcefile: "src/basket.js" }, { minify: true, sourcemap: "inline" });
  const { page, cockpit } = await desk.app(`${SHOP}<script src="${desk.site.serve("/app.js", script)}"></script>`);
  await agent.answer("Try a default price.");
  await page.click("#pay");
  await button(cockpit, /^\[error1\].*no price/).click();
  await button(cockpit, "Quote this answer").click();
  await draftOf(cockpit).toBe("[error1] [answer1] ");
  await button(cockpit, "Send").click();

  const [{ text }] = await agent.next();
  expect(text).toContain("src/basket.js:5");
  expect(text).toContain("Try a default price.");
  await page.reload();
  await cockpit.getByRole("log").waitFor();
  expect(await cockpit.getByRole("list", { name: "Pending tags" }).count()).toBe(0);
});

test("a host can expand the pending tags itself, without clearing another agent's", async () => {
  const [one, two] = [await desk.agent("one"), await desk.agent("two")];
  const offered = async ({ agentKey }) =>
    (await desk.bridge.agent(`picked?agentKey=${agentKey}`)).candidates.map(({ tag }) => tag);
  const consume = ({ agentKey }) =>
    desk.bridge.agent("ai/event", { event: "aiti_consumed", agentKey, payload: { tags: ["[元素1]"] } });
  const { page, cockpit } = await desk.app(SHOP);
  await cockpit.getByRole("radio", { name: /^one/ }).check();
  await pick(page, "#total");
  await expect.poll(() => offered(one)).toEqual(["[element1]"]);
  expect(await offered(two)).toEqual([]);

  await cockpit.getByRole("radio", { name: "All agents" }).check();
  await expect.poll(() => offered(two)).toEqual(["[element1]"]);
  await consume(one);
  await one.answer("Taken.");
  await sees(cockpit, "Taken.");
  expect(await button(cockpit, "Remove [element1]").count()).toBe(1);
  expect([await offered(one), await offered(two)]).toEqual([[], ["[element1]"]]);
  await consume(two);
  await gone(button(cockpit, "Remove [element1]"));
  await draftOf(cockpit).toBe("");
});

test("a pop-out takes over the draft, and picks in its own page", async () => {
  const agent = await desk.agent();
  const { page, pageId, cockpit } = await desk.app(SHOP);
  await desk.app("<h1>Another tab</h1>");
  await composer(cockpit).fill("Look at");
  const popOut = await page.context().newPage();
  await popOut.goto(`${desk.bridge.url}/aiti/cockpit.html#page=${pageId}`);
  await draftOf(popOut).toBe("Look at");

  await button(popOut, "Pick element").click();
  await pickerIn(page).waitFor();
  await popOut.keyboard.press("Escape");
  await gone(pickerIn(page));
  await pick(page, "#total");
  await draftOf(popOut).toBe("Look at [element1] ");
  await button(popOut, "Send").click();
  await draftOf(cockpit).toBe("");
  expect((await agent.next())[0].text).toContain(`[发自: ${pageId}`);
});

test("Open in editor opens a file of the project at its line, and no other", async () => {
  const root = join(project, "shop");
  const inside = "src/$(id) basket.js";
  mkdirSync(join(root, "src"), { recursive: true });
  writeFileSync(join(root, inside), "");
  writeFileSync(opened, "");
  symlinkSync(opened, join(root, "link.js"));
  await desk.bridge.owner("sites/project", { origin: desk.site.url, root });
  const { page, cockpit } = await desk.app(SHOP);
  async function openAs(file) {
    const pageSays = (route) =>
      route.fulfill({ json: { value: { tag: "b", text: "", selector: file, file, line: 7 } } });
    await page.route("**/page/assist", pageSays, { times: 1 });
    await button(cockpit, "Pick element").click();
    await cockpit.getByTitle(`Open in editor: ${file}`).click();
  }
  for (const file of ["../opened.txt", opened, "link.js"]) {
    await openAs(file);
    await sees(cockpit, "not inside the page's project");
    await button(cockpit, "Dismiss").click();
  }
  await openAs(inside);
  await expect.poll(() => readFileSync(opened, "utf8")).toBe(`--goto\n${join(root, inside)}:7\n`);
});
