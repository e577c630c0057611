// Steps on real libraries, judged by each library's own state.

import { expect, test } from "vitest";
import { serveTodoMvc } from "../support/todomvc.js";
import { button, failure, field, refOf } from "./steps.js";

/** `mount(fixture, app)` opens a page with that app. */
export function formCases(mount) {
  test("React takes fill, type, select, check and Enter into its state", async () => {
    const tab = await mount("react.jsx", "Form");
    const report = await tab.act(
      { do: "fill", ...field("Name"), value: "Ada" },
      { do: "type", value: " L" },
      { do: "fill", ...field("Code"), value: "ab1" },
      { do: "fill", ...field("Day"), value: "2031-05-06" },
      { do: "select", role: "combobox", value: "Large" },
      { do: "check", role: "checkbox", name: "Agree" },
      { do: "press", ...field("Name"), value: "Enter" },
    );
    const state = { name: "Ada L", code: "AB1", day: "2031-05-06", size: "l", agreed: true, touched: true, sent: true };
    expect(await tab.read("state")).toEqual(state);
    expect(report).toContain('step 3: The app reformatted the text: it holds "AB1"');
    expect(await failure(tab, { do: "fill", ...field("Stuck"), value: "new" })).toMatch(/did not keep.*holds "fixed"/);
    expect(await failure(tab, { do: "check", text: "Locked" })).toContain("did not leave it checked");
  });

  test.each(["Lexical", "ProseMirror", "CodeMirror", "Quill"])(
    "%s takes fill, type and keys into its model",
    async (name) => {
      const tab = await mount("editors.js", name);
      const after = async (...steps) => {
        await tab.act(...steps.map((step) => ({ role: "textbox", ...step })));
        return tab.read("read()");
      };
      expect(await after({ do: "fill", value: "first" })).toBe("first");
      expect(await after({ do: "fill", value: "第一行 one\n第二行 (two)\nthree" })).toBe(
        "第一行 one\n第二行 (two)\nthree",
      );
      expect(
        await after(
          { do: "fill", value: "again" },
          { do: "type", value: " and\nmoree" },
          { do: "press", value: "Backspace" },
        ),
      ).toBe("again and\nmore");
      expect(await after({ do: "fill", value: "" })).toBe("");
    },
  );

  test("a Radix menu, select and dialog open and choose", async () => {
    const tab = await mount("react.jsx", "Radix");
    const opened = await tab.act({ do: "click", ...button("Actions") });
    expect(opened).toContain('menuitem "Archive"');
    expect(opened).not.toContain("Settings");
    await tab.act(
      { do: "click", role: "menuitem", name: "Archive" },
      { do: "select", role: "combobox", name: "Fruit", value: "Cherry" },
      { do: "click", ...button("Edit profile") },
      { do: "fill", ...field("Nickname"), value: "ada" },
      { do: "press", value: "Escape" },
      { do: "check", role: "checkbox", name: "News" },
      { do: "check", role: "switch" },
      { do: "press", role: "tab", name: "One", value: "ArrowRight" },
    );
    const state = {
      action: "Archive",
      fruit: "cherry",
      nickname: "ada",
      open: false,
      news: true,
      dark: true,
      tab: "two",
    };
    expect(await tab.read("state")).toMatchObject(state);
  });

  test("a masked input is filled, filled again and typed into", async () => {
    const tab = await mount("widgets.js", "Mask");
    expect(await tab.act({ do: "fill", ...field("Phone"), value: "5551234567" })).toContain("(555) 123-4567");
    await tab.act({ do: "fill", ...field("Phone"), value: "212" }, { do: "type", value: "9876543" });
    expect(await tab.read("state")).toEqual({ phone: "2129876543" });
    expect(await failure(tab, { do: "fill", ...field("Phone"), value: "letters" })).toContain("did not keep");
  });
}

export function widgetCases(mount) {
  test("Vue takes text, lazy text and several options", async () => {
    const tab = await mount("widgets.js", "Vue");
    const report = await tab.act(
      { do: "fill", ...field("Title"), value: "Hi" },
      { do: "type", ...field("Lazy"), value: "later" },
      { do: "select", role: "listbox", value: '["red","blue"]' },
    );
    expect(await tab.read("state")).toEqual({ title: "Hi", lazy: "later", tags: ["red", "blue"] });
    expect(report).toContain("Title is Hi");
  });

  test("a Radix slider is dragged and a tooltip shows on hover", async () => {
    const tab = await mount("react.jsx", "Radix");
    await tab.act({ do: "drag", role: "slider", value: "95,0" }, { do: "press", role: "slider", value: "ArrowRight" });
    expect(await tab.read("state.volume")).toEqual([51]);
    expect(await tab.act({ do: "hover", ...button("Help") })).toContain("Opens the manual");
  });

  test("Shoelace's web components are filled in and submitted", async () => {
    const tab = await mount("widgets.js", "Shoelace");
    await tab.act(
      { do: "fill", selector: "sl-input", value: "Oslo" },
      { do: "check", role: "checkbox", name: "Gift wrap" },
      { do: "select", role: "combobox", name: "Speed", value: "Fast" },
      { do: "click", text: "Order" },
    );
    expect(await tab.read("state")).toEqual({ city: "Oslo", gift: "on", speed: "fast" });
    expect(await failure(tab, { do: "click", text: "Cancel", timeout: 0 })).toContain("is disabled");
  });

  test("a virtual list is scrolled to a row that did not exist", async () => {
    const tab = await mount("react.jsx", "Virtual");
    await tab.act({ do: "wait", text: "Row 0" });
    expect(await tab.snapshot()).toContain("[scroll=0/299850]");
    expect(await tab.act({ do: "scroll", selector: "#list", value: "150000" })).toContain('button "Row 5001"');
    await tab.act({ do: "click", text: "Row 5001" });
    expect(await tab.read("state")).toEqual({ row: 5001 });
  });

  test.each(["SortableNative", "SortablePointer"])("%s reorders on a drag", async (app) => {
    const tab = await mount("widgets.js", app);
    const report = await tab.act({ do: "drag", text: "Item A", to: { text: "Item C" } });
    expect(await tab.read("state.order")).toEqual(["B", "C", "A"]);
    expect(report).toContain('Item A (moved after "Item C")');
  });

  test("dnd-kit drops a card on a column", async () => {
    const tab = await mount("react.jsx", "Board");
    await tab.act({ do: "drag", text: "Card", to: { text: "Done" } });
    expect(await tab.read("state")).toEqual({ column: "Done" });
  });
}

export function todoCases(visit, stage) {
  test.each([
    ["react", "react-todos"],
    ["backbone", "todos-backbone-"],
  ])("TodoMVC in %s: add, tick, delete on hover, filter and clear, in few words", async (name, storageKey) => {
    const tab = await visit(serveTodoMvc(stage.site, name));
    await tab.act({ do: "wait", role: "textbox" });
    const ref = refOf(await tab.snapshot(), 'textbox "What needs to be done?"');
    const add = (value) => [
      { do: "fill", ref, value },
      { do: "press", value: "Enter" },
    ];
    const added = await tab.act(...["Buy milk", "Walk dog", "Pay rent"].flatMap(add));
    const [, first] = added.match(/listitem: Buy milk\n\+ +checkbox \[ref=(e\d+)\]/);
    const ticked = await tab.act({ do: "check", ref: first });
    expect(ticked).toContain('2 items left (was "3 items left")');
    const rest = await tab.act(
      { do: "hover", text: "Walk dog" },
      { do: "click", selector: ".destroy", nth: 1 },
      { do: "click", role: "link", name: "Active" },
      { do: "click", role: "button", name: "Clear completed" },
    );
    expect(rest).toMatch(/url: .*#\/active/);
    const stored = Object.entries(await tab.read("({ ...localStorage })")).filter(([key]) =>
      key.startsWith(storageKey),
    );
    expect(stored.flatMap(([, json]) => JSON.parse(json))).toMatchObject([{ title: "Pay rent", completed: false }]);
    expect((added + ticked + rest).length).toBeLessThan(1800);
  });
}

export function longDocumentCases(mount) {
  test("CodeMirror takes a document longer than it renders, and gives it up again", async () => {
    const tab = await mount("editors.js", "CodeMirror");
    const text = Array.from({ length: 900 }, (_, line) => `  行 ${line} {`).join("\n");
    expect(await tab.act({ do: "fill", role: "textbox", value: text })).toContain("renders only part");
    expect(await tab.read("read()")).toBe(text);
    await tab.act({ do: "fill", selector: ".cm-editor", value: "short" });
    expect(await tab.read("read()")).toBe("short");
  });
}
