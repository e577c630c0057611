// The agent that Send starts, as the human sees it.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scripted, standIn } from "../conversations/support.js";
import { aiti, tempDir } from "../support/bridge.js";
import { audit } from "./audit.js";
import { button, composer, draftOf, gone, say, sees } from "./desk.js";
import { useProjects } from "./held-agent.js";

const world = useProjects();
const gate = () => join(tempDir("gate"), "open");
const open = (file) => writeFileSync(file, "");
const call = (toolCallId, fields) => ({ update: { sessionUpdate: "tool_call", toolCallId, ...fields } });

test("Send says what to install, offers what is there, and shows why a start failed", async () => {
  const { page, cockpit, frame } = await world.open({ chosen: false });
  await sees(cockpit, "No coding agent is installed");
  await say(cockpit, "hello");
  await sees(cockpit, "It waits for an agent");
  await sees(cockpit, "npm install -g @openai/codex");

  const [signIn, npmRan] = [gate(), gate()];
  const agent = standIn({ signIn });
  world.install("copilot", `exec ${agent.command}`);
  world.install("codex", "exit 1");
  world.install("npm", `echo "$@" > ${npmRan}; echo "npm error no space left" >&2; exit 1`);
  await button(cockpit, "Look again").click();
  await sees(cockpit, /^npm install .*codex-acp@\d+\.\d+\.\d+'?$/);
  await audit(page, frame());

  await page
    .locator('iframe[title="aiti"]')
    .evaluate((frame) => frame.style.setProperty("opacity", "0.2", "important"));
  await sees(cockpit, "cannot confirm that this button is in plain sight");
  for (const name of ["Start Copilot", "Install and start Codex"])
    expect(await button(cockpit, name).isDisabled()).toBe(true);
  await page.locator('iframe[title="aiti"]').evaluate((frame) => frame.style.removeProperty("opacity"));
  expect([existsSync(npmRan), agent.received("start")]).toEqual([false, []]);

  await button(cockpit, "Install and start Codex").click();
  await sees(cockpit, "npm error no space left");
  await button(cockpit, "Choose another agent").click();
  await button(cockpit, "Start Copilot").click();
  await sees(cockpit, "copilot login");
  await audit(page, frame());
  open(signIn);
  await button(cockpit, "Try again").click();
  await sees(cockpit, "Heard: hello");
  await say(cockpit, "again");
  await sees(cockpit, "Heard: again");
  expect(agent.received("session/prompt")).toHaveLength(2);
});

test("a message that an idle agent has not read goes to the agent that is started, in its own project alone", async () => {
  const other = await world.open();
  const { project, cockpit } = await world.open({ chosen: false });
  world.install("copilot", `exec ${project.command}`);
  await world.bridge.agent("agent/register", { agentId: "idle", sessionId: "main", name: "idle", cwd: project.root });
  await say(cockpit, "hello");
  await sees(cockpit, "idle is not listening");
  await button(cockpit, "Start Copilot").click();
  await sees(cockpit, "Heard: hello");
  await cockpit.locator("textarea:focus").waitFor();
  await say(cockpit, "again");
  await sees(cockpit, "Heard: again");
  expect(project.prompts()).toEqual(["hello", "again"]);
  await sees(other.cockpit, "Point at it");
  expect(await other.cockpit.getByText("Copilot").count()).toBe(0);
});

test("a browser that cannot vouch for a frame gets one way on, and no dead buttons", async () => {
  const { project, page, cockpit } = await world.open({ chosen: false });
  world.install("copilot", `exec ${project.command}`);
  await page.addInitScript("delete IntersectionObserverEntry.prototype.isVisible");
  await page.reload();
  await say(cockpit, "hello");
  const opened = page.context().waitForEvent("page");
  await button(cockpit, "Continue in a separate window").click();
  expect(await button(cockpit, /Start|start/).count()).toBe(0);
  await button(await opened, "Start Copilot").click();
  await sees(await opened, "Heard: hello");
});

test("a turn shows live, the same after a reload and in a second window, and queues what comes meanwhile", async () => {
  const { project, page, cockpit, popOut } = await world.open({ files: { "a.js": "one\n" } });
  const proceed = gate();
  const entries = [
    { content: "Find it", status: "completed", priority: "high" },
    { content: "Mend it", status: "in_progress", priority: "high" },
  ];
  const output = [{ type: "content", content: { type: "text", text: "2 tests failed" } }];
  const steps = [
    { think: "Perhaps the sum." },
    { update: { sessionUpdate: "plan", entries } },
    call("test", { title: "Run the tests", kind: "execute", status: "failed", content: output }),
    call("act", {
      title: "aiti_page_page_act",
      status: "completed",
      rawInput: { steps: [{ do: "fill", name: "PIN", value: "1" }] },
    }),
    { write: { path: "a.js", text: "two\n" } },
    call("build", { title: "Build", status: "in_progress" }),
    { say: "It is **the" },
    { say: " sum** <img src=x>" },
    { waitFor: proceed },
    { say: ", mended." },
    { update: { sessionUpdate: "usage_update", used: 12_000, size: 200_000 } },
  ];
  await say(cockpit, scripted("fix", ...steps));
  const turnIn = (scope) => scope.locator("article.turn").first();
  await turnIn(cockpit).locator("strong", { hasText: "the sum" }).waitFor();
  await page.reload();
  const window = await popOut();
  for (const turn of [turnIn(cockpit), turnIn(window)]) {
    await sees(turn, "It is the sum <img src=x>");
    await sees(turn, "Plan: 1 of 2 done");
    await sees(turn, "+two");
    await sees(turn, /^page_act fill PIN$/);
    expect(await turn.getByRole("img", { name: "running" }).count()).toBe(2);
    expect(await turn.getByText("Perhaps the sum.").count()).toBe(0);
  }
  await turnIn(window).getByText("Thoughts").click();
  await sees(turnIn(window), "Perhaps the sum.");
  await turnIn(window).getByText("Run the tests").click();
  await sees(turnIn(window), "2 tests failed");

  await say(cockpit, "withdrawn");
  await button(window, "Withdraw").click();
  await sees(cockpit, "cancelled");
  await say(cockpit, "queued");
  await sees(window, /^Queued for/);
  await audit(window);
  const [pick, send] = await Promise.all(["Pick element", "Send"].map((name) => button(window, name).boundingBox()));
  expect(send.y).toBe(pick.y);
  expect((await window.getByRole("combobox", { name: "Page" }).boundingBox()).width).toBeGreaterThan(200);
  open(proceed);
  for (const scope of [cockpit, window]) {
    await sees(scope, "Heard: queued");
    await gone(button(scope, "Stop"));
    await sees(scope, "12K of 200K tokens");
    await button(scope, "Undo").waitFor();
    expect(await turnIn(scope).getByRole("img", { name: "unfinished" }).count()).toBe(2);
    expect(await scope.getByText("It is the sum <img src=x>, mended.").count()).toBe(1);
    expect(await scope.getByText("Heard: queued").count()).toBe(1);
  }
  expect(project.prompts()).toEqual(["fix", "queued"]);
});

test("a flood arrives whole; a silent turn says so, and Stop ends it", async () => {
  const { cockpit, popOut } = await world.open();
  await say(cockpit, scripted("go", { flood: 5000 }, { waitFor: gate() }));
  const words = () => cockpit.locator(".turn .markdown").allTextContents();
  await sees(cockpit, / 4999/);
  expect((await words()).join(" ").match(/\d+/g).map(Number)).toEqual([...Array(5000).keys()]);

  const window = await popOut();
  await sees(window, /is working/);
  await window.clock.setFixedTime(Date.now() + 60_000);
  await sees(window, /has been silent for/);
  await button(window, "Stop").click();
  await sees(cockpit, "Stopped.");
  await gone(button(cockpit, "Stop"));
});

test("modes, models and commands can be chosen, and earlier conversations reopened", async () => {
  const { project, page, cockpit, frame } = await world.open({ traits: { settings: true, reopens: "resume" } });
  await button(cockpit, "Load modes and commands").click();
  await cockpit.getByLabel("Mode", { exact: true }).selectOption("plan");
  await cockpit.getByLabel("Model").selectOption("large");
  await expect
    .poll(() => project.received("session/set_config_option"))
    .toMatchObject([{ params: { value: "large" } }]);
  expect(project.received("session/set_mode")).toMatchObject([{ params: { modeId: "plan" } }]);

  await composer(cockpit).fill("/rev");
  await cockpit.getByRole("option", { name: /review/ }).waitFor();
  await audit(page, frame());
  await composer(cockpit).press("Enter");
  await draftOf(cockpit).toBe("/review ");
  await composer(cockpit).press("Enter");
  await sees(cockpit, "Heard: /review");

  await gone(button(cockpit, "Stop"));
  await button(cockpit, "New conversation").click();
  await sees(cockpit, "Point at it");
  await say(cockpit, "second");
  await sees(cockpit, "Heard: second");
  await gone(button(cockpit, "Stop"));
  await button(cockpit, "Earlier conversations").click();
  await button(cockpit, /^second/).waitFor();
  await cockpit.getByRole("searchbox").fill("review");
  await gone(button(cockpit, /^second/));
  await button(cockpit, /^\/review/).click();
  await sees(cockpit, "Heard: /review");
  await gone(cockpit.getByText("Heard: second"));

  await button(cockpit, "Search").click();
  await cockpit.getByRole("searchbox").fill("Heard: second");
  await button(cockpit, "Open its conversation").click();
  await sees(cockpit.getByRole("log"), "Heard: second");
});

test("a turn that a killed bridge cut off runs again only when asked, and a crash shows its output", async () => {
  const { project, cockpit } = await world.open({ traits: { noTools: true } });
  const proceed = gate();
  await say(cockpit, scripted("slow", { say: "Begun." }, { waitFor: proceed }, { crash: "out of memory" }));
  await sees(cockpit.locator(".turn"), "Begun.");
  await world.bridge.restart();
  await project.connect();
  await sees(cockpit, /^Cut off/);
  await gone(button(cockpit, "Stop"));
  expect(project.prompts()).toEqual(["slow"]);

  await button(cockpit, "Send again").click();
  await sees(cockpit, /starts afresh/);
  open(proceed);
  await sees(cockpit.getByRole("group", { name: "The agent's output" }), "out of memory");
  await say(cockpit, "look");
  await sees(cockpit, /^aiti's tools did not connect/);
  expect(project.prompts()).toEqual(["slow", "slow", "look"]);
});

describe("on a bridge with no other project", () => {
  const world = useProjects();

  test("over a page of no known project, the sole chosen agent's failure and its turn both show", async () => {
    const { cockpit } = await world.open({ chosen: false, origin: "http://elsewhere.localhost" });
    const signIn = gate();
    const use = ["agent", "use", "--command", standIn({ signIn }).command];
    await aiti(use, { cwd: tempDir("project"), env: world.bridge.env });
    await sees(cockpit, "starts on Send");
    expect(await cockpit.getByRole("radio").count()).toBe(1);
    await say(cockpit, "hello");
    await sees(cockpit, "needs you to sign in");
    open(signIn);
    await button(cockpit, "Try again").click();
    await sees(cockpit.locator(".turn"), "Heard: hello");
  });
});
