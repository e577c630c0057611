// What a call says when it cannot act, or when the page does something out of the ordinary.

import { expect, test } from "vitest";
import { button, failure, field, refOf } from "./steps.js";

const click = (text, more) => ({ do: "click", text, ...more });

export function truthCases(open, stage) {
  test("exact matches win, hidden elements never match, and an ambiguous target lists its candidates", async () => {
    const tab =
      await open(`<body onclick="hit = event.target.id"><button id="all">Save all</button><button id="one">Save</button><button hidden>Save</button>
    <details><summary>More</summary><button>Folded</button></details>
    <ul><li>Tea <button id="a">Drop</button><li>Jam <button id="b">Drop</button></ul>`);
    await tab.act(click("Save"));
    expect(await tab.read("hit")).toBe("one");
    expect(await tab.act({ do: "click", ...button("ve al") })).toContain('"ve al" matched button "Save all"');
    const ambiguous = await failure(tab, click("Drop"));
    expect(ambiguous).toMatch(
      /ambiguous: 2 matches.*\n {2}nth 0: button "Drop" \[ref=e\d+\] in "Tea Drop"\n {2}nth 1: .*Jam/,
    );
    expect(await tab.read("hit")).toBe("all");
    expect(await failure(tab, click("Folded", { timeout: 0 }))).toContain("No visible element");
    await tab.act(click("Drop", { nth: 1 }));
    expect(await tab.read("hit")).toBe("b");
    expect(await failure(tab, { do: "click", ...button("Publish"), timeout: 0 })).toMatch(
      /No visible element[\s\S]*"Save all"/,
    );
  });

  test("covered, disabled, read-only and stale targets name their cause, and nothing is sent to them", async () => {
    const tab =
      await open(`<body onclick="clicked = true" oninput="clicked = true"><button>Under</button><input aria-label="Below">
    <div id="banner" style="position: fixed; inset: 0 0 auto; height: 60px">Cookies</div>
    <fieldset disabled style="margin-top: 99px"><button>Off</button></fieldset><input aria-label="Fixed" readonly>
    <input aria-label="Day" type="date" value="2030-01-01"><input aria-label="Short" maxlength="2"><p id="box"><button>Old</button></p>`);
    const cause = (step) => failure(tab, { ...step, timeout: 0 });
    expect(await cause(click("Under"))).toContain('is covered by <div#banner> "Cookies"');
    expect(await cause({ do: "fill", ...field("Below"), value: "x" })).toContain("is covered by");
    expect(await cause(click("Off"))).toContain("is disabled");
    expect(await cause({ do: "fill", ...field("Fixed"), value: "x" })).toContain("is read-only");
    expect(await cause({ do: "fill", ...field("Day"), value: "1/2/2030" })).toContain("Write it like 2030-12-31");
    expect(await cause({ do: "fill", ...field("Short"), value: "abc" })).toContain("at most 2 characters");
    expect(await cause({ do: "fill", text: "Old", value: "x" })).toContain("is not a text field");
    const ref = refOf(await tab.snapshot(), 'button "Old"');
    await tab.read(`kept = box.firstChild; box.innerHTML = "<button>Old</button>"`);
    expect(await cause({ do: "click", ref })).toMatch(/stale: the app has removed or replaced.*now has button "Old"/);
    expect(await tab.read("window.clicked ?? false")).toBe(false);
    await tab.act({ do: "navigate", value: "reload" });
    expect(await cause({ do: "click", ref })).toContain("the page has reloaded or navigated");
  });

  test("a call stops at the first failure and reports what came before; a bad step stops it before it starts", async () => {
    const tab = await open(`<button onclick="out.textContent++">Add</button><p id="out">0</p>`);
    const report = await failure(tab, click("Add"), click("Nope", { timeout: 0 }), click("Add"));
    expect(report).toMatch(/Step 2 of 3 \(click\) failed[\s\S]*did not run.\n~ text: 1 \(was "0"\)/);
    expect(await failure(tab, click("Add"), { do: "press", value: "Entr" })).toMatch(/nothing ran.*not a key/);
    expect(await failure(tab, { do: "navigate", value: "javascript:alert(1)" })).toContain("Cannot navigate");
    expect(await tab.read("out.textContent")).toBe("1");
  });

  test("a step waits until its target appears and is enabled; wait sees things come and go", async () => {
    const tab =
      await open(`<button id="go" onclick="setTimeout(() => { spinner.remove(); next.disabled = false }, 300)">Go</button>
    <p id="spinner">Loading</p><button id="next" disabled onclick="done = true">Next</button>`);
    await tab.act(click("Go"), click("Next", { timeout: 20_000 }), { do: "wait", text: "Loading", gone: true });
    expect(await tab.read("done")).toBe(true);
    expect(await failure(tab, { do: "wait", text: "Go", gone: true, timeout: 50 })).toContain("is still there");
  });

  test("a value that the app takes back after a moment is a failure, and a password is never echoed", async () => {
    const tab = await open(`<input aria-label="Name" oninput="setTimeout(() => { this.value = 'reset' }, 300)">
    <input aria-label="Word" type="password" oninput="this.value = this.value.slice(0, 7)">`);
    expect(await failure(tab, { do: "fill", ...field("Name"), value: "Ada" })).toContain('holds "reset"');
    expect(await failure(tab, { do: "fill", ...field("Word"), value: "hunter2hunter2" })).not.toContain("hunter2");
  });

  test("effects outside the outline are told: a class, a refused form, an exception, an ended animation", async () => {
    const tab =
      await open(`<button onclick="document.body.className = 'dark'">Theme</button><button onclick="boom()">Break</button>
    <form><input aria-label="Mail" required><button>Send</button></form>
    <style>@keyframes out { to { opacity: 0 } }</style><p onclick="this.style.animation = 'out 300ms'" onanimationend="this.remove()">Toast</p>`);
    expect(await tab.act(click("Theme"))).toContain("the DOM changed: class of <body.dark>");
    expect(await tab.act(click("Break"))).toMatch(/console error: .*boom is not defined/);
    expect(await tab.act(click("Send"))).toContain('invalid: textbox "Mail"');
    expect(await tab.act(click("Toast"))).toContain("- generic: Toast");
  });

  test("an effect that leaves the outline alone is still no 'no effect', and a ripple is none", async () => {
    const effects = {
      "localStorage.theme = 'dark'": 'changed localStorage "theme"',
      "document.cookie = 'seen=1'": "changed a cookie",
      "console.log('hello')": 'logged "hello"',
      "navigator.sendBeacon('/count')": "sent a beacon",
      "paper.getContext('2d').fillRect(0, 0, 9, 9)": "drew on a canvas",
      "out.append('Saved'); setTimeout(() => out.replaceChildren(), 200)": 'came and went: "Saved"',
      "document.adoptedStyleSheets = [new CSSStyleSheet()]; document.adoptedStyleSheets[0].replaceSync('')":
        "style sheet",
      "print()": "wants to print",
      "this.dataset.focused = ''; const dot = this.appendChild(document.createElement('i')); setTimeout(() => dot.remove(), 200)":
        "no effect seen",
      "window.scrollTo(0, 500)": "the page scrolled",
    };
    const buttons = Object.keys(effects).map((script) => `<button onclick="${script}">Do</button>`);
    const tab = await open(`${buttons.join("")}<canvas id="paper"></canvas><p id="out" style="height: 3000px"></p>`);
    for (const [nth, told] of Object.values(effects).entries())
      expect(await tab.act(click("Do", { nth }))).toContain(told);
  });

  test("a target behind a modal that hides the page names that modal", async () => {
    const tab = await open(
      `<main aria-hidden="true"><button>Buy</button></main><div role="dialog" aria-label="Terms">Read</div>`,
    );
    expect(await failure(tab, { do: "click", ...button("Buy"), timeout: 0 })).toContain('covered by dialog "Terms"');
  });

  test("a field that keeps its old text, or drops a number's point, has not taken the text", async () => {
    const tab = await open(`<input aria-label="Name" value="Grace" oninput="this.value += 'Grace'">
    <input aria-label="Sum" oninput="this.value = this.value.replace('.', '')">`);
    expect(await failure(tab, { do: "fill", ...field("Sum"), value: "1.5" })).toContain('holds "15"');
    expect(await failure(tab, { do: "fill", ...field("Name"), value: "Ada" })).toContain('holds "AdaGrace"');
  });

  test("a page that never goes quiet gets a bounded wait, and what is pending is named", async () => {
    stage.site.route("/never", () => {});
    const tab =
      await open(`<button onclick="out.textContent = 'Saved'">Save</button><button onclick="fetch('/never')">Hang</button>
    <button onclick="setTimeout(() => {}, 600000)">Later</button><p id="out"></p><script>
    natives = () => [setTimeout, requestAnimationFrame, HTMLElement.prototype.focus, Response.prototype.json];
    before = natives();
    spin = () => { (function frame() { out.dataset.n = Math.random(); requestAnimationFrame(frame) })(); (function poll() { setTimeout(poll, 20) })() };
  </script>`);
    expect(await tab.act(click("Later"))).toContain("still pending: a 600000 ms timer");
    await tab.read("spin()");
    const saved = await tab.act(click("Save"));
    expect(saved).toContain("+ text: Saved");
    expect(await tab.act(click("Hang"))).toMatch(/GET \/never → pending\nStopped waiting/);
    expect(await tab.read("natives().every((method, index) => method === before[index])")).toBe(true);
  });

  test("one long render is waited out, and is no restless page", async () => {
    const tab = await open(`<button>Render</button><script>
    const { port1, port2 } = new MessageChannel();
    document.querySelector("button").onclick = () => { port2.postMessage(1) };
    port1.onmessage = ({ data }) => {
      for (const end = performance.now() + 600; data === 2 && performance.now() < end; );
      document.body.append("part " + data + ".");
      if (data === 1) port2.postMessage(2);
    };
  </script>`);
    expect(await tab.act(click("Render"))).toMatch(/part 1.part 2.$/);
  });

  test("a wait step sees out a request that a call left pending, and reports its effect", async () => {
    const held = new Promise((resolve) => stage.site.route("/slow", (_, response) => resolve(response)));
    const tab = await open(
      `<button onclick="fetch('/slow').then(() => out.append('Failed'))">Save</button><p id="out"></p>`,
    );
    expect(await tab.act(click("Save"))).toContain("still pending: GET");
    (await held).writeHead(500).end();
    expect(await tab.act({ do: "wait" })).toMatch(/GET \/slow → 500\n\+ text: Failed/);
  });

  test("a navigation that the app stops is a failure, and one that its router takes over is not", async () => {
    const tab = await open(`<p id="out">Home</p><script>navigation.onnavigate = (event) => {
    if (event.destination.url.endsWith("/closed")) event.preventDefault();
    else event.intercept({ handler: async () => { out.textContent = "Routed" } });
  }</script>`);
    expect(await failure(tab, { do: "navigate", value: "/closed" })).toContain("stayed on this page");
    expect(await tab.act({ do: "navigate", value: "/inner" })).toMatch(/url: \/inner\n~ text: Routed/);
  });

  test("a large change is capped, and says so", async () => {
    const tab = await open(
      `<button onclick="list.innerHTML = '<li>Some row</li>'.repeat(2000)">Load</button><ul id="list"></ul>`,
    );
    const report = await tab.act(click("Load"));
    expect(report).toMatch(/… \d+ more lines appeared/);
    expect(report.length).toBeLessThan(2000);
  });

  test("a call outlives documents that redirect at once, and goes back", async () => {
    const last = stage.site.add(
      `<button onclick="done = true">Finish</button><script>console.error("late error")</script>`,
      { title: "Last" },
    );
    const middle = stage.site.add(
      `<script>addEventListener("DOMContentLoaded", () => confirm("Skip?") && location.replace("${last}"))</script>`,
    );
    const tab = await open(`<a href="${middle}" onclick="confirm('Leave?')">Onward</a>`, { title: "First" });
    const report = await tab.act(click("Onward"), click("Finish", { timeout: 20_000 }));
    expect(report).toMatch(
      /2 steps done[\s\S]*"Leave\?" was accepted[\s\S]*navigated: "Last"[\s\S]*console error: late error/,
    );
    expect(report.match(/"Skip\?" was accepted/g)).toHaveLength(1);
    expect(await tab.read("done")).toBe(true);
    expect(await tab.act({ do: "navigate", value: "back" })).toContain('navigated: "First"');
    expect(await tab.act({ do: "navigate", value: "#end" })).toMatch(/url: .*#end/);
    expect(await failure(tab, { do: "navigate", value: "forward" })).toContain("no such entry");
  });

  test("a frame's own navigation is awaited", async () => {
    stage.site.route("/framed", (_, response) =>
      response.setHeader("content-type", "text/html").end("<h1>Arrived</h1>"),
    );
    const tab = await open(`<iframe srcdoc="<a href='/framed'>Inward</a>"></iframe>`);
    expect(await tab.act(click("Inward"))).toContain('+ heading "Arrived"');
  });

  test("the requests and errors of a frame without a launcher are awaited and reported", async () => {
    const script = "fetch('/gone').then(() => { this.textContent = 'Failed'; setTimeout(() => boom()) })";
    const path = stage.site.serve("/bare", `<button onclick="${script}">Load</button>`, "text/html");
    const tab = await open(`<iframe src="${path}"></iframe>`);
    expect(await tab.act(click("Load"))).toMatch(/GET \/gone → 404\nconsole error: .*boom.*\n~ button "Failed"/);
  });

  test("a response that is still streaming is named as pending", async () => {
    stage.site.route("/stream", (_, response) =>
      response.setHeader("content-type", "text/event-stream").write("data: 1\n\n"),
    );
    const tab = await open(`<button>Ask</button><script>document.querySelector("button").onclick = async () => {
    const reader = (await fetch("/stream")).body.getReader();
    while (!(await reader.read()).done) document.body.append("word");
  }</script>`);
    expect(await tab.act(click("Ask"))).toMatch(/\+ text: word\nStopped waiting; still pending: a stream/);
  });

  test("an option's label wins over another's value, and a click on an option takes that very one", async () => {
    const tab = await open(`<select id="size"><option value="0">1<option value="1">2<option value="2">3</select>`);
    await tab.act({ do: "select", role: "combobox", value: "2" });
    expect(await tab.read("size.value")).toBe("1");
    await tab.act({ do: "click", role: "option", name: "3" });
    expect(await tab.read("size.value")).toBe("2");
  });

  test("work is awaited that starts in a frame of a library's own requestAnimationFrame", async () => {
    const tab = await open(`<button onclick="zoom(this)">Zoom</button><script>
    const frame = requestAnimationFrame.bind(window);
    zoom = (button) => {
      button.textContent = "Zooming";
      frame(() => setTimeout(() => { button.textContent = "Zoomed" }, 100));
    };
  </script>`);
    expect(await tab.act({ do: "click", text: "Zoom" })).toContain("Zoomed");
  });

  test("an app's own top-level names do not get in the way", async () => {
    const tab = await open(`<a href="#next">Next</a><input aria-label="Name">
    <button style="margin-left: 400px" onclick="run()">Run</button><p id="out"></p>
    <script>
      const [URL, CSS, history, performance, screen, innerWidth, scrollY] = ["/api", "", [], 1, null, 100, 7];
      Array.from = (items) => [].slice.call(items);
      class Element {}
      function run() { print("Printed"); open(); fetch(URL) }
      function Node() {}
      function Map() {}
      function navigation() {}
      function scrollTo() { throw new Error("The app's own") }
      function print(text) { out.append(text) }
      function open() { out.append(" and opened") }
    </script>`);
    await tab.act({ do: "fill", ...field("Name"), value: "Ada" }, click("Next"));
    const report = await tab.act(click("Run"));
    expect(report).toContain("text: Printed and opened");
    expect(report).not.toMatch(/window|wants to print/);
    await tab.act({ do: "navigate", value: "back" });
    expect(await tab.read("location.hash")).toBe("");
    expect(await tab.exec("Page.scrollTo")).toEqual({ top: 0, left: 0 });
    expect(await tab.exec("DOM.querySelector", { selector: "p" })).toMatchObject({ selector: "#out" });
    expect((await tab.call("page_network")).json.requests).toMatchObject([
      { url: expect.stringMatching(/^http.*api$/) },
    ]);
  });

  test("a call ends though the app has stopped its clock", async () => {
    const tab = await open(`<button onclick="setTimeout(() => {}, 10)">Later</button><script>
    window.performance = { now: () => 0 };
    setTimeout = queueMicrotask = () => 1;
  </script>`);
    expect(await tab.act(click("Later"), { do: "wait", value: 20 })).toContain("2 steps done");
    expect(await failure(tab, click("Never", { timeout: 20 }))).toContain("No visible element");
  });

  test("what a call saw crosses a navigation, also if the password is a word that names a finding", async () => {
    const tab = await open(
      `<input type="password"><button onclick="console.error('Boom'); location.reload()">Go</button>`,
    );
    const report = await tab.act({ do: "fill", selector: "input", value: "consoleErrors" }, click("Go"));
    expect(report).toMatch(/console error: Boom\nnavigated: /);
  });
}
