import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, say, sees } from "../cockpit/desk.js";
import { launchBrowser, openCockpit, openTab, startSite } from "../support/browser.js";
import { newProject, scripted, startAgentBridge } from "./support.js";

let bridge;
let browser;
let site;
let project;
let page;
let cockpit;

beforeAll(async () => {
  [bridge, browser] = await Promise.all([startAgentBridge(), launchBrowser()]);
  site = await startSite(bridge);
  project = await newProject(bridge, { origin: site.url, files: { "app.js": "const total = price;\n" } });
  const localStorage = [{ name: "aiti.token", value: JSON.stringify(bridge.humanToken) }];
  const storageState = { cookies: [], origins: [{ origin: bridge.url, localStorage }] };
  const context = await browser.newContext({ viewport: { width: 1100, height: 760 }, storageState });
  context.setDefaultTimeout(45_000);
  ({ page } = await openTab(context, bridge, site.url + site.add("<h1>Shop</h1>")));
  cockpit = await openCockpit(page);
});
afterAll(async () => {
  await browser?.close();
  site?.stop();
  await bridge?.kill();
});

test("a card shows the whole command, with unseen characters spelled out, and waits for Approve", async () => {
  const tail = `${"--flag ".repeat(150)}&& <b>rm</b> last`;
  const ask = { title: "Run the tests", kind: "execute", rawInput: { command: `npm test\u202e ${tail}` } };
  await say(cockpit, scripted("Run the tests", { ask }));
  const card = cockpit.getByRole("article", { name: /^Question from/ });
  expect(await card.locator("pre").first().textContent()).toBe(`npm testU+202E ${tail}`);
  await button(card, "Approve").scrollIntoViewIfNeeded();
  await button(card, "Approve").click();
  await expect.poll(() => project.received("permission")).toMatchObject([{ outcome: { optionId: "allow_once" } }]);
});

test("a turn shows its diff, and Undo and Redo change the file", async () => {
  const source = () => expect.poll(() => readFileSync(join(project.root, "app.js"), "utf8"));
  await say(cockpit, scripted("Fix the total", { run: "echo 'const total = price * count;' > app.js" }));
  await sees(cockpit.getByRole("region", { name: "Changes", exact: true }), "+const total = price * count;");
  await button(cockpit, "Undo").click();
  await source().toBe("const total = price;\n");
  await button(cockpit, "Redo").click();
  await source().toBe("const total = price * count;\n");
  await button(cockpit, "Undo").waitFor();
});

test("Undo rests while a later turn runs, and works at its end", async () => {
  await say(
    cockpit,
    scripted("Run the tests", { ask: { title: "Test", kind: "execute", rawInput: { command: "make" } } }),
  );
  await button(cockpit, "Reject").waitFor();
  expect(await button(cockpit, "Undo").isDisabled()).toBe(true);
  await button(cockpit, "Reject").click();
  await button(cockpit, "Undo").click();
  await expect.poll(() => readFileSync(join(project.root, "app.js"), "utf8")).toBe("const total = price;\n");
});
