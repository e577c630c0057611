// Calls that wait: how they share the page with other calls.

import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { click, failure, field } from "./steps.js";

export const NATIVE = "<script>native = setTimeout</script>";
export const isWatched = (tab) => expect.poll(() => tab.read("setTimeout !== native"));
export const LONG = { timeout: 20_000 };

export function waitCases(open, visit, stage) {
  test.each([
    ["only waits", [{ do: "wait", text: "Shown", ...LONG }]],
    ["waits between its steps", [click("Other"), { do: "wait", text: "Shown", ...LONG }, click("Other")]],
    ["waits for its target", [click("Shown", LONG)]],
  ])("a call that %s lets another agent's click through", async (_, steps) => {
    // A tab of aiti's browser is open only to the agents of its opener's project.
    const cwd = tempDir("shop");
    const tab = await open(
      `<button onclick="late.hidden = confirm('Hide?')">Show</button><button>Other</button>
    <button id="late" hidden>Shown</button>${NATIVE}`,
      {},
      { agentId: "opener", cwd },
    );
    const waiting = tab.act(...steps);
    await isWatched(tab).toBe(true);
    const other = await tab.call(
      "page_act",
      { steps: [click("Show", { dialog: "dismiss" })] },
      { agentId: "other", cwd },
    );
    expect(other.text).toMatch(/"Hide\?" was dismissed.*\+ button "Shown"/s);
    expect(await waiting).toContain("Another call acted on the page");
    expect(await tab.read("setTimeout === native")).toBe(true);
  });

  test("a waiting call gets neither the credit for another's click nor its dialog", async () => {
    const tab = await open(`<button onclick="window.pressed = true">Dead</button>
    <button id="save" onclick="confirm('Sure?') && this.after('Saved')">Save</button>`);
    const waiting = tab.act(click("Dead"), { do: "wait", text: "Saved", ...LONG });
    await expect.poll(() => tab.read("window.pressed")).toBe(true);
    expect((await tab.exec("Input.click", { selector: "#save" })).dialogs).toEqual(['confirm "Sure?" was accepted.']);
    expect(await waiting).toContain('step 1: no effect seen from the click on button "Dead"');
  });

  test("a call that only waits is not said to have acted", async () => {
    const tab = await open(`<p id="out"></p>${NATIVE}`);
    const waiting = tab.act({ do: "wait", text: "Shown", ...LONG });
    await isWatched(tab).toBe(true);
    await tab.act({ do: "wait" });
    await tab.read("out.append('Shown')");
    expect(await waiting).not.toContain("Another call");
  });

  test("keys do not go to a field that another call has focused during the wait", async () => {
    const tab =
      await open(`<input aria-label="Mine"><input id="theirs" aria-label="Theirs" oninput="out.append('Filled')">
    <p id="out"></p>${NATIVE}`);
    const steps = [
      { do: "click", ...field("Mine") },
      { do: "wait", text: "Filled", ...LONG },
      { do: "type", value: "b" },
    ];
    const waiting = failure(tab, ...steps);
    await isWatched(tab).toBe(true);
    await tab.act({ do: "fill", ...field("Theirs"), value: "a" });
    expect(await waiting).toContain("Another call has moved the focus");
    expect(await tab.read("theirs.value")).toBe("a");
  });

  test("a wait for a time ends on a page that reloads more often than that", async () => {
    const path = stage.site.add("<script>onload = () => setInterval(() => location.reload(), 700)</script>");
    const tab = await visit(stage.site.url + path);
    expect(await tab.act({ do: "wait", value: 1500 })).toContain("1 step done");
    // Chromium ignores a request to close a tab that is in the middle of a reload.
    stage.site.serve(path, `${stage.site.launcherTag()}At rest`, "text/html");
    await tab.act({ do: "wait", text: "At rest", ...LONG });
  });
}
