// Which changes are an input's effect, and which the page makes by itself.

import { expect, test } from "vitest";
import { bundle } from "../support/browser.js";
import { button, click } from "./steps.js";

const isShown = (tab, text) => expect.poll(() => tab.read("document.body.innerText")).toContain(text);

export function effectCases(open, stage) {
  test("among several steps, the click that did nothing is named, and no other", async () => {
    const tab = await open(`<input id="note" aria-label="Note" value="x"><p id="out">0</p>
    <div id="box" style="height: 20px; overflow: auto"><p style="height: 99px"></div>
    <button onclick="out.textContent++">Count</button><button>Dead</button>
    <button onclick="note.value = ''">Clear</button><button onclick="box.scrollTop = 30">Down</button>
    <button onclick="setTimeout(() => out.append('!'), 300)">Later</button>
    <button onclick="localStorage.seen = 1">Store</button>`);
    const names = ["Count", "Dead", "Clear", "Down", "Later", "Store"];
    const report = await tab.act(...names.map((name) => click(name)), { do: "click", role: "textbox" });
    expect(report.match(/^step \d+: .*?"\./gm)).toEqual(['step 2: no effect seen from the click on button "Dead".']);
    expect(await tab.act(click("Dead"), { do: "wait" })).toMatch(/done\nno effect seen/);
  });

  test("a dead button is not credited with what the page does by itself, and a live one keeps its effect", async () => {
    const tab = await open(`<p>Time: <b id="clock">0</b></p><ul id="feed"></ul><i id="spinner"></i><p id="out">0</p>
    <button>Dead</button><button onclick="out.textContent++">Count</button><script>
    setInterval(() => clock.textContent++, 20);
    setInterval(() => { feed.innerHTML = "<li>" + Math.random().toString(36); fetch("/poll") }, 100);
    (function spin(time) { spinner.style.rotate = time + "deg"; requestAnimationFrame(spin) })(0);
  </script>`);
    const dead = await tab.act(click("Dead"));
    expect(dead).toMatch(/done\nno effect seen.*\nChanging also without input/);
    expect(dead).not.toMatch(/^[~+-] /m);
    const live = await tab.act(click("Count"));
    expect(live).toContain('~ text: 1 (was "0")');
    expect(live).not.toContain("no effect");
  });

  test("a carousel is no effect of a button that only sets a timer", async () => {
    const tab = await open(`<div id="slide"></div><button onclick="setTimeout(() => {}, 200)">Dead</button><script>
    letter = 0x4e00;
    setInterval(() => slide.innerHTML = "<h2>" + String.fromCharCode(letter++) + "</h2><p>Sale</p>", 90);
  </script>`);
    await isShown(tab, "Sale");
    expect(await tab.act(click("Dead"))).toMatch(/done\nno effect seen/);
  });

  test("an effect in a view that a timer redraws is not taken for the clock beside it", async () => {
    const tab = await open(`<div id="view"></div><button onclick="items++; hint = ''">Add</button><script>
    [items, hint] = [0, "<h2>Empty</h2>"];
    setInterval(() => view.innerHTML = hint + "<p>" + Date.now() + "</p><p>Items: " + items + "</p>", 50);
  </script>`);
    await isShown(tab, "Empty");
    const report = await tab.act(click("Add"));
    expect(report.match(/^[~+-] .*/gm)).toEqual([
      '~ text: Items: 1 (was "Items: 0")',
      expect.stringMatching(/^- heading "Empty"/),
    ]);
    expect(report).not.toContain("no effect");
  });

  test("ordinary inputs beside a spinner do not wait to see what the page does by itself", async () => {
    const tab = await open(`<i id="spinner"></i><p id="out">0</p><input aria-label="Note">
    <button onclick="channel.port2.postMessage(0)">Count</button><button id="help">Help</button><p id="tip">Tip</p>
    <style>#help:not(:hover) + #tip { display: none }</style><script>
    channel = new MessageChannel();
    channel.port1.onmessage = () => out.textContent++;
    (function spin(time) { spinner.style.rotate = time + "deg"; requestAnimationFrame(spin) })(0);
  </script>`);
    expect(await tab.act(click("Count"))).toMatch(/done\n~ text: 1 \(was "0"\)$/);
    expect(await tab.act({ do: "click", role: "textbox" })).toMatch(/done\nfocus: .*$/);
    expect(await tab.act({ do: "hover", ...button("Help") })).toMatch(/done\n\+ text: Tip$/);
  });

  test("React's clock is no effect of a button that only sets a timer, but React's late render is one", async () => {
    // The clock rests while Open is pressed. React would add the click's render to a task that the clock has already
    // asked for, and the report would then rightly leave the cause open.
    const contents = `import { startTransition, useEffect, useState } from "react";
    import { createRoot } from "react-dom/client";
    function App() {
      const [[time, setTime], [open, setOpen]] = [useState(0), useState(false)];
      useEffect(() => { setInterval(() => window.pressed || setTime((time) => time + 1), 50) }, []);
      return <><p>{time} s</p>{open && <h1>Opened</h1>}
        <button onClick={() => setTimeout(() => {}, 120)}>Dead</button>
        <button onPointerDown={() => { window.pressed = true }}
          onClick={() => { window.pressed = false; startTransition(() => setOpen(true)) }}>Open</button></>;
    }
    createRoot(document.getElementById("app")).render(<App />);`;
    const tab = await open(
      `<div id="app"></div><script src="${stage.site.serve("/clock.js", await bundle({ contents }))}"></script>`,
    );
    await isShown(tab, "Dead");
    expect(await tab.act(click("Dead"))).toMatch(/done\nno effect seen/);
    const opened = await tab.act(click("Open"));
    expect(opened).toContain('+ heading "Opened"');
    expect(opened).not.toMatch(/no effect|another cause/);
  });
}
