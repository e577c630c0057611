// Over an app on another site than the bridge, the window's frame and its pop-out have separate storage.

import { expect, test } from "vitest";
import { aiti } from "../support/bridge.js";
import { openCockpit } from "../support/browser.js";
import { button, composer, draftOf, pick, useDesk } from "./desk.js";

// The last flag replaces Playwright's, which turns storage partitioning off.
const desk = useDesk({ args: ["--host-resolver-rules=MAP app.test 127.0.0.1", "--disable-features=Translate"] });

test("the window and its pop-out share the draft, its picks and the recipient", async () => {
  const origin = `http://app.test:${desk.site.port}`;
  await desk.bridge.owner("sites/admit", { origin });
  await Promise.all([desk.agent("claude"), desk.agent("codex")]);
  const context = await desk.context();
  const page = await context.newPage();
  await page.goto(origin + desk.site.add(`<b id="total">$41.00</b>`));
  const cockpit = await openCockpit(page);
  // The frame sees no token, although the browser is signed in.
  const command = await cockpit.getByText(/aiti open \S{4}-\S{4}/).innerText();
  await aiti(["open", command.match(/open (\S+)/)[1]], { env: desk.bridge.env });
  await cockpit.getByRole("radio", { name: /^codex/ }).click();
  await pick(page, "#total");
  await composer(cockpit).fill("[element1] is");

  const [popOut] = await Promise.all([context.waitForEvent("page"), button(page, "Pop out").click()]);
  await draftOf(popOut).toBe("[element1] is");
  await composer(popOut).fill("[element1] is wrong");
  await page.reload();
  await openCockpit(page);
  await draftOf(cockpit).toBe("[element1] is wrong");
  await button(popOut, "Send").click();
  await draftOf(cockpit).toBe("");
  await expect
    .poll(desk.history)
    .toMatchObject([{ agentKey: "codex/main", text: expect.stringContaining("selector: #total") }]);
});
