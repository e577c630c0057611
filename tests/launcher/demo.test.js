import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startAgentBridge } from "../conversations/support.js";
import { tempDir } from "../support/bridge.js";
import { useStage } from "../support/browser.js";

const folder = tempDir("demo");
const stage = useStage({ bridge: { command: "demo", args: ["--dir", folder] } });

test("the demo's three bugs show through the tools, and a one-line edit fixes each", async () => {
  const tab = await stage.visit(stage.bridge.child.output.stdout.match(/App\s+(\S+)/)[1]);
  const { page } = tab;
  const applyCoupon = () =>
    tab.act({ do: "fill", role: "textbox", name: "Coupon", value: "beans10" }, { do: "click", text: "Apply" });
  const checkDelivery = () => tab.act({ do: "click", role: "button", name: "Check delivery" });
  const version = () => page.waitForResponse(/version$/);

  expect(await tab.exec("DOM.getInnerText", { selector: "#total" })).toBe("$45.00");
  await applyCoupon();
  await checkDelivery();
  expect((await tab.call("page_logs")).text).toContain("toUppercase is not a function");
  await expect.poll(async () => (await tab.call("page_network")).json.requests).toMatchObject([{ status: 404 }]);

  async function fix(file, wrong, right) {
    // The page must know the version from before the edit.
    await version();
    const path = join(folder, file);
    await Promise.all([
      page.waitForEvent("load"),
      writeFile(path, (await readFile(path, "utf8")).replace(wrong, right)),
    ]);
  }
  await fix("basket.js", "sum + item.price", "sum + item.price * item.quantity");
  await page.getByText("$87.00").waitFor();
  await fix("basket.js", "toUppercase", "toUpperCase");
  await fix("app.js", "delivary", "delivery");
  await applyCoupon();
  await checkDelivery();
  await page.getByText("Arrives in 2 days.").waitFor();
  expect(await page.textContent("#total")).toBe("$78.30");
});

test("with no agent installed, the demo says what to install", async () => {
  const demo = await startAgentBridge({ command: "demo" });
  onTestFinished(demo.stop);
  await expect
    .poll(() => demo.child.output.stdout)
    .toMatch(/none is installed[\s\S]+Codex +npm install -g @openai\/codex/);
});
