// A page's errors on their way to the agent, while the app is being fixed.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import react from "@vitejs/plugin-react";
import { expect, onTestFinished, test } from "vitest";
import { openCockpit, openTab } from "../support/browser.js";
import { startVite } from "../window/dev-servers.js";
import { button, useDesk } from "./desk.js";

const desk = useDesk();
const chipsOf = (cockpit) => expect.poll(() => cockpit.locator(".pending.error .tag").allTextContents());
const press = (page, name) => button(page, name).dispatchEvent("click");

test("errors with one text stay apart, come back after a reload, and go with the fix", async () => {
  const agent = await desk.agent("claude", { subEvents: ["page_error"] });
  const announced = () => expect.poll(async () => (await agent.inbox()).filter(({ kind }) => kind === "page_error"));
  const script = (name, code) =>
    `<script src="${desk.site.serve(`/${name}.js`, `${name}.onclick = () => { ${code} }`)}"></script>`;
  const { page, cockpit } = await desk.app(
    `<button id="cart">Cart</button><button id="tax">Tax</button>${script("cart", "null.total")}${script("tax", "null.total")}`,
  );
  for (const name of ["Cart", "Cart", "Tax"]) await press(page, name);
  await chipsOf(cockpit).toEqual(["[error1]", "[error2]"]);
  await announced().toHaveLength(2);
  expect((await agent.call("page_logs")).json.logs).toMatchObject([
    { count: 2, stack: expect.stringContaining("/cart.js") },
    { count: 1, stack: expect.stringContaining("/tax.js") },
  ]);

  await button(cockpit, /^\[error2\]/).click();
  await page.reload();
  await chipsOf(cockpit).toEqual(["[error2]"]);
  await press(page, "Tax");
  await announced().toHaveLength(3);
  await chipsOf(cockpit).toEqual(["[error2]", "[error3]"]);
  await button(cockpit, "Send").click();
  await expect.poll(async () => (await agent.inbox()).at(-1).text).toContain("/tax.js");
});

test("a hot update withdraws the errors, and leaves the stack of an unedited parent mapped", async () => {
  const agent = await desk.agent();
  const server = await startVite(desk.bridge, "react", { plugins: [react()] });
  onTestFinished(server.stop);
  const { page } = await openTab(await desk.context(), desk.bridge, server.url);
  await page.getByText("Free delivery").waitFor({ timeout: 90_000 });
  const cockpit = await openCockpit(page);
  await press(page, "Check out");
  await chipsOf(cockpit).toEqual(["[error1]"]);

  // As in an app of many modules, the browser's list of loads is full.
  await page.evaluate(() => performance.setResourceTimingBufferSize(0));
  const child = join(server.root, "src/Card.jsx");
  writeFileSync(child, readFileSync(child, "utf8").replace("<h2>", "<p>Edited</p>\n<h2>"));
  await page.getByText("Edited").first().waitFor();
  await chipsOf(cockpit).toEqual([]);

  await press(page, "Check out");
  await button(cockpit, /^\[error\d\]/).click();
  await button(cockpit, "Send").click();
  const line =
    readFileSync(join(server.root, "src/App.jsx"), "utf8")
      .split("\n")
      .findIndex((row) => row.includes("throw")) + 1;
  expect((await agent.next())[0].text).toContain(`(src/App.jsx:${line}:`);
});
