// Steps on plain HTML. Every browser, and a hidden tab, must pass them.

import { expect, test } from "vitest";
import { button, failure, field, refOf } from "./steps.js";

export function plainCases(open) {
  test("a click sends the whole sequence, and a cancelled pointerdown suppresses the mouse events", async () => {
    const tab = await open(`<button>Go</button><button onpointerdown="event.preventDefault()">Guarded</button><script>
      seen = [];
      for (const type of ["pointerdown", "mousedown", "focusin", "pointerup", "mouseup", "click", "dblclick"])
        document.addEventListener(type, () => seen.push(type));
    </script>`);
    const take = async () => (await tab.read("seen.splice(0)")).join(" ");
    await tab.act({ do: "click", ...button("Go") });
    expect(await take()).toBe("pointerdown mousedown focusin pointerup mouseup click");
    await tab.act({ do: "click", ...button("Guarded") });
    expect(await take()).toBe("pointerdown pointerup click");
    await tab.act({ do: "dblclick", ...button("Go") });
    expect(await take()).toBe(`${"pointerdown mousedown pointerup mouseup click ".repeat(2)}dblclick`);
  });

  test("a form is filled in and sent with the keyboard's default actions", async () => {
    const tab = await open(`<form onsubmit="event.preventDefault(); sent = Object.fromEntries(new FormData(this))">
      <label>Name <input name="name" onchange="changes++"></label><input disabled><input name="age" type="number">
      <label><input type="checkbox" name="ok" hidden> Agree</label>
      <input type="radio" name="r" value="1" checked><input type="radio" name="r" value="2">
      <textarea name="note"></textarea><input name="day" type="date" aria-label="Day">
      <select name="size" aria-label="Size"><option>S<option value="m">Medium</select><button>Send</button>
    </form><script>changes = 0</script>`);
    const press = (value) => ({ do: "press", value });
    await tab.act(
      { do: "type", ...field("Name"), value: "Adx 李😀" },
      ...["Home", "ArrowRight", "ArrowRight", "Delete"].map(press),
      { do: "type", value: "a" },
      press("Tab"),
      { do: "type", value: "41.5" },
      ...["Tab", "ArrowDown", "Tab"].map(press),
      { do: "type", value: "old" },
      press("Mod+a"),
      { do: "type", value: "a\nb" },
      { do: "check", text: "Agree" },
      { do: "fill", ...field("Day"), value: "2030-02-03" },
      { do: "select", role: "combobox", name: "Size", value: "Medium" },
      { do: "fill", selector: "[name=age]", value: "42" },
      { ...press("Enter"), ...field("Name") },
    );
    const sent = { name: "Ada 李😀", age: "42", ok: "on", r: "2", note: "a\nb", day: "2030-02-03", size: "m" };
    expect(await tab.read("sent")).toEqual(sent);
    expect(await tab.read("changes")).toBe(1);
  });

  test("keys move and delete by word, make text bold and pick an option by its letter", async () => {
    const tab = await open(`<input id="line" value="one two three"><div id="rich" contenteditable>text</div>
      <select id="fruit"><option>Apple<option>Banana</select>`);
    const word = process.platform === "darwin" ? "Alt" : "Control";
    const press = (selector, value) => ({ do: "press", selector, value });
    expect(await tab.act(press("#line", `${word}+ArrowLeft`))).not.toContain("no effect seen");
    await tab.act(
      press("#line", `${word}+Backspace`),
      press("#rich", "Mod+a"),
      press("#rich", "Mod+b"),
      press("#fruit", "b"),
    );
    expect(await tab.read("[line.value, rich.innerHTML, fruit.value]")).toEqual(["one three", "<b>text</b>", "Banana"]);
  });

  test("a cancelled key does nothing, and the step says that the text was not kept", async () => {
    const tab = await open(
      `<input aria-label="Digits" onkeydown="if (/^[a-z]$/.test(event.key)) event.preventDefault()">`,
    );
    expect(await failure(tab, { do: "type", ...field("Digits"), value: "1a2" })).toMatch(/did not keep.*holds "12"/);
  });

  test("Escape closes a modal dialog, which until then covers the page", async () => {
    const tab = await open(
      `<button onclick="box.showModal()">Open</button><dialog id="box" aria-label="Terms">Read me</dialog>`,
    );
    expect(await tab.act({ do: "click", text: "Open" })).toMatch(/\+ dialog "Terms" \[ref=e\d+\] \[modal\]: Read me/);
    expect(await failure(tab, { do: "click", text: "Open", timeout: 0 })).toMatch(/covered by dialog "Terms"/);
    expect(await tab.act({ do: "press", value: "Escape" })).toContain('- dialog "Terms"');
    expect(await tab.read("box.open")).toBe(false);
  });

  test("hover applies :hover rules until the pointer leaves, and then leaves no trace", async () => {
    const tab =
      await open(`<style>li button { display: none } @media all { li:hover button { display: inline } }</style>
      <ul><li>Milk <button onclick="removed = true">Delete</button></li></ul><button>Other</button>`);
    expect(await failure(tab, { do: "click", selector: "li button", timeout: 0 })).toMatch(/is hidden.*hover/);
    expect(await tab.act({ do: "hover", role: "listitem" })).toContain('+ button "Delete"');
    await tab.act({ do: "click", ...button("Delete") });
    expect(await tab.read("removed")).toBe(true);
    expect(await tab.act({ do: "click", ...button("Other") })).toContain('- button "Delete"');
    expect(await tab.read("document.querySelectorAll('[data-aiti-hover]').length")).toBe(0);
    expect(await tab.read("document.styleSheets[0].cssRules[1].cssText")).not.toContain("aiti");
  });

  test("targets are found through shadow roots and same-origin frames, and scrolled into view", async () => {
    const tab =
      await open(`<x-box><template shadowrootmode="open"><button onclick="inShadow = true"><slot></slot></button></template>Deep</x-box>
      <div style="height: 3000px"></div>
      <iframe title="Inner" style="border: 9px solid; scale: 0.8" srcdoc="<form onsubmit='event.preventDefault(); parent.sent = city.value'><input id='city' aria-label='City'><button>Save</button></form>"></iframe>`);
    const ref = refOf(await tab.snapshot(), 'button "Deep"');
    await tab.act({ do: "fill", ...field("City"), value: "Oslo" }, { do: "click", text: "Save" }, { do: "click", ref });
    expect(await tab.read("[inShadow, sent]")).toEqual([true, "Oslo"]);
  });

  test("the report waits for a request, its body and a timer, and lists errors", async () => {
    const tab = await open(`<button>Load</button><p id="out"></p><script>
      document.querySelector("button").onclick = async () => {
        const response = await fetch("/missing?token=hunter2hunter2");
        await response.text();
        console.error("load failed");
        setTimeout(() => { out.textContent = "Try later" }, 200);
      };
    </script>`);
    const report = await tab.act({ do: "click", text: "Load" });
    expect(report).toMatch(/request: GET \/missing\S* → 404\nconsole error: load failed\n\+ text: Try later/);
    expect(report).not.toContain("hunter2");
  });

  test("a countdown on an interval is followed to its end, or named as pending", async () => {
    const tab =
      await open(`<button onclick="timer = setInterval(() => --out.textContent || clearInterval(timer), 30)">Start</button>
      <p id="out">4</p>`);
    expect(await tab.act({ do: "click", text: "Start" })).toMatch(/text: 0|still pending: a 30 ms timer/);
    await tab.act({ do: "wait", text: "0" });
  });

  test("a dead button is reported as such", async () => {
    const tab = await open("<button>Dead</button>");
    expect(await tab.act({ do: "click", text: "Dead" })).toContain("no effect seen");
  });

  test("a drag follows a path, and never turns back on its way", async () => {
    const tab =
      await open(`<canvas onpointermove="event.buttons && points.push([event.offsetX, event.offsetY].map(Math.round))"
      onpointerup="points.push('up')"></canvas><script>points = []</script>`);
    const drag = (value) => ({ do: "drag", selector: "canvas", at: "10,10", value });
    await tab.act(drag("30,0 30, 20 -5,20 -5,15"));
    const line = "22,10 30,10 40,10 40,20 40,30 31,30 23,30 14,30 5,30 5,25 up";
    expect(await tab.read("[...new Set(points.map(String))].join(' ')")).toBe(line);
    expect(await failure(tab, drag("30,0 30"))).toMatch(/nothing ran.*for a path/);
  });

  test("dialogs are answered and reported", async () => {
    const tab = await open(
      `<button onclick="alert('Hi'); answers.push(confirm('Sure?'), prompt('Name?'))">Ask</button><script>answers = []</script>`,
    );
    expect(await tab.act({ do: "click", text: "Ask", dialog: "Ada" })).toMatch(/alert "Hi".*\n.*"Sure\?" was accepted/);
    expect(await tab.act({ do: "click", text: "Ask", dialog: "dismiss" })).toContain('"Sure?" was dismissed');
    expect(await tab.read("answers")).toEqual([true, "Ada", false, null]);
  });

  test("HTML5 and pointer drags arrive, with data and pointer capture", async () => {
    const tab = await open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'pear')">Pear</p>
      <p ondragover="event.preventDefault()" ondrop="event.preventDefault(); dropped = event.dataTransfer.getData('text/plain')">Basket</p><p>Floor</p>
      <div style="width: 40px" onpointerdown="this.setPointerCapture(event.pointerId); start = event.clientX" onpointerup="moved = Math.round(event.clientX - start)">Grip</div>`);
    await tab.act({ do: "drag", text: "Pear", to: { text: "Basket" } }, { do: "drag", text: "Grip", value: "150,0" });
    expect(await tab.read("[dropped, moved]")).toEqual(["pear", 150]);
    expect(await failure(tab, { do: "drag", text: "Pear", to: { text: "Floor" } })).toContain(
      "did not accept the drop",
    );
  });

  test("a call goes on across a navigation, and runs no step twice", async () => {
    const tab =
      await open(`<script>if (location.search) document.write('<h1>Second</h1><button onclick="clicks++">Count</button>'); clicks = 0</script>
      <form onsubmit="console.error('leaving'); sessionStorage.sent = Number(sessionStorage.sent ?? 0) + 1"><input name="q" aria-label="Search"></form>`);
    const report = await tab.act(
      { do: "fill", ...field("Search"), value: "cats" },
      { do: "press", value: "Enter" },
      { do: "fill", ...field("Search"), value: "dogs" },
      { do: "click", text: "Count" },
    );
    expect(report).toMatch(/4 steps done\nconsole error: leaving\nnavigated: .*\?q=cats\n\+ heading "Second"/);
    expect(await tab.read("[clicks, sessionStorage.sent, document.forms[0].q.value]")).toEqual([1, "1", "dogs"]);
  });
}
