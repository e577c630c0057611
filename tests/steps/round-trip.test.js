// Real input is recorded, and its replay on a fresh page gives the same state.

import { expect, test } from "vitest";
import { inChromium } from "../engine/tabs.js";
import { serveTodoMvc } from "../support/todomvc.js";
import { drag, roundTrip, rowsOf } from "./support.js";

const { open, mount, visit, stage } = inChromium();

const named = (page, role, name) => page.getByRole(role, { name, exact: true });

test.each(["react", "backbone"])("TodoMVC in %s: add, tick, edit, delete on hover, filter, go back", async (name) => {
  const shown = `[...document.querySelectorAll("#todo-list li")].map((row) => row.className.trim() + ":" + row.querySelector("label").textContent).concat(location.hash.slice(2))`;
  const url = serveTodoMvc(stage.site, name);
  const state = ["completed:Buy milk", ":Pay tax", ""];
  const steps = await roundTrip(
    () => visit(url),
    shown,
    state,
    async (page) => {
      await page.getByPlaceholder("What needs").click();
      for (const title of ["Buy milk", "Walk dog", "Pay rent"]) await page.keyboard.type(`${title}\n`);
      const row = (text) => page.locator("li", { hasText: text });
      await row("Buy milk").getByRole("checkbox").click();
      await row("Walk dog").hover();
      await row("Walk dog").locator(".destroy").click();
      await page.getByText("Pay rent").dblclick();
      await page.keyboard.press("Control+a");
      await page.keyboard.type("Pay tax\n");
      await named(page, "link", "Active").click();
      await page.goBack();
    },
  );
  expect(steps.slice(0, 2)).toEqual([
    { do: "fill", role: "textbox", name: "What needs to be done?", exact: true, value: "Buy milk" },
    { do: "press", value: "Enter" },
  ]);
  expect(steps).toContainEqual({ do: "check", role: "checkbox", row: "Buy milk" });
  expect(steps).toContainEqual(expect.objectContaining({ do: "click", role: "button", row: "Walk dog" }));
});

test("a React form", async () => {
  const state = { name: "Ada L", code: "AB1", day: "2031-05-06", size: "l", agreed: true, touched: true, sent: true };
  const steps = await roundTrip(
    () => mount("react.jsx", "Form"),
    "state",
    state,
    async (page) => {
      await page.getByLabel("Size").selectOption("l");
      await page.getByLabel("Name").pressSequentially("Adx");
      await page.keyboard.press("Backspace");
      await page.keyboard.type("a L");
      await page.keyboard.press("Tab");
      await page.keyboard.type("ab1");
      await page.getByLabel("Day").fill("2031-05-06");
      await page.getByLabel("Agree").check();
      await page.getByText("Send").click();
    },
  );
  expect(steps.map((step) => step.do)).toEqual(["select", "fill", "press", "fill", "fill", "check", "click"]);
});

test("Radix's menu, select, dialog, toggles, tabs and slider", async () => {
  const state = {
    action: "Archive",
    fruit: "cherry",
    nickname: "ada",
    open: false,
    news: true,
    tab: "two",
    volume: [50],
  };
  const steps = await roundTrip(
    () => mount("react.jsx", "Radix"),
    "state",
    state,
    async (page) => {
      await named(page, "button", "Actions").click();
      await named(page, "menuitem", "Archive").click();
      await named(page, "combobox", "Fruit").click();
      await named(page, "option", "Cherry").click();
      await named(page, "button", "Edit profile").click();
      await page.getByLabel("Nickname").fill("ada");
      await page.keyboard.press("Escape");
      await named(page, "checkbox", "News").click();
      await named(page, "tab", "One").click();
      await page.keyboard.press("ArrowRight");
      await page.locator(":focus", { hasText: "Two" }).waitFor();
      await (await drag(page, page.getByRole("slider"), page.getByRole("slider"), { x: 95 }))();
    },
  );
  expect(JSON.stringify(steps)).not.toMatch(/radix-|"ref"|"nth"/);
});

test.each(["CodeMirror", "Lexical", "ProseMirror"])("typing in %s is one step", async (editor) => {
  const steps = await roundTrip(
    () => mount("editors.js", editor),
    "read()",
    "one\ntwo",
    async (page) => {
      await page.locator("[contenteditable=true]").click();
      await page.keyboard.type("one\ntwoo");
      await page.keyboard.press("Backspace");
    },
  );
  expect(steps).toMatchObject([{ do: "fill", value: "one\ntwo" }]);
});

test("a masked input, and Shoelace's shadow roots", async () => {
  await roundTrip(
    () => mount("widgets.js", "Mask"),
    "state",
    { phone: "5551234567" },
    (page) => page.getByLabel("Phone").pressSequentially("5551234567"),
  );
  const order = { city: "Oslo", gift: "on", speed: "fast" };
  await roundTrip(
    () => mount("widgets.js", "Shoelace"),
    "state",
    order,
    async (page) => {
      await page.getByLabel("City").fill("Oslo");
      await page.getByText("Gift wrap").click();
      await page.locator("sl-select").getByRole("combobox").click();
      await page.getByText("Fast").click();
      await page.getByText("Order").click();
    },
  );
});

test.each(["SortableNative", "SortablePointer"])("a drag in %s", async (app) => {
  const steps = await roundTrip(
    () => mount("widgets.js", app),
    "state.order",
    ["B", "C", "A"],
    async (page) => {
      const release = await drag(page, page.getByText("Item A"), page.getByText("Item C"), { y: 8 });
      // Sortable puts its copy of the dragged item at the list's end too.
      await page.locator("[data-id=C] + [data-id=A]:not(.sortable-fallback)").waitFor();
      await release();
    },
  );
  expect(steps).toMatchObject([{ do: "drag", text: "Item A", to: { text: "Item C" } }]);
});

test("a press that the recorder gets late is not aimed at a class that it caused", async () => {
  const tab = await open(`<p onpointerdown="this.after(this.cloneNode(true)); className = 'ghost'">Item</p>`);
  const held = new Promise((resolve) => tab.page.route("**/aiti-steps.js", resolve));
  await tab.page.getByText("Item").click();
  await (await held).continue();
  expect(await rowsOf(tab)).toMatchObject([{ notReplayable: "the app had reacted before the recorder loaded" }]);
});

test("a drag in dnd-kit", async () => {
  const steps = await roundTrip(
    () => mount("react.jsx", "Board"),
    "state",
    { column: "Done" },
    async (page) => {
      const release = await drag(page, named(page, "button", "Card"), page.getByText("Done", { exact: true }));
      await page.getByText("over droppable area Done").waitFor({ state: "attached" });
      await release();
    },
  );
  expect(steps).toMatchObject([{ do: "drag", name: "Card", to: { text: "Done" } }]);
});

test("buttons, modifiers, a canvas, a frame, cards, a hover menu and dialogs", async () => {
  const card = (name) => `<div class="card"><b>${name}</b><button onclick="seen.push('${name}')">Add</button></div>`;
  const body = `<script>seen = []</script><style>nav ul { display: none } nav:hover ul { display: block }</style>
    <button data-testid="multi" onclick="seen.push(event.shiftKey)" oncontextmenu="seen.push('menu'); return false">Go</button>
    <canvas width="200" height="60" onclick="seen.push(Math.round(event.offsetX / 10))"></canvas>
    <iframe srcdoc="<button onclick='parent.seen.push(1)'>Inner</button>"></iframe>${card("Tea 1")}${card("Tea 12")}
    <button onclick="seen.push(confirm('Sure?'), prompt('Name?'))">Ask</button>
    <nav><span>More</span><ul><li><button onclick="seen.push('help')">Help</button></ul></nav>`;
  const state = [true, "menu", 15, 1, "Tea 1", "Tea 1", "help", false, null];
  const steps = await roundTrip(
    () => open(body),
    "seen",
    state,
    async (page) => {
      await page.getByTestId("multi").click({ modifiers: ["Shift"] });
      await page.getByTestId("multi").click({ button: "right" });
      await page.locator("canvas").click({ position: { x: 150, y: 20 } });
      await page.frameLocator("iframe").getByText("Inner").click();
      await page.getByText("Add").first().click();
      await page.getByText("Add").first().click();
      await page.getByText("More").hover();
      await page.getByText("Help").click();
      await page.getByText("Ask").click();
    },
  );
  expect(steps[0]).toEqual({ do: "click", selector: '[data-testid="multi"]', modifiers: "Shift" });
  expect(steps[4]).toEqual({ do: "click", role: "button", name: "Add", exact: true, row: "Tea 1" });
});
