// The context in the cockpit, and on the paths that begin there.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { button, composer, pick, say, useDesk } from "../cockpit/desk.js";
import { startProxy } from "../reach/support.js";
import { tempDir } from "../support/bridge.js";
import { openCockpit, openTab } from "../support/browser.js";
import { bareProject, installClaude } from "../tasks/stand-ins.js";
import { contextIn } from "./tokens.js";

const standIn = bareProject();
const given = installClaude(standIn);
const HOME = tempDir("home");
writeFileSync(join(HOME, ".profile"), `export PATH='${standIn.bin}' OUTSIDE='${standIn.env.OUTSIDE}'\n`);
const desk = useDesk(undefined, { env: { HOME, SHELL: "/bin/sh", PATH: "/usr/bin:/bin" } });

const FORM = `<p id="out" role="status"></p>
  <button onclick="fetch('/save', { method: 'POST' }).then(() => (out.textContent = 'Saved'))">Save</button>`;

async function failToSave(page, shown = "Saved") {
  desk.site.route("/save", (_, response) => response.writeHead(507).end("the disk is full"));
  await button(page, "Save").click();
  await page.getByText(shown).waitFor();
}

test("the human can read the context, remove it and take it back, and a host and Copy get the same", async () => {
  const agent = await desk.agent();
  const offered = async () => (await desk.bridge.agent(`picked?agentKey=${agent.agentKey}`)).candidates[0]?.context;
  await desk.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const { page, cockpit } = await desk.app(FORM);
  await failToSave(page);
  await pick(page, "#out");
  await expect.poll(offered).toContain("the disk is full");
  await button(cockpit, "Remove context").click();
  await expect.poll(offered).toBeUndefined();
  await button(cockpit, "Include context").click();

  await button(cockpit, /^Context 1 warning · 1 failure · 2 steps/).click();
  const shown = await cockpit.getByRole("region", { name: "What the agent is told of the page" }).textContent();
  expect(shown).toMatch(/viewport 1100x760.*Contradiction.*the disk is full/s);
  await button(cockpit, "Send").click();
  await button(cockpit, "Copy").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain(shown);

  await composer(cockpit).fill("Something else");
  await button(cockpit, "Remove context").click();
  await button(cockpit, "Send").click();
  await say(cockpit, "And again");
  const contexts = async () => (await desk.history()).flatMap(({ typed, text }) => (typed ? [contextIn(text)] : []));
  await expect.poll(contexts).toEqual([shown, undefined, shown]);
});

test("a long context opens at the latest step", async () => {
  const fields = Array.from({ length: 7 }, (_, at) => `<input aria-label="Line ${at} of the address to deliver to">`);
  const { page, cockpit } = await desk.app(FORM.replace("Saved", "Sorry") + fields.join(""));
  for (const field of await page.getByRole("textbox").all()) await field.fill("A street with a long name");
  await failToSave(page, "Sorry");
  await composer(cockpit).fill("It is not saved");
  await button(cockpit, /^Context .*1 failure/).click();
  const region = cockpit.getByRole("region", { name: "What the agent is told of the page" });
  const [first, failure] = [region.getByText("Context, recorded"), region.getByText("the disk is full")];
  await failure.waitFor();
  const [view, above, within] = [await region.boundingBox(), await first.boundingBox(), await failure.boundingBox()];
  expect(above.y).toBeLessThan(view.y);
  expect(within.y + within.height).toBeLessThanOrEqual(view.y + view.height);
});

test("a task gets the context", async () => {
  const proxy = await startProxy(desk.bridge, desk.site.url, { cwd: tempDir("project") });
  const { page } = await openTab(await desk.context(), desk.bridge, proxy.url + desk.site.add(FORM, { head: "" }));
  await failToSave(page);
  const cockpit = await openCockpit(page);
  await composer(cockpit).fill("It is not saved");
  await button(cockpit, "Run as task").click();
  await button(cockpit, "Start task").click();
  await cockpit.getByRole("region", { name: "Tasks" }).getByText("completed").waitFor();
  expect(given("prompt")).toMatch(/It is not saved\nContext.*POST \/save → 507.*the disk is full/s);
  await proxy.stop();
});
