// Common ways of building an app that could make a step or a snapshot say something untrue.

import { expect, test } from "vitest";
import { button, failure, field } from "./steps.js";

const click = (name) => ({ do: "click", ...button(name) });

export function appHabits(open) {
  test("a select that only mirrors a drawn widget is set through the widget", async () => {
    const tab = await open(`<div style="position: relative; width: 200px">
        <select id="native" aria-label="Fruit" style="position: absolute; inset: 0; opacity: 0; pointer-events: none">
          <option value="a">Apple<option value="p">Pear<option value="q">Quince</select>
        <div id="face" role="combobox" aria-expanded="false" aria-controls="list" onclick="show(true)">Apple</div></div>
      <div id="list" role="listbox" hidden style="position: absolute; background: white"><p role="option">Apple<p role="option">Pear<p role="option">Quince</div>
      <button style="width: 200px; height: 200px" onclick="beneath = true">Beneath</button>
      <script>
        show = (open) => { list.hidden = !open; face.ariaExpanded = open };
        list.onmousedown = ({ target }) => {
          face.textContent = target.textContent;
          if (!window.stuck) native.selectedIndex = [...list.children].indexOf(target);
          show(false);
          list.innerHTML = list.innerHTML;
        };
      </script>`);
    await tab.act({ do: "select", selector: "select", value: "p" });
    expect(await tab.read("[face.textContent, native.value, 'beneath' in window]")).toEqual(["Pear", "p", false]);
    await tab.read("native.hidden = stuck = true");
    expect(await failure(tab, { do: "select", selector: "select", value: "Quince" })).toContain('holds "Pear"');
  });

  test("an option that is only highlighted, or only part of the shown label, is not taken as chosen", async () => {
    const tab = await open(`<div id="tags" role="combobox" aria-label="Tags" aria-controls="colours"
        aria-activedescendant="red" onclick="colours.hidden = false">None</div>
      <div id="colours" role="listbox" aria-multiselectable="true" hidden onclick="tags.textContent = event.target.textContent">
        <p id="red" role="option" aria-selected="true">Red</div>
      <div role="combobox" aria-label="Item" aria-controls="items" onclick="items.hidden = false">Item 10</div>
      <div id="items" role="listbox" hidden onclick="this.hidden = true"><p role="option">Item 1<p role="option">Item 10</div>`);
    await tab.act({ do: "select", role: "combobox", name: "Tags", value: "Red" });
    expect(await tab.read("tags.textContent")).toBe("Red");
    expect(await failure(tab, { do: "select", role: "combobox", name: "Item", value: "Item 1" })).toContain(
      "did not take it",
    );
  });

  test("a list that reuses its rows is not mistaken for one that ignored a step, and its refs go stale", async () => {
    const tab =
      await open(`<ul id="list">${'<li><input type="checkbox"><span></span><button>Drop</button>'.repeat(4)}</ul>
      <script>
        items = ["Tea", "Jam", "Oil", "Rye"];
        draw = () => [...list.children].forEach((row, index) => {
          if (items[index]) [row.firstChild.checked, row.children[1].textContent] = [false, items[index]];
          else row.remove();
        });
        list.onclick = ({ target }) => { items.splice([...list.children].indexOf(target.parentNode), 1); draw() };
        draw();
      </script>`);
    expect(await tab.act({ do: "check", role: "checkbox", nth: 0 })).toContain("left the list");
    const [jam, oil] = [...(await tab.snapshot()).matchAll(/"Drop" \[ref=(e\d+)/g)].map(([, ref]) => ref);
    expect(await failure(tab, { do: "click", ref: jam }, { do: "click", ref: oil })).toMatch(/is stale.*Rye/);
    expect(await tab.read("items")).toEqual(["Oil", "Rye"]);
  });

  test("closed modals, accordions and drawers are hidden, and a transparent toast is not yet shown", async () => {
    const tab = await open(`<style>
        .toast, .modal { opacity: 0 } .modal { pointer-events: none } .panel { max-height: 0; overflow: hidden }
        .drawer { position: fixed; top: 200px; left: 0; translate: -100% }
        .open * { opacity: 1; pointer-events: auto; max-height: none; translate: none }
      </style>
      <button onclick="document.body.classList.toggle('open')">Toggle</button><p class="toast">Stored</p>
      <div class="modal"><h2>Sure?</h2><button>Toggle all</button></div><div class="panel"><p>Answer</div>
      <nav class="drawer"><a href="#">Settings</a></nav>
      <p style="opacity: 0; pointer-events: none"><input aria-label="Keys"><span aria-hidden="true">x</span></p>`);
    const texts = ["Stored", "Sure?", "Answer", "Settings"];
    const closed = await tab.snapshot();
    expect(closed).toContain("[transparent]: Stored");
    expect(closed).toContain('textbox "Keys"');
    expect(closed).not.toMatch(/Sure|Answer|Settings/);
    await tab.act(...texts.map((text) => ({ do: "wait", text, gone: true })));
    const report = await tab.act({ do: "click", role: "button" }, ...texts.map((text) => ({ do: "wait", text })));
    for (const text of texts) expect(report).toMatch(new RegExp(`^\\+ .*${text}`, "m"));
  });

  test("a password stays masked when it is revealed, drawn as dots or logged", async () => {
    const tab =
      await open(`<input id="first" aria-label="Key" type="password"><input name="new_password" value="hunter3">
      <input style="-webkit-text-security: disc" value="hunter4"><input aria-label="Password hint" value="my cat">
      <button onclick="first.type = 'text'; console.error('refused', first.value)">Show</button>`);
    const report = await tab.act({ do: "fill", ...field("Key"), value: "hunter2" }, click("Show"));
    const outline = await tab.snapshot();
    expect(report).toContain("refused ***");
    expect(report + outline).not.toContain("hunter");
    expect(outline).toContain("my cat");
  });

  test("a password is masked in logs though it was revealed before it was entered", async () => {
    const tab = await open(`<input id="key" aria-label="Key" type="password" oninput="console.error('got', this.value)">
      <button onclick="key.type = 'text'">Show</button>`);
    expect(await tab.act(click("Show"), { do: "fill", ...field("Key"), value: "hunter2" })).toContain("got ***");
  });

  test('the password "password" does not garble logs', async () => {
    const tab = await open(`<input aria-label="Key" type="password">
      <button onclick="console.error('Wrong password')">Go</button>`);
    expect(await tab.act({ do: "type", ...field("Key"), value: "password" }, click("Go"))).toContain("Wrong password");
  });

  test("text that is cut short, changed to another number or taken back is not called done", async () => {
    const tab = await open(`<p oninput="this.innerHTML = this.innerHTML"><input aria-label="Nick"></p>
      <input aria-label="Count" oninput="this.value = Math.max(10, this.value)">
      <input id="city" aria-label="City"><input aria-label="Country" oninput="city.value = ''">`);
    expect(await failure(tab, { do: "type", ...field("Nick"), value: "Ada" })).toContain("2 characters left");
    expect(await failure(tab, { do: "fill", ...field("Count"), value: "1" })).toContain('holds "10"');
    const fill = (name, value) => ({ do: "fill", ...field(name), value });
    expect(await tab.act(fill("City", "Oslo"), fill("Country", "Norway"))).toContain("step 1 no longer holds");
  });

  test("a short toast is told beside other changes, and a wait says what it matched", async () => {
    const tab = await open(`<button onclick="save()">Save</button><p id="tries">0</p><p>Unsaved changes</p><script>
      save = () => {
        tries.textContent++;
        document.body.insertAdjacentHTML("beforeend", '<p id="toast" style="position: fixed; bottom: 0">It failed</p>');
        setTimeout(() => toast.remove(), 20);
      };
    </script>`);
    expect(await tab.act(click("Save"))).toContain('came and went: "It failed"');
    expect(await tab.act({ do: "wait", text: "Saved" })).toContain("Unsaved changes");
  });

  test("a transition that starts with an animation of no length is seen out", async () => {
    const tab = await open(`<button onclick="leave()">Close</button><p id="panel">Panel</p><script>
      leave = () => { panel.animate([], 0).onfinish = () => { panel.animate({ opacity: 0 }, 200).onfinish = () => panel.remove() } };
    </script>`);
    await tab.act(click("Close"), { do: "wait" }, { do: "wait", text: "Panel", gone: true });
  });

  test("a toast that is only shown and hidden is told", async () => {
    const tab =
      await open(`<button onclick="tries.textContent++; toast.hidden = false; setTimeout(() => { toast.hidden = true }, 20)">Save</button>
      <p id="tries">0</p><p id="toast" role="alert" hidden>It failed</p>`);
    expect(await tab.act(click("Save"))).toContain('came and went: "It failed"');
  });

  test("a mixed box is settled, a row drawn anew is read back, and a comma may end a tag", async () => {
    const tab =
      await open(`<input id="all" type="checkbox" aria-label="All"><script>all.indeterminate = true; tags = []</script>
      <ul onchange="this.innerHTML = this.innerHTML"><li><input type="checkbox">Tea<li><input type="checkbox">Jam</ul>
      <input aria-label="Tags" onkeydown="if (event.key === ',') { tags.push(this.value); this.value = ''; return false }">`);
    await tab.act({ do: "uncheck", selector: "#all" }, { do: "type", ...field("Tags"), value: "red,blue," });
    expect(await tab.read("[all.indeterminate, all.checked, ...tags]")).toEqual([false, false, "red", "blue"]);
    expect(await failure(tab, { do: "check", selector: "li input", nth: 1 })).toContain("did not leave it checked");
  });

  test("a selection is an effect and does not keep a label from working", async () => {
    const tab =
      await open(`<button onclick="getSelection().selectAllChildren(code)">Select</button><p id="code">1234</p>
      <label><input id="agree" type="checkbox"> I accept the terms</label>`);
    expect(await tab.act(click("Select"))).toContain("selected text");
    await tab.act({ do: "click", selector: "label" });
    expect(await tab.read("agree.checked")).toBe(true);
  });

  test("a field named like a property of its form is a field like any other", async () => {
    const tab = await open(`<form id="stay"><input name="id"><input name="children" aria-label="Children"></form>`);
    await tab.act({ do: "fill", ...field("Children"), value: "2" });
    expect(await tab.exec("DOM.querySelector", { selector: "[name=children]" })).toMatchObject({
      xpath: "/html/body/form/input[2]",
    });
    expect(JSON.stringify(await tab.exec("DOM.getDocument"))).toContain('"children":[{"tag":"input"},{"tag":"input"}]');
  });

  test("a document that the app has emptied is an empty outline", async () => {
    const tab = await open(`<button onclick="document.open()">Wipe</button>`);
    expect(await tab.act(click("Wipe"))).toContain('- button "Wipe"');
    expect(await tab.snapshot()).not.toContain("Wipe");
  });
}
