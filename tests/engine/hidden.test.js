// The human is in their editor: the tab is hidden, has no focus, gets no frames, and its timers are throttled.

import { expect, test } from "vitest";
import { appHabits } from "./app-habits.js";
import { formCases, widgetCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { inHiddenChromium } from "./tabs.js";
import { widgetKinds } from "./widget-kinds.js";

const { open, mount } = inHiddenChromium();

plainCases(open);
widgetKinds(open);
appHabits(open);
formCases(mount);
widgetCases(mount);

test("work that waits for a frame is reported as stalled, and runs once the tab is shown", async () => {
  const tab = await open(`<button onclick="requestAnimationFrame(() => { this.textContent = 'Drawn' })">Draw</button>`);
  expect(await tab.snapshot()).toContain("(tab hidden)");
  const report = await tab.act({ do: "click", text: "Draw" });
  expect(report).toContain("Stalled because the tab is hidden: the app waits for an animation frame");
  expect(report).not.toContain("no effect seen");
  expect(await tab.read("document.hidden")).toBe(true);
  await tab.page.bringToFront();
  await tab.act({ do: "wait", text: "Drawn" });
});

test("a chain of short timers, which the browser would spread over many seconds, ends within the call", async () => {
  const tab = await open(`<button>Start</button><script>
    runs = 0;
    document.querySelector("button").onclick = async ({ target }) => {
      for (let delay = 1; delay <= 8; delay++) await new Promise((resolve) => setTimeout(() => resolve(runs++), delay));
      target.textContent = "Finished";
    };
  </script>`);
  expect(await tab.act({ do: "click", text: "Start" })).toContain('button "Finished"');
  expect(await tab.read("runs")).toBe(8);
});

test("a step that needs a frame gets it, also from a library that keeps its own requestAnimationFrame", async () => {
  const tab = await open(`<button onclick="frame(() => { out.textContent++ })">Count</button><p id="out">0</p>
    <button onclick="cancelAnimationFrame(frame(() => { out.textContent = 'cancelled' }))">Cancel</button>
    <script>const frame = requestAnimationFrame</script>`);
  expect(await tab.act({ do: "click", text: "Count" })).toMatch(
    /Stalled because the tab is hidden.*A wait step runs it/,
  );
  expect(await tab.act({ do: "wait" })).toMatch(/aiti ran the app's frames.*\n~ text: 1/);
  await tab.act({ do: "click", text: "Cancel" }, { do: "click", text: "Count" }, { do: "wait", text: "2" });
  await tab.page.bringToFront();
  await tab.read("new Promise(requestAnimationFrame)");
  expect(await tab.read("out.textContent")).toBe("2");
});

test("the end of an animation is announced once", async () => {
  const tab = await open(`<style>@keyframes out { to { opacity: 0 } }</style>
    <p onclick="this.style.animation = 'out 900ms'" onanimationend="this.append('!')">Toast</p>`);
  expect(await tab.act({ do: "click", text: "Toast" })).toContain("Toast!");
  await tab.page.bringToFront();
  await tab.read("new Promise(requestAnimationFrame)");
  expect(await tab.read("document.querySelector('p').textContent")).toBe("Toast!");
});

test("a frozen tab fails with that cause, and the step does not run when it wakes", async () => {
  const tab = await open(`<button onclick="clicks++">Count</button><script>clicks = 0</script>`);
  const step = { do: "click", text: "Count" };
  await tab.act(step);
  const session = await tab.page.createCDPSession();
  await session.send("Page.setWebLifecycleState", { state: "frozen" });
  const { isError, text } = await tab.call("page_act", { steps: [step] });
  expect([isError, text]).toEqual([true, expect.stringMatching(/frozen|froze/)]);
  await session.send("Page.setWebLifecycleState", { state: "active" });
  await expect.poll(async () => (await tab.call("page_snapshot", {})).isError).toBe(false);
  expect(await tab.read("clicks")).toBe(1);
});
