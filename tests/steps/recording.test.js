// What the timeline's steps hold, and what they leave out.

import { expect, test } from "vitest";
import { failure } from "../engine/steps.js";
import { inChromium } from "../engine/tabs.js";
import { rowsOf, stepsOf } from "./support.js";

const { open, stage } = inChromium();

const button = (name) => ({ role: "button", name, exact: true });

test("the first click is recorded though it posts a form, and a reload is a step", async () => {
  const answer = stage.site.add("<h1>Done</h1>");
  const row = (name) => `<li>${name}<form method="post" action="${answer}"><button>Delete</button></form></li>`;
  const tab = await open(`<ul>${row("Milk")}${row("Bread")}</ul>`);
  expect(await tab.read("performance.getEntriesByType('resource').map(({ name }) => name).join()")).not.toContain(
    "aiti-steps",
  );
  // The pointer's first move asks for the recorder, and that answer never comes.
  await tab.page.route("**/aiti-steps.js", (route) => route.request().resourceType() === "xhr" && route.continue());
  await tab.page.getByText("Delete").last().click();
  await tab.page.getByText("Done").waitFor();
  await tab.page.reload();
  await expect
    .poll(() => stepsOf(tab))
    .toEqual([
      { do: "click", ...button("Delete"), row: "Bread" },
      { do: "navigate", value: "reload" },
    ]);
});

test("secrets are masked, also a revealed password, a code and a card's fields", async () => {
  const tab =
    await open(`<input aria-label="Password" id="p" type="password"><button onclick="p.type = 'text'">Show</button>
    <input aria-label="From the SMS" autocomplete="one-time-code"><input aria-label="Until" autocomplete="cc-exp">
    <input aria-label="Note">`);
  await tab.page.getByText("Show").click();
  const entered = { Password: "tr0ub4dor", "From the SMS": "917", Until: "12/31", Note: "it is tr0ub4dor" };
  for (const [label, text] of Object.entries(entered)) await tab.page.getByLabel(label).pressSequentially(text);
  await tab.act({ do: "fill", selector: "#p", value: "xq" });
  const rows = (await rowsOf(tab)).slice(1);
  expect(rows.map(({ by, step, secret, notReplayable }) => [by, step.value, secret, !!notReplayable])).toEqual([
    ["human", "••••••", "PASSWORD", false],
    ["human", "••••••", "FROM_THE_SMS", false],
    ["human", "••••••", "UNTIL", false],
    ["human", "it is ***", undefined, true],
    ["agent", "••••••", undefined, true],
  ]);
});

test("an element that only its position tells apart gets no target, and a file only its name", async () => {
  const tab = await open(
    `<ul><li>Milk <button>Drop</button><li>Milk <button>Drop</button></ul><input type="file" id="photo">`,
  );
  await tab.page.getByText("Drop").last().click();
  await tab.page.locator("#photo").setInputFiles({ name: "cat.png", mimeType: "image/png", buffer: Buffer.from("") });
  const [click, upload] = await rowsOf(tab);
  expect(click.step).toEqual({ do: "click" });
  expect(click).toMatchObject({
    element: 'button "Drop" in "Milk"',
    notReplayable: expect.stringContaining("position"),
  });
  expect(upload.step).toMatchObject({ do: "upload", selector: "#photo", value: ["cat.png"] });
});

test("`row` never takes another row's control", async () => {
  const tab = await open("<ul><li>Order 1<li>Order 12 <button>Cancel</button></ul>");
  expect(await failure(tab, { do: "click", text: "Cancel", row: "Order 1", timeout: 0 })).toContain('row "Order 1"');
  expect(await tab.act({ do: "click", text: "Cancel", row: "Order 12" })).toContain("1 step done");
});

test("a step keeps what appeared after it, and agents' steps are marked", async () => {
  const tab =
    await open(`<p role="status" id="line"></p><form><input required aria-label="City"><button>Send</button></form>
    <button onclick="fetch('/missing').then(() => (line.textContent = 'Saved'))">Save</button><div contenteditable></div>`);
  await tab.page.getByText("Send").click();
  await tab.page.getByText("Save").click();
  await expect.poll(async () => (await rowsOf(tab))[1].shown).toEqual([{ kind: "status", text: "Saved" }]);
  await tab.act({ do: "type", selector: "[contenteditable]", value: "hi" }, { do: "click", text: "Send" });
  const rows = await rowsOf(tab);
  expect(rows[0].shown).toEqual([{ kind: "invalid", text: expect.stringMatching(/^City: /) }]);
  expect(rows.map(({ by, step }) => `${by} ${step.do}`)).toEqual([
    "human click",
    "human click",
    "agent type",
    "agent click",
  ]);
});

test("aiti's own button and a pick are no steps", async () => {
  const tab = await open("<button>One</button><button>Two</button>");
  await tab.page.getByText("One").click();
  const picking = tab.read(`__dbgLauncherInstalled.host.load("picker").then((part) =>
    part.pick(__dbgLauncherInstalled.host, new AbortController().signal)).then(() => true)`);
  await tab.page.locator("aiti-ui[data-picking]").waitFor({ state: "attached" });
  const { x, y } = await tab.page.getByText("Two", { exact: true }).boundingBox();
  await tab.page.mouse.click(x + 5, y + 5);
  await picking;
  await tab.page.locator("aiti-ui button:not(.shield)").first().click();
  expect(await stepsOf(tab)).toEqual([{ do: "click", ...button("One") }]);
});
