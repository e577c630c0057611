// Fields that refuse, pass on or keep what they are given.

import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { failure, field, press } from "./steps.js";

export function fieldCases(open, stage) {
  test("a field that refuses the text fails, though its old text contains the new", async () => {
    const tab = await open(`<input aria-label="Name" value="John Smith" oninput="this.value = 'John Smith'">
      <input aria-label="Code" oninput="this.value = this.value.toUpperCase()"><input aria-label="Floor" value="12" maxlength="3">`);
    const fill = (name, value) => ({ do: "fill", ...field(name), value });
    expect(await failure(tab, fill("Name", "John"))).toContain('holds "John Smith", as before');
    expect(await tab.act(fill("Code", "ab"), fill("Code", "ab"))).toContain("step 2: The app reformatted");
    expect(await failure(tab, { do: "type", ...field("Floor"), value: "12" })).toContain('holds "121"');
  });

  test("a terminal takes the keys and stays empty, and a field that only refuses them fails", async () => {
    const taking = (script) => `onkeydown="if (event.key.length === 1) { ${script}; return false }"`;
    const tab =
      await open(`<textarea aria-label="Echo" ${taking("out.textContent += event.key")}></textarea><pre id="out"></pre>
      <input aria-label="Drain" oninput="out.textContent += this.value; this.value = ''">
      <input aria-label="Remote" ${taking("fetch('/key')")}>
      <input aria-label="Drawn" ${taking("paper.getContext('2d').fillText(event.key, 0, 9)")}><canvas id="paper"></canvas>
      <input aria-label="Digits" ${taking("warning.textContent = 'Only digits'")}><p id="warning"></p>`);
    const type = (name, value = "ls -l") => ({ do: "type", ...field(name), value });
    expect(await tab.act(type("Echo"), press("Enter"), type("Drain", "pwd"))).toMatch(/3 steps done\n.*took the keys/);
    expect(await tab.read("out.textContent")).toBe("ls -lpwd");
    expect((await tab.act(type("Remote"), type("Drawn"))).match(/is unknown/g)).toHaveLength(2);
    expect(await failure(tab, type("Digits", "abc"))).toMatch(/did not keep.*cancelled every key/);
  });

  test("a terminal that takes a paste without cancelling it gets a fill once", async () => {
    const tab = await open(`<div><pre id="out">ada@host$ </pre><textarea spellcheck="false" style="opacity: 0"
      onpaste="out.textContent += event.clipboardData.getData('text/plain')"
      oninput="if (event.inputType === 'insertText') out.textContent += event.data"></textarea></div>`);
    expect(await failure(tab, { do: "fill", selector: "textarea", value: "pwd" })).toContain("Do not enter it again");
    expect(await tab.read("out.textContent")).toBe("ada@host$ pwd");
  });

  test("check and uncheck take each checkable role, also without aria-checked", async () => {
    const roles = ["checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio", "option", "treeitem"];
    const toggle = (role) => `<p role="${role}" onclick="this.ariaChecked = this.ariaChecked !== 'true'">${role}</p>`;
    const tab = await open(
      `${roles.map(toggle).join("")}<div id="row" role="treeitem">Row <input type="checkbox"></div>`,
    );
    const states = () => tab.read("[...document.querySelectorAll('p')].map((each) => each.ariaChecked)");
    await tab.act(...roles.map((text) => ({ do: "check", text })), { do: "check", selector: "#row" });
    expect(await states()).toEqual(roles.map(() => "true"));
    expect(await tab.read("row.lastChild.checked")).toBe(true);
    await tab.act(...roles.map((text) => ({ do: "uncheck", text })));
    expect(await states()).toEqual(roles.map(() => "false"));
  });

  test("an editor on the EditContext API takes text and keys", async () => {
    const tab = await open(`<div id="code" style="height: 40px"></div><script>
    code.editContext = new EditContext({ text: (code.textContent = "old") });
    code.editContext.ontextupdate = () => { code.textContent = code.editContext.text };
  </script>`);
    await tab.act(
      { do: "fill", role: "textbox", value: "new" },
      { do: "type", value: " one!" },
      { do: "press", value: "Backspace" },
    );
    expect(await tab.read("code.editContext.text")).toBe("new one");
  });

  test("files reach a hidden input, a button's own chooser and a drop zone", async () => {
    const path = join(tempDir(), "note.txt");
    await stage.bridge.owner("sites/project", { origin: stage.site.url, root: dirname(path) });
    writeFileSync(path, "héllo");
    const tab = await open(`<label>Attach <input type="file" hidden onchange="take(this.files)"></label>
    <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { take(this.files) } }).click()">Browse</button>
    <p ondragover="event.preventDefault()" ondrop="take(event.dataTransfer.files)">Drop here</p>
    <script>got = []; take = async ([file]) => got.push(file.name + " " + await file.text())</script>`);
    await tab.act(...["Attach", "Browse", "Drop here"].map((text) => ({ do: "upload", text, value: path })));
    expect(await tab.read("got")).toEqual(Array(3).fill("note.txt héllo"));
  });
}
