import { expect, test } from "vitest";
import { inFirefox } from "../engine/tabs.js";
import { HARD_CASCADE } from "./hard-cascade.js";
import { inspect } from "./support.js";

const { open } = inFirefox();

test("in Firefox, the first rule of each hard case has the value that the browser computed", async () => {
  const tab = await open(HARD_CASCADE);
  for (const selector of [
    ".titled",
    ".imported",
    ".layered",
    ".inner",
    ".card u",
    ".box > .asks",
    "x-box",
    ".slotted",
  ]) {
    const report = await inspect(tab, { selector, path: "css.top" });
    expect.soft(report, selector).toMatch(/computed (top: \dpx)\n {2}(?!overridden|not in).*\{ \1 \}/);
  }
});
