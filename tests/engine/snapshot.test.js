import { expect, test } from "vitest";
import { snapshotCases, withoutRefs } from "./snapshot-cases.js";
import { inChromium } from "./tabs.js";

const { open } = inChromium();

snapshotCases(open);

test("a frame of another origin is marked", async () => {
  const tab = await open(`<iframe title="Ad" sandbox srcdoc="x"></iframe>`);
  expect(withoutRefs(await tab.snapshot())).toBe(
    `- iframe "Ad" [ref]: (cross-origin: see and use it in a copy, page_open {"from":"${tab.pageId}"})`,
  );
});
