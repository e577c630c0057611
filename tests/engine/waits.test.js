// Calls that wait, and what they take over from the call before.

import { expect, test } from "vitest";
import { click } from "./steps.js";
import { inChromium } from "./tabs.js";
import { isWatched, LONG, NATIVE, waitCases } from "./wait-cases.js";

const { open, visit, stage } = inChromium();

waitCases(open, visit, stage);

/** Records the timers of 30 s that the launcher sets, so that a test can run them early. */
const EXPIRIES = `<script>
  expiries = [];
  setTimeout = new Proxy(setTimeout, { apply(set, _, [run, ms]) { if (ms === 30000) expiries.push(run); return set(run, ms) } });
</script>`;

test.each([
  ["it has expired", (tab) => tab.read("expiries.forEach((expire) => expire())")],
  ["the human has used the page", (tab) => tab.page.click("h1")],
])("a wait does not take up an earlier call's work once %s", async (_, lapse) => {
  const tab = await open(
    `<h1>Shop</h1><button onclick="setTimeout(() => {}, 600000)">Save</button><p id="out"></p>${NATIVE}`,
    { head: EXPIRIES + stage.site.launcherTag() },
  );
  expect(await tab.act(click("Save"))).toContain("still pending");
  await lapse(tab);
  await tab.read("out.append('Old news')");
  tab.page.on("dialog", (dialog) => dialog.dismiss());
  const waiting = tab.act({ do: "wait", text: "Answered", ...LONG });
  await isWatched(tab).toBe(true);
  expect(await tab.read("confirm('Delete all?')")).toBe(false);
  await tab.read("document.body.append('Answered')");
  expect(await waiting).not.toMatch(/^\+.*Old news/m);
});
