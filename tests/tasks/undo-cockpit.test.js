// The task's card: its files with their ticks, Undo and Redo.

import { afterAll, beforeAll, expect, test } from "vitest";
import { startBridge, until } from "../support/bridge.js";
import { launchBrowser, openTab, signIn } from "../support/browser.js";
import { newProject, waitFor } from "./project.js";

let project, bridge, browser, page;
beforeAll(async () => {
  project = newProject({ files: {}, repository: false });
  [bridge, browser] = await Promise.all([
    startBridge({ command: "demo", args: ["--dir", project.root] }),
    launchBrowser(),
  ]);
  const app = await until(() => bridge.child.output.stdout.match(/App +(\S+)\n/)?.[1]);
  project.write("a.txt", "a\n");
  project.write("b.txt", "b\n");
  await project.complete(
    "fix",
    "--title",
    "Fix",
    "--command",
    "echo fixed > a.txt; echo mine > notes.txt; git switch -qc fix",
  );
  await project.exec("crash", `echo half > b.txt; echo begun; ${waitFor("never")}`, "--title", "Crash");
  const controller = project.start("run");
  await project.logged("crash", "begun");
  controller.kill("SIGKILL");
  await controller.ended;
  project.write("later.txt", "mine\n");
  await project.json("list");
  project.write("b.txt", "rewritten\n");
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  // The shop would reload itself up to half a second after each Undo, in the middle of whatever the test does next.
  await context.route("**/version", (route) => route.fulfill({ status: 404 }));
  await (await signIn(context, bridge)).close();
  ({ page } = await openTab(context, bridge, app));
  await page.getByRole("button", { name: "Open aiti" }).click();
});
afterAll(async () => {
  await browser?.close();
  await bridge?.stop();
});

async function openCard(title) {
  const tasks = page.frameLocator('iframe[title="aiti"]').getByRole("region", { name: "Tasks" });
  const card = tasks.getByRole("listitem").filter({ hasText: title });
  await card.getByRole("button", { name: title }).click();
  return {
    tick: (name) => card.getByRole("checkbox", { name }),
    button: (name) => card.getByRole("button", { name, exact: true }),
    status: card.getByRole("status"),
    says: (text) => card.getByRole("status").getByText(text, { exact: true }).waitFor(),
  };
}

test("Undo takes the ticked files, an undone task is not green, and Redo brings it back", async () => {
  const { tick, button, status, says } = await openCard("Fix");
  const colour = () => status.evaluate((badge) => getComputedStyle(badge).color);
  const green = await colour();
  await tick("notes.txt").uncheck();
  await button("Undo").click();
  await says("partly undone");
  expect(["a.txt", "notes.txt"].map(project.read)).toEqual(["a\n", "mine\n"]);
  await button("Redo").waitFor();
  await page.reload();
  expect(await tick("notes.txt").isChecked()).toBe(false);
  await tick("notes.txt").check();
  await button("Undo").click();
  await says("undone");
  expect(await colour()).not.toBe(green);
  expect(project.has("notes.txt")).toBe(false);

  await button("Undo").waitFor({ state: "detached" });
  await button("Redo").click();
  await says("completed");
  expect(["a.txt", "notes.txt"].map(project.read)).toEqual(["fixed\n", "mine\n"]);
});

test("an interrupted task is undone, and a later edit is replaced only when that is ticked too", async () => {
  const { tick, button, says } = await openCard("Crash");
  await says("interrupted");
  await tick("later.txt").uncheck();
  expect(await button("Undo").isDisabled()).toBe(true);
  await tick("Replace the later edits").check();
  await button("Undo").click();
  await says("partly undone");
  expect(["b.txt", "later.txt"].map(project.read)).toEqual(["b\n", "mine\n"]);
});

test("a task's warnings are in the cockpit's language", async () => {
  const tasks = page.frameLocator('iframe[title="aiti"]').locator(".tasks");
  await openCard("Fix");
  await expect.poll(() => tasks.textContent()).toContain("HEAD moved while the task ran");
  await tasks.evaluate(() => localStorage.setItem("aiti.language", '"zh"'));
  await page.reload();
  await expect.poll(() => tasks.textContent()).toMatch(/任务运行期间 HEAD 从 .+ 移到了 fix /);
});
