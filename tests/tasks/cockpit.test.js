// "Run as task" in the demo: a real browser, the real agents and a scripted model.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { startBridge, until } from "../support/bridge.js";
import { launchBrowser, openTab, signIn, startSite } from "../support/browser.js";
import { startModel } from "../support/model.js";
import { newProject, QUEUE } from "./project.js";

const [WRONG, RIGHT] = ["$45.00", "$87.00"];
const [BUG, FIX] = ["sum + item.price,", "sum + item.price * item.quantity,"];

let model, project, bridge, browser, context, app, page;
beforeAll(async () => {
  model = await startModel();
  const { HOME, ...settings } = agentEnv(model);
  // Only the login shell knows where the agents are, and their key.
  const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(join(HOME, ".profile"), `${profile.join("")}env >> ~/seen\n`);
  project = newProject({ files: {}, repository: false });
  const env = { HOME, SHELL: "/bin/sh", PATH: "/usr/bin:/bin", STARTER_SECRET: "of the bridge's starter" };
  [bridge, browser] = await Promise.all([
    startBridge({ command: "demo", args: ["--dir", project.root], env }),
    launchBrowser(),
  ]);
  app = await until(() => bridge.child.output.stdout.match(/App +(\S+)\n/)?.[1]);
  context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(60_000);
  await (await signIn(context, bridge)).close();
});
afterEach(() => Promise.all(context.pages().map((tab) => tab.close())));
afterAll(async () => {
  await browser?.close();
  await bridge?.stop();
  model?.stop();
});

const cockpit = () => page.frameLocator('iframe[title="aiti"]');
const button = (name) => cockpit().getByRole("button", { name, exact: true });
const draft = () => cockpit().getByRole("textbox", { name: "Message" });
const newest = () => cockpit().getByRole("region", { name: "Tasks" }).getByRole("listitem").first();
const shows = (total) => page.locator("#total", { hasText: total }).waitFor();

async function openDemo() {
  ({ page } = await openTab(context, bridge, app));
  await page.getByRole("button", { name: "Open aiti" }).click();
  await draft().waitFor();
}

/** The model makes these moves in turn. Returns the requests that it gets. */
function script(...moves) {
  model.requests = [];
  model.script = ({ results }) => moves[results.length]();
  return model.requests;
}

test("codex fixes the picked bug and checks the page, and Undo brings the bug back", async () => {
  await openDemo();
  await shows(WRONG);
  const source = project.read("basket.js");
  let goOn;
  const watched = new Promise((resolve) => {
    goOn = resolve;
  });
  const requests = script(
    () => ({ tool: "exec_command", args: { cmd: "env" } }),
    () => watched.then(() => ({ tool: "exec_command", args: { cmd: `sed -i 's/${BUG}/${FIX}/' basket.js` } })),
    // A real model takes longer than the page takes to reload.
    () => shows(RIGHT).then(() => ({ tool: "page_act", args: { steps: [{ do: "wait", text: RIGHT }] } })),
    () => ({ tool: "page_snapshot", args: {} }),
    () => ({ text: "The subtotal ignored **quantities**. The page now shows the right total." }),
  );

  await button("Pick element").click();
  await page.getByText("Pick an element").waitFor();
  const { x, y, width, height } = await page.locator("#total").boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await expect.poll(() => draft().inputValue()).toContain("[element1]");
  await draft().fill("[element1] is wrong");
  await button("Run as task").click();
  const runtimes = cockpit().getByRole("combobox", { name: "Runtime" });
  await runtimes.waitFor();
  expect(await runtimes.getByRole("option").allTextContents()).toEqual(
    expect.arrayContaining(["codex", "pi", "opencode"]),
  );
  await button("Start task").click();

  await newest().getByRole("log").getByText("env").waitFor();
  goOn();
  await newest().getByRole("status").getByText("completed").waitFor();
  await shows(RIGHT);
  await newest().getByRole("region", { name: "Changes" }).getByText(FIX).waitFor();
  expect(await draft().inputValue()).toBe("");
  const { prompt, results } = requests.at(-1);
  expect(prompt).toContain("#total");
  expect(prompt).toContain(WRONG);
  expect(results[0]).not.toContain("AITI_BRIDGE_TOKEN");
  expect(readFileSync(join(bridge.env.HOME, "seen"), "utf8")).not.toContain("STARTER_SECRET");
  expect(results[3]).toContain(RIGHT);

  await button("Undo").click();
  await shows(WRONG);
  await newest().getByText("Undone").waitFor();
  expect(project.read("basket.js")).toBe(source);
});

test("only the task just queued runs, with a token that ends with it, and it can be cancelled", async () => {
  await project.exec("brought", "touch ran");
  await openDemo();
  const requests = script(() => new Promise(() => {}));
  await draft().fill("Take your time");
  await button("Run as task").click();
  await cockpit().getByRole("combobox", { name: "Runtime" }).selectOption("pi");
  await button("Start task").click();
  await until(() => requests.length);
  const { id, run_id } = project.tasks().at(-1);
  const { server } = JSON.parse(readFileSync(`/tmp/aiti-task-${run_id}/pi-settings.json`, "utf8"));
  const token = server.headers.Authorization.replace("Bearer ", "");
  expect(token).not.toBe(bridge.agentToken);
  expect((await bridge.fetch("sessions", token)).status).toBe(200);

  await button("Cancel task").click();
  await newest().getByRole("status").getByText("cancelled").waitFor();
  expect(project.statuses()).toMatchObject({ brought: "pending", [id]: "cancelled" });
  await expect.poll(async () => (await bridge.fetch("sessions", token)).status).toBe(401);
});

test.each(["pi", "opencode"])("%s gets the tools of the page that asked, among several", async (runtime) => {
  const asking = await openTab(context, bridge, app);
  await asking.page.evaluate(() => document.querySelector("h1").append(" in the asking tab"));
  await openDemo();
  const requests = script(
    () => ({ tool: "page_snapshot", args: {} }),
    () => ({ text: "Seen." }),
  );
  const { id } = await bridge.human("tasks/start", { pageId: asking.pageId, text: "Look", runtime });
  await until(() => project.has(`${QUEUE}/results/${id}.json`));
  expect(project.result(id)).toMatchObject({ error: null, output: "Seen." });
  expect(requests.at(-1).results[0]).toContain("in the asking tab");
});

test("only the human starts a task, for a known project and an installed runtime", async () => {
  const { pageId } = await openTab(context, bridge, app);
  const order = { pageId, text: "Fix it" };
  const before = await project.json("list");
  for (const action of ["start", "cancel", "undo", "redo"]) {
    expect((await bridge.fetch(`tasks/${action}`, bridge.agentToken, order)).status).toBe(403);
    expect((await bridge.fetch(`tasks/${action}`, undefined, order)).status).toBe(401);
  }
  await expect(bridge.human("tasks/start", { ...order, runtime: "exec" })).rejects.toThrow("not an installed runtime");
  await expect(bridge.human("tasks/start", { ...order, text: " " })).rejects.toThrow("Say what");
  await expect(bridge.human("tasks/start", { ...order, text: "x".repeat(2 << 20) })).rejects.toMatchObject({
    status: 413,
  });
  const site = await startSite(bridge);
  const stranger = await openTab(context, bridge, site.url + site.add("<h1>Another app</h1>"));
  site.stop();
  await expect(bridge.human("tasks/start", { ...order, pageId: stranger.pageId })).rejects.toThrow(
    "project is not known",
  );
  expect(await project.json("list")).toEqual(before);
});
