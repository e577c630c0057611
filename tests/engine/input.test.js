// Which element a step takes, whether a person could reach it, and what the pointer and the keys do there.

import { describe, expect, test } from "vitest";
import { button, failure, field } from "./steps.js";
import { inChromium } from "./tabs.js";

const { open, stage } = inChromium();
const click = (name, more) => ({ do: "click", ...button(name), ...more });
const press = (value, more) => ({ do: "press", value, ...more });
/** Notes the text of each button that is clicked, in `hits`. */
const HITS = `<script>hits = []; addEventListener("click", ({ target }) => hits.push(target.textContent))</script>`;
const take = (tab, list = "hits") => tab.read(`${list}.splice(0)`);

describe("words that match only in part", () => {
  test("lose to the exact match that a timer, a request or work out of sight is about to bring", async () => {
    stage.site.route("/menu", (_, response) => setTimeout(() => response.end(), 1700));
    const tab =
      await open(`${HITS}<button>Close all tabs</button><button>Save all files</button><button>Print all</button>
      <button>Print none</button><button>Mail all</button><button id="held" hidden>Mail</button>
      <select id="city"><option>None<option>New York</select>
      <p onmouseenter="setTimeout(() => add('Close'), 300)">Timer<p onmouseenter="fetch('/menu').then(() => add('Save'))">Request
      <p onmouseenter="unseen(() => add('Print'), 200)">Unseen<p onmouseenter="unseen(() => { held.hidden = false }, 1300)">Hidden
      <p onmouseenter="setTimeout(() => city.add(new Option('York')), 200)">Options
      <script>
        const unseen = setTimeout.bind(window);
        add = (textContent) => document.body.append(Object.assign(document.createElement("button"), { textContent }));
      </script>`);
    const hover = (text) => ({ do: "hover", text });
    const patient = { timeout: 30_000 };
    await tab.act(
      ...[hover("Timer"), click("Close", patient), hover("Request"), { do: "click", text: "Save", ...patient }],
      ...[hover("Unseen"), click("Print", patient), hover("Hidden"), click("Mail", patient)],
      ...[hover("Options"), { do: "select", selector: "select", value: "York", ...patient }],
    );
    expect(await take(tab)).toEqual(["Close", "Save", "Print", "Mail"]);
    expect(await tab.read("city.value")).toBe("York");
  });

  test("are taken on a quiet page, but not with `exact` or while the agent's own input is unanswered", async () => {
    stage.site.route("/unanswered", () => {});
    const tab = await open(`${HITS}<button>Close all tabs</button><p onmouseenter="fetch('/unanswered')">More</p>`);
    const now = { timeout: 0 };
    for (const name of ["Close", "close all tabs"]) {
      expect(await failure(tab, click(name, { ...now, exact: true }))).toContain("No visible element");
    }
    await tab.act({ do: "wait", text: "Close", exact: true, gone: true }, click("Close all tabs", { exact: true }));
    expect(await tab.act(click("Close", now))).toContain('"Close" matched button "Close all tabs"');
    expect(await failure(tab, { do: "hover", text: "More" }, click("Close", now))).toMatch(
      /"Close" has no exact match.*waits for GET.*unanswered.*button "Close all tabs"/,
    );
    expect(await take(tab)).toEqual(["Close all tabs", "Close all tabs"]);
  });
});

describe("reach", () => {
  test("what a box hides is marked, is not scrolled to, and fails each step with that box's name", async () => {
    const tab = await open(`${HITS}<body style="overflow-x: hidden">
      <header id="bar" style="display: flex; width: 200px; overflow: hidden"><nav style="min-width: 400px">Menu</nav>
        <button>Pay</button><input aria-label="Code"></header>
      <div id="card" style="height: 40px; overflow: clip"><p style="height: 90px">Text</p><button>More</button></div>
      <div id="outer" style="height: 50px; overflow: hidden"><div style="height: 200px; overflow: auto">
        <div style="height: 900px"></div><button>Last</button></div></div>
      <iframe scrolling="no" srcdoc="<div style='height: 900px'></div><button>Framed</button>"></iframe>
      <button style="margin-left: 3000px">Wide</button>`);
    const outline = await tab.snapshot();
    for (const name of ["Pay", "More", "Last", "Wide"]) expect(outline).toMatch(new RegExp(`"${name}".*\\[clipped]`));
    const cause = (step) => failure(tab, { ...step, timeout: 0 });
    for (const step of [
      click("Pay"),
      { do: "fill", ...field("Code"), value: "1" },
      { do: "scroll", text: "Pay" },
      { do: "wait", text: "Pay" },
      { do: "drag", text: "Text", to: { text: "Pay" } },
    ]) {
      expect(await cause(step)).toMatch(/is clipped by <header#bar>, which hides its overflow \(200×/);
    }
    expect(await cause(click("More"))).toContain("clipped by <div#card>");
    expect(await cause(click("Last"))).toContain("clipped by <div#outer>");
    expect(await cause(click("Framed"))).toContain("clipped by its frame");
    expect(await cause(click("Wide"))).toMatch(/clipped by the viewport.*overflow-x: hidden/);
    expect(await tab.act({ do: "scroll", value: "right" })).toContain("did not scroll, as its overflow is hidden");
    expect(await tab.read("[hits, bar.scrollLeft, outer.scrollTop, scrollX]")).toEqual([[], 0, 0, 0]);
  });

  test("what escapes a box, shows in part, scrolls inside it or follows the wheel is reached", async () => {
    const tab = await open(`${HITS}<style>.box { height: 60px; overflow: hidden } .gap { height: 900px }</style>
      <div class="box"><div class="gap"></div><button style="position: absolute; top: 2000px">Escapes</button></div>
      <div class="box"><div style="height: 55px"></div><button style="display: block; height: 300px">Sliver</button></div>
      <div class="box"><div style="height: 400px; overflow: auto"><div class="gap"></div><button>Inner</button><div class="gap"></div></div></div>
      <div dir="rtl" style="overflow: auto"><button style="margin-right: 3000px">Reversed</button></div>
      <div style="height: 60px; overflow: auto; scale: 0.5 -0.5"><div class="gap"></div><button>Mirrored</button></div>
      <div class="box" onwheel="this.scrollTop += event.deltaY / 2; return false"><div class="gap"></div><button>Wheel</button></div>`);
    const names = ["Escapes", "Sliver", "Inner", "Reversed", "Mirrored", "Wheel"];
    expect((await tab.snapshot()).match(/"\w+"(?=.*\[clipped])/g)).toEqual(['"Wheel"']);
    await tab.act(...names.map((name) => click(name)));
    expect(await take(tab)).toEqual(names);
    await tab.read(
      "[...document.querySelectorAll('.box')].at(-1).scrollTop = 0; onpointerup = ({ target }) => hits.push(target.textContent)",
    );
    await tab.act({ do: "drag", text: "Mirrored", to: { text: "Wheel" } });
    expect(await take(tab)).toEqual(["Wheel"]);
  });

  test("the rows that aiti's own wheel moves into and out of sight are no part of the report", async () => {
    const rows = Array.from({ length: 50 }, (_, row) => `<p><button>Row ${row}</button></p>`).join("");
    const tab = await open(`<div style="height: 90px; overflow: hidden" onclick="event.target.disabled = true"
      onwheel="this.scrollTop += event.deltaY; return false">${rows}</div>`);
    const changes = (await tab.act(click("Row 40"))).match(/^[~+-] .*/gm);
    expect(changes).toEqual([expect.stringMatching(/^~ button "Row 40" \[ref=e\d+] \[disabled]/)]);
  });

  test("what shows under the pointer, follows another scrollbar or lies in a page that scrolls by script is reached", async () => {
    const far = (name) => `<div style="height: 900px"></div><button>${name}</button>`;
    const tab = await open(`${HITS}<body style="overflow: hidden">
      <style>.box { height: 60px; overflow: hidden } nav.box:hover { overflow: auto } .card:hover button { translate: 0 -900px }</style>
      <nav class="box">${far("Sidebar")}</nav><div class="box card">${far("Card")}</div>
      <div class="box" id="frozen">${far("Frozen")}</div>
      <div class="box" style="overflow: auto" onscroll="frozen.scrollTop = this.scrollTop">${far("Cell")}</div>
      <div class="box" onwheel="this.scrollTop += event.deltaY; event.stopPropagation()">${far("Awaited")}</div>
      ${far("Page")}<div role="dialog" aria-label="Terms" style="position: fixed; inset: 30%" hidden></div>`);
    await tab.act(click("Sidebar"), click("Card"), click("Frozen"), { do: "wait", text: "Awaited" });
    await tab.read("document.querySelector('[role=dialog]').hidden = false");
    expect(await failure(tab, click("Page", { timeout: 0 }))).toMatch(/does not scroll while dialog "Terms"/);
    await tab.read("document.querySelector('[role=dialog]').remove(); onwheel = (turn) => scrollBy(0, turn.deltaY)");
    await tab.act(click("Page"));
    expect(await take(tab)).toEqual(["Sidebar", "Card", "Frozen", "Page"]);
  });

  test("a target is freed from a fixed header, and found with display: contents and in turned frames", async () => {
    const inner = stage.site.serve(
      "/turned",
      `<body style="margin: 0"><div style="height: 600px"></div><button style="margin-left: 150px; width: 12px; height: 12px; padding: 0"
        aria-label="Turned" onclick="top.hits.push([event.offsetX, event.offsetY].every((px) => Math.abs(px - 4) <= 2))"></button>`,
      "text/html",
    );
    const tab = await open(`${HITS}<div style="position: fixed; inset: 0 0 30%; background: white">Header</div>
      <div style="height: 2000px"></div><button>Under</button><div style="height: 2000px"></div>
      <button style="display: contents">Boxless</button><div style="height: 2000px"></div>
      <div style="rotate: 20deg; width: 400px"><iframe style="transform: rotate(100deg) scale(1.2, 0.9); border: 7px solid; padding: 5px"
        srcdoc="<iframe style='scale: -1 1' src='${inner}'></iframe>"></iframe></div><div style="height: 2000px"></div>`);
    await tab.act(click("Under"), click("Boxless"), click("Turned"));
    expect(await take(tab)).toEqual(["Under", "Boxless", true]);
  });

  test("a target that a script sways for ever is clicked", async () => {
    const tab = await open(`${HITS}<button id="buoy">Buoy</button><script>
      let frames = 0;
      (function sway() { buoy.style.translate = "0 " + (frames++ % 997) / 200 + "px"; requestAnimationFrame(sway) })();
    </script>`);
    await tab.act(click("Buoy", { timeout: 20_000 }));
    expect(await take(tab)).toEqual(["Buoy"]);
  });

  test("a target is clicked once it has stopped, whatever moves it", async () => {
    const tab = await open(`<style>@keyframes pulse { to { scale: 1.1 } }</style><div id="above"></div>
      <button id="mover" style="position: relative; left: 0" onclick="hits.push(isMoving())">Mover</button>
      <button style="animation: pulse 1s infinite" onclick="hits.push('pulse')">Pulse</button>
      <script>
        hits = [];
        const animate = (element, keyframes, duration) => {
          const animation = element.animate(keyframes, duration);
          isMoving = () => animation.playState === "running";
          return animation.ready.then(() => {});
        };
        const steps = (schedule) => new Promise((begun) => {
          let count = 0;
          isMoving = () => count < 25;
          const step = () => {
            mover.style.left = ++count + "px";
            if (count === 3) begun();
            if (isMoving()) schedule(step);
          };
          step();
        });
      </script>`);
    for (const start of [
      "steps(requestAnimationFrame)",
      "steps((step) => setTimeout(step, 20))",
      "animate(mover, { translate: '200px' }, 500)",
      "animate(above, { height: ['0px', '200px'] }, 500)",
    ]) {
      await tab.read(start);
      await tab.act(click("Mover", { timeout: 30_000 }));
    }
    await tab.act(click("Pulse"));
    await tab.read("animate(mover, { translate: '900px' }, 600000)");
    expect(await failure(tab, click("Mover", { timeout: 0 }))).toContain("is still moving");
    expect(await take(tab)).toEqual([false, false, false, false, "pulse"]);
  });

  test("a still target waits for no frame", async () => {
    const tab =
      await open(`<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">o</p>
      <button onclick="out.textContent = ids.push(frame(() => {}))">Still</button><p id="out"></p><script>ids = []; const frame = requestAnimationFrame.bind(window)</script>`);
    await tab.act(click("Still"), click("Still"), click("Still"), { do: "wait", value: 0 });
    // A frame that aiti asks for takes an id.
    expect(await tab.read("ids")).toEqual([1, 2, 3]);
  });
});

describe("fields", () => {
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
});

describe("beside real input in the same browser", () => {
  /** Notes these events with these properties, in `events`. */
  const recorder = (types, properties) => `<script>
    events = [];
    for (const type of ${JSON.stringify(types.split(" "))}) addEventListener(type, (event) => {
      const flags = ["ctrlKey", "shiftKey", "altKey", "metaKey"].filter((flag) => event[flag]);
      events.push([type, ...${JSON.stringify(properties.split(" "))}.map((name) => event[name] ?? "-"), ...flags].join(" "));
    });
  </script>`;

  test("buttons, modifiers and places send the same events", async () => {
    const types = "keydown keyup pointerdown mousedown contextmenu pointerup mouseup click auxclick dblclick";
    const tab = await open(`${recorder(types, "code button buttons detail offsetX offsetY")}
      <div id="pad" style="width: 200px; height: 100px" oncontextmenu="return false"></div>`);
    for (const [action, button, modifiers] of [
      ["click", "left", []],
      ["click", "right", []],
      ["click", "middle", ["Alt"]],
      ["click", "left", ["Control"]],
      ["dblclick", "left", ["Shift"]],
      ["dblclick", "right", []],
    ]) {
      await tab.page[action]("#pad", { button, modifiers, position: { x: 30, y: 20 } });
      const real = await take(tab, "events");
      await tab.act({ do: action, selector: "#pad", button, modifiers: modifiers.join("+"), at: "30,20" });
      expect(await take(tab, "events")).toEqual(real);
    }
  });

  test("each code of the US layout sends the same events and text", async () => {
    const tab = await open(
      `${recorder("keydown keypress keyup", "key code keyCode location")}<textarea id="pad"></textarea>`,
    );
    const sides = ["Shift", "Control", "Alt", "Meta"].flatMap((name) => [name, `${name}Left`, `${name}Right`]);
    const signs = "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash Space";
    const chords = [
      ...sides,
      ...`KeyA Digit3 ${signs}`.split(" ").flatMap((code) => [code, `Shift+${code}`]),
      ...["Enter", "Add", "Subtract", "Multiply", "Divide", ..."0123456789"].map((name) => `Numpad${name}`),
      ..."ShiftRight+Digit1 ControlLeft+KeyE Control+Shift NumLock ScrollLock Pause CapsLock F2 Backspace".split(" "),
    ];
    const outcome = async () => [await take(tab, "events"), await tab.read("[pad.value, (pad.value = '')][0]")];
    await tab.page.focus("#pad");
    for (const chord of chords) await tab.page.keyboard.press(chord);
    const real = await outcome();
    await tab.act(...chords.map((chord) => press(chord)));
    expect(await outcome()).toEqual(real);
  });

  test("copy, cut and paste send the same events, and leave the system's clipboard alone", async () => {
    const tab = await open(`${recorder("copy cut paste beforeinput input", "inputType")}
      <input id="from" value="one"><textarea id="to"></textarea><div id="rich" contenteditable></div><input id="own" value="human">
      <input id="api" onkeydown="if (event.key === 'c') navigator.clipboard.writeText('by the app');
        if (event.key === 'v') navigator.clipboard.readText().then((text) => { this.value = text }); return false">
      <button onclick="navigator.clipboard.writeText('/link').catch(() => {})">Copy link</button>
      <input id="data" oncopy="event.clipboardData.setData('text/plain', 'supplied'); return false">`);
    const keys = [
      ...["a", "c"].map((key) => ["#from", key]),
      ...["v", "v", "a", "x"].map((key) => ["#to", key]),
      ["#rich", "v"],
    ];
    const outcome = async () => [await take(tab, "events"), await tab.read("[to.value, rich.textContent]")];
    for (const [selector, key] of keys) await tab.page.press(selector, `ControlOrMeta+${key}`);
    const real = await outcome();
    expect(real[1]).toEqual(["", "oneone"]);
    for (const key of ["a", "x"]) await tab.page.press("#own", `ControlOrMeta+${key}`);
    await tab.read("rich.textContent = ''; events.length = 0");

    const on = (selector, key) => press(`Mod+${key}`, { selector });
    expect(await failure(tab, on("#to", "v"))).toContain("the human's clipboard is not read");
    expect(await tab.act(...keys.map((pair) => on(...pair)))).toContain("copied 3 characters");
    expect(await outcome()).toEqual(real);
    await tab.act(on("#api", "c"), on("#to", "v"), on("#data", "c"), on("#api", "v"));
    await tab.page.press("#own", "ControlOrMeta+v");
    expect(await tab.read("[to.value, api.value, own.value]")).toEqual(["by the app", "supplied", "human"]);
    await tab.act(click("Copy link"), on("#from", "a"), on("#from", "v"));
    expect(await tab.read("from.value")).toBe("/link");
  });
});

describe("a step's arguments", () => {
  test("`at` places both ends of a drag, also far inside a box that scrolls", async () => {
    const tab =
      await open(`<div id="tool" style="width: 50px; height: 50px" onpointerdown="ends.push(event.offsetX, event.offsetY)"></div>
      <div style="height: 200px; overflow: auto"><div id="sheet" style="width: 5000px; height: 5000px"
        onpointerup="ends.push(event.offsetX, event.offsetY, event.shiftKey)"></div></div><script>ends = []</script>`);
    const drag = (at) => ({ do: "drag", selector: "#tool", at: "5,6", to: { selector: "#sheet", at } });
    await tab.act({ ...drag("300,40"), modifiers: "Shift" }, drag("2000,3000"));
    expect(await take(tab, "ends")).toEqual([5, 6, 300, 40, true, 5, 6, 2000, 3000, false]);
    expect(await failure(tab, { ...drag("6000,1"), timeout: 0 })).toMatch(/lies outside <div#sheet>.*5000×5000/);
    expect(await take(tab, "ends")).toEqual([]);
  });

  test("the menu keys open the app's menu, and modifiers choose several options of a select", async () => {
    const tab = await open(`<button oncontextmenu="menus++; return false">File</button><button>Plain</button>
      <select id="many" multiple><option>A<option>B<option>C<option>D</select><script>menus = 0</script>`);
    await tab.act(press("ContextMenu", button("File")), press("Shift+F10"));
    expect(await tab.read("menus")).toBe(2);
    expect(await tab.act(click("Plain", { button: "right" }))).toContain("left the context menu to the browser");
    const option = (name, modifiers) => ({ do: "click", role: "option", name, modifiers });
    await tab.act(option("A"), option("C", "Shift"), option("B", "Mod"));
    expect(await tab.read("[...many.selectedOptions].map(({ value }) => value)")).toEqual(["A", "C"]);
  });

  test("one that the step does not use stops the call before it starts, and a blank one does not", async () => {
    const tab = await open(`${HITS}<button>Go</button>`);
    const report = await failure(tab, click("Go"), click("Go", { value: "right" }));
    expect(report).toContain("Step 2 (click) is not valid, so nothing ran.");
    expect(await take(tab)).toEqual([]);
    const blanks = { value: "", gone: false, exact: false, nth: 0, button: "left", modifiers: "", at: "" };
    await tab.act(click("Go", { ...blanks, to: { exact: false, nth: 0, at: "" } }), { do: "wait", ...blanks });
    expect(await take(tab)).toEqual(["Go"]);
  });
});
