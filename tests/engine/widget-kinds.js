// The ways in which libraries build their controls, each reduced to plain HTML.

import { expect, test } from "vitest";
import { button, failure, field } from "./steps.js";

const select = (name, value) => ({ do: "select", role: "combobox", name, value });

export function widgetKinds(open) {
  test("a concealed field is worked through what is drawn for it, unless something else covers that", async () => {
    const tab = await open(`<div style="width: 30px; height: 30px" onpointerdown="pressed = true">
        <input type="range" aria-label="Volume" style="position: absolute; width: 30px; clip: rect(0 0 0 0)"></div>
      <p><input id="mail"><label for="mail" style="position: absolute; left: 0; width: 300px; height: 30px">Mail</label></p>
      <div id="veil" hidden style="position: fixed; inset: 0">Busy</div>`);
    await tab.act(
      { do: "click", role: "slider" },
      { do: "fill", role: "slider", value: "30" },
      { do: "fill", ...field("Mail"), value: "a@b.c" },
    );
    expect(await tab.read("[pressed, document.querySelector('input').value, mail.value]")).toEqual([
      true,
      "30",
      "a@b.c",
    ]);
    await tab.read("veil.hidden = false");
    expect(await failure(tab, { do: "click", role: "slider", timeout: 0 })).toContain('covered by <div#veil> "Busy"');
  });

  test("a list is paged through for its option, though only stubs of no size carry the role", async () => {
    const tab = await open(`<div style="position: relative; width: 200px" onmousedown="toggle(true)">
        <input id="box" role="combobox" aria-label="Item" aria-controls="stubs" aria-expanded="false" readonly>
        <span id="face" style="position: absolute; inset: 0">Pick</span></div>
      <div id="popup" hidden><div id="stubs" role="listbox" style="width: 0; height: 0; overflow: hidden"><div role="option">Item 0</div></div>
        <div id="rows" style="height: 100px; overflow: hidden" onscroll="draw()"><div style="position: relative; height: 2000px"></div></div></div>
      <script>
        toggle = (open) => { popup.hidden = !open; box.ariaExpanded = open; draw() };
        draw = () => {
          const first = Math.floor(rows.scrollTop / 20);
          const row = (n) => '<div style="position: absolute; top: ' + n * 20 + 'px">Item ' + n + "</div>";
          rows.firstChild.innerHTML = [0, 1, 2, 3, 4].map((n) => row(first + n)).join("");
        };
        rows.onclick = ({ target }) => { if (!window.stuck) face.textContent = target.textContent; toggle(false) };
      </script>`);
    await tab.act(select("Item", "Item 42"));
    expect(await tab.read("face.textContent")).toBe("Item 42");
    await tab.read("stuck = true");
    expect(await failure(tab, select("Item", "Item 3"))).toContain('"Item 3" was clicked, but combobox "Item"');
  });

  test("a list without roles is chosen from, and one for several options is closed afterwards", async () => {
    const tab = await open(`<p>Pear</p><div id="plain" onclick="items.hidden = false">Fruit</div>
      <div id="items" hidden onclick="plain.textContent = event.target.textContent; this.hidden = true"><p>Apple<p>Pear</div>
      <div id="tags" role="combobox" aria-label="Tags" aria-controls="list" tabindex="0" onclick="show(true)"
        onkeydown="event.key === 'Escape' && show(false)">None</div>
      <div id="list" role="listbox" aria-multiselectable="true" hidden onmousedown="return false" onclick="event.target.ariaSelected = true;
        tags.textContent += event.target.textContent"><p role="option">Red<p role="option">Green<p role="option">Blue</div>
      <script>show = (open) => { list.hidden = !open; tags.ariaExpanded = open }</script>`);
    await tab.act({ do: "select", text: "Fruit", value: "Pear" }, select("Tags", ["Red", "Blue"]));
    expect(await tab.read("[plain.textContent, tags.textContent, list.hidden]")).toEqual(["Pear", "NoneRedBlue", true]);
  });

  test("an editor that draws its own text is filled and read back by what it draws", async () => {
    const tab = await open(`<div style="position: relative; height: 90px"><div class="gutter">1</div>
        <textarea id="keys" aria-label="Code" spellcheck="false" style="position: absolute; width: 1px; height: 1px; opacity: 0"></textarea>
        <div id="view" aria-hidden="true">old text</div></div>
      <script>
        let [model, all] = ["old text", false];
        const insert = (text) => {
          model = (all ? "" : model) + text;
          all = false;
          requestAnimationFrame(() => { view.innerText = model });
        };
        keys.onkeydown = (event) => {
          if (event.key === "a" && (event.ctrlKey || event.metaKey)) { all = !window.broken; event.preventDefault() }
        };
        keys.oninput = () => { insert(keys.value); keys.value = "" };
        keys.onpaste = (event) => { event.preventDefault(); insert(event.clipboardData.getData("text/plain")) };
      </script>`);
    expect(await tab.snapshot()).toMatch(/textbox "Code" \[ref=e\d+\]: old text/);
    await tab.act({ do: "fill", ...field("Code"), value: "one\ntwo" }, { do: "type", value: "!" });
    expect(await tab.read("model")).toBe("one\ntwo!");
    await tab.read("broken = true");
    expect(await failure(tab, { do: "fill", ...field("Code"), value: "three" })).toContain("did not keep");
  });

  test("an editor may take its text from the textInput event", async () => {
    const tab = await open(`<div id="note" contenteditable style="height: 30px"></div><script>
      model = "";
      note.addEventListener("textInput", (event) => { model += event.data });
    </script>`);
    await tab.act({ do: "type", role: "textbox", value: "hi" });
    expect(await tab.read("model")).toBe("hi");
  });

  test("a control that the app renders anew is still read back", async () => {
    const tab = await open(`<div onchange="this.innerHTML = this.innerHTML">
      <input aria-label="Name"><input type="checkbox" aria-label="Agree"></div>`);
    expect(await failure(tab, { do: "fill", ...field("Name"), value: "Ada" })).toContain('holds ""');
    expect(await failure(tab, { do: "check", role: "checkbox" })).toContain("did not leave it checked");
  });

  test("a dialog is left to slide in before it is clicked, and to slide out before the next step", async () => {
    const tab =
      await open(`<style>@keyframes in { from { translate: 0 -9px } } @keyframes out { to { opacity: 0 } }</style>
      <button onclick="box.hidden = false; box.style.animation = 'in 900ms'">Open</button><button onclick="next = true">Next</button>
      <div id="box" hidden style="position: fixed; inset: 0" onanimationend="ready = true; this.hidden = event.animationName === 'out'">
        <button onclick="if (window.ready) box.style.animation = 'out 300ms'">Close</button></div>`);
    await tab.act(...["Open", "Close", "Next"].map((name) => ({ do: "click", ...button(name), timeout: 20_000 })));
    expect(await tab.read("next")).toBe(true);
  });

  test("a grid is scrolled by the box inside it, and its cell takes typed keys", async () => {
    const tab = await open(`<div role="grid"><div>Name</div>
      <div id="rows" style="height: 200px; overflow: auto"><div role="row" style="height: 900px">
        <div role="gridcell" tabindex="-1" onkeydown="editor.hidden = false; editor.focus()">Ada</div></div></div></div>
      <input id="editor" hidden>`);
    await tab.act({ do: "click", role: "gridcell" }, { do: "type", value: "Bob" });
    await tab.act({ do: "scroll", role: "grid", value: "300" });
    expect(await tab.read("[editor.value, rows.scrollTop]")).toEqual(["Bob", 300]);
  });
}
