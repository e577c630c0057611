// What the timeline's steps hold, and what they leave out.

import { expect, test } from "vitest";
import { failure } from "../engine/steps.js";
import { inChromium } from "../engine/tabs.js";
import { historyOf } from "../secrets/disk.js";
import { rowsOf, stepsOf } from "./support.js";

const { open, stage } = inChromium();

const button = (name) => ({ role: "button", name, exact: true });

/** Keeps the recorder from the tab, as a suspended bridge would. Returns the function that lets it through. */
async function holdRecorder({ page }) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/aiti-steps.js", (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

test("the app does not wait for the recorder, and a first click that posts a form is recorded", async () => {
  const answer = stage.site.add("<h1>Done</h1>");
  const row = (name) => `<li>${name}<form method="post" action="${answer}"><button>Delete</button></form></li>`;
  const tab = await open(`<input aria-label="Note"><ul>${row("Milk")}${row("Bread")}</ul>`);
  const release = await holdRecorder(tab);
  await tab.page.getByLabel("Note").pressSequentially("hi");
  await tab.page.getByText("Delete").last().click();
  await tab.page.getByText("Done").waitFor();
  release();
  await tab.page.reload();
  await expect
    .poll(async () => (await rowsOf(tab)).map(({ step, notReplayable }) => [step, !!notReplayable]))
    .toEqual([
      [{ do: "fill" }, true],
      [{ do: "click", ...button("Delete"), row: "Bread" }, false],
      [{ do: "navigate", value: "reload" }, false],
    ]);
});

test("input that comes before the recorder has the targets and values of its own time", async () => {
  const row = (name) => `<li>${name} <button onclick="this.parentNode.remove()">Drop</button></li>`;
  const tab = await open(`<input aria-label="New" onkeydown="if (event.key === 'Enter') value = ''">
    <input type="checkbox" aria-label="Urgent"><ul>${row("Milk")}${row("Bread")}</ul><p role="status" id="line"></p>
    <b onclick="this.remove()">Twin</b><b>Twin</b>
    <button onclick="confirm('Sure?'); textContent = 'Undo'; line.textContent = 'Saved'">Save</button>`);
  const release = await holdRecorder(tab);
  tab.page.on("dialog", (dialog) => dialog.dismiss());
  await tab.page.getByLabel("New").pressSequentially("Tea");
  await tab.page.keyboard.press("Enter");
  await tab.page.getByLabel("Urgent").click();
  for (const text of ["Drop", "Twin", "Save"]) await tab.page.getByText(text).first().click();
  release();
  const rows = await rowsOf(tab);
  expect(rows.map(({ step, notReplayable }) => (notReplayable ? "not replayable" : step))).toEqual([
    { do: "fill", role: "textbox", name: "New", exact: true, value: "Tea" },
    { do: "press", value: "Enter" },
    { do: "check", role: "checkbox", name: "Urgent", exact: true },
    { do: "click", ...button("Drop"), row: "Milk" },
    "not replayable",
    { do: "click", ...button("Save"), dialog: "dismiss" },
  ]);
  await expect.poll(async () => (await rowsOf(tab)).at(-1).shown).toContainEqual({ kind: "status", text: "Saved" });
});

test("a message that is part of an earlier one's text is a message too", async () => {
  const tab = await open('<button>Save</button><p role="status"></p>');
  await tab.page.getByText("Save").click();
  await expect.poll(() => stepsOf(tab)).toHaveLength(1);
  for (const text of ["Not saved yet", "saved"]) {
    await tab.page.getByRole("status").evaluate((status, text) => (status.textContent = text), text);
    await expect.poll(async () => (await rowsOf(tab))[0].shown?.at(-1).text).toBe(text);
  }
});

test("a message in the answer to a form belongs to its step, and the history keeps no step", async () => {
  const answer = stage.site.add('<p class="flash">Order saved</p>');
  const tab = await open(
    `<form method="post" action="${answer}"><input aria-label="City"><button>Send</button></form>`,
  );
  await tab.page.getByLabel("City").fill("Timbuktu");
  await expect.poll(() => stepsOf(tab)).toMatchObject([{ value: "Timbuktu" }]);
  await tab.page.getByText("Send").click();
  await tab.page.getByText("Order saved").waitFor();
  await expect.poll(async () => (await rowsOf(tab)).at(-1).shown).toEqual([{ kind: "status", text: "Order saved" }]);
  await tab.call("page_network", { id: "last-call" });
  const history = async () => JSON.stringify(await historyOf(stage.bridge));
  await expect.poll(history).toContain("last-call");
  expect(await history()).not.toContain("Timbuktu");
});

test("steps are recorded under a strict policy with Trusted Types, which nothing violates", async () => {
  const policy = "script-src 'nonce-n'; style-src 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}">
    <script nonce="n">violations = []; onsecuritypolicyviolation = (event) => violations.push(event.sample)</script>
    ${stage.site.launcherTag().replace("<script", '<script nonce="n"')}`;
  const tab = await open("<button>Go</button>", { head });
  await tab.page.getByText("Go").click();
  expect(await stepsOf(tab)).toEqual([{ do: "click", ...button("Go") }]);
  expect(await tab.read("violations")).toEqual([]);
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
