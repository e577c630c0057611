import { expect, test } from "vitest";
import { failure } from "./steps.js";
import { inChromium } from "./tabs.js";
import { truthCases } from "./truth-cases.js";

const { open, stage } = inChromium();
const click = (text, more) => ({ do: "click", text, ...more });

truthCases(open, stage);

test("a dialog that the human raises while an agent only waits is left to the human", async () => {
  const tab = await open(`<button onclick="this.textContent = confirm('Delete?') ? 'Deleted' : 'Kept'">Ask</button>
    <script>native = setTimeout</script>`);
  tab.page.on("dialog", (dialog) => dialog.dismiss());
  const waiting = tab.act({ do: "wait", text: "Ask", gone: true, timeout: 60_000 });
  await expect.poll(() => tab.read("setTimeout !== native")).toBe(true);
  await tab.page.click("button");
  expect(await waiting).toContain("Kept");
});

test("what needs a trusted gesture or a cross-origin frame points to a copy of the tab", async () => {
  const tab =
    await open(`<button onclick="setTimeout(() => document.body.requestFullscreen().catch(() => {}))">Full</button>
    <input type="file" aria-label="Photo"><iframe title="Pay" sandbox srcdoc="<button>Pay now</button>"></iframe>
    <script>Element.prototype.requestFullscreen = () => Promise.reject(new DOMException("", "NotAllowedError"))</script>`);
  const wayOut = `copy of this tab, which page_open \\{"from":"${tab.pageId}"\\} opens, or ask the human`;
  expect(await tab.act(click("Full"))).toMatch(new RegExp(`requestFullscreen.. needs a trusted gesture.*${wayOut}`));
  expect(await tab.act(click("Photo"))).toMatch(/file chooser needs a trusted gesture: use an upload step/);
  expect(await failure(tab, click("Pay now", { timeout: 0 }))).toMatch(new RegExp(`cross-origin frame.*${wayOut}`));
  expect(await failure(tab, { do: "click", selector: "iframe" })).toMatch(new RegExp(`cross-origin frame.*${wayOut}`));
});
