// What only aiti's browser can do is refused in the human's tab, with the way out.

import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";

const stage = useStage();

test("a resize, a setting, a mock and a picture of an element name page_open, and nothing runs", async () => {
  const tab = await stage.open(`<button onclick="this.remove()">Go</button>`);
  const wayOut = `page_open {"from":"${tab.pageId}"}`;
  await expect(tab.act({ do: "click", text: "Go" }, { do: "resize", value: "390x844" })).rejects.toThrow(wayOut);
  expect(await tab.snapshot()).toContain('button "Go"');
  for (const [cmd, args] of [
    ["Emulation.set", { network: "offline" }],
    ["Network.mock", { url: "/a", fail: true }],
    ["Page.captureScreenshot", { fullPage: true }],
    ["Page.captureScreenshot", { selector: "button" }],
  ])
    await expect(tab.exec(cmd, args)).rejects.toThrow(wayOut);
});
