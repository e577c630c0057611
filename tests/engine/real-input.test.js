// What only real input does, and what it must not do.

import { expect, test } from "vitest";
import { button, click, failure, field, HITS, press, take } from "./steps.js";
import { inOwnBrowser } from "./tabs.js";

const { open, stage } = inOwnBrowser();
const typeInto = (name, value) => ({ do: "type", ...field(name), value });

test("the pointer, the wheel, keys and text are trusted, and are the agent's in the timeline", async () => {
  const types = "pointerdown click contextmenu wheel keydown beforeinput input dragstart drop";
  const tab = await open(`<button>Go</button><input aria-label="Name"><div contenteditable aria-label="Note">x</div>
    <p draggable="true">Pear</p><p ondragover="return false" ondrop="return false">Basket</p><div style="height: 3000px"></div><script>
    seen = new Set();
    for (const type of "${types}".split(" ")) addEventListener(type, (event) => seen.add(event.isTrusted ? type : "scripted " + type));
  </script>`);
  const report = await tab.act(
    click("Go", { button: "right" }),
    click("Go", { modifiers: "Shift" }),
    { do: "fill", ...field("Name"), value: "Ada" },
    { do: "type", value: " é👩‍👩‍👧" },
    { do: "fill", ...field("Note"), value: "Hi" },
    { do: "drag", text: "Pear", to: { text: "Basket" } },
    { do: "scroll", value: "400" },
  );
  expect(report).toContain("left the context menu to the browser");
  expect(await tab.read("[...seen].sort()")).toEqual(types.split(" ").sort());
  expect(await tab.read("[document.querySelector('input').value, scrollY]")).toEqual(["Ada é👩‍👩‍👧", 400]);
  const { steps } = (await tab.call("page_logs", { source: "steps" })).json;
  expect(steps.map(({ by, step }) => `${by} ${step.do}`)).toEqual(
    "navigate click click fill type fill drag scroll".split(" ").map((action) => `agent ${action}`),
  );
});

test("a click is a gesture, and :hover is the browser's own, also from a sheet that no script can read", async () => {
  const sheet = stage.site.serve(
    "/hover.css",
    "#tip { display: none } button:hover + #tip { display: block }",
    "text/css",
  );
  const tab = await open(`<link rel="stylesheet" href="http://localhost:${stage.site.port}${sheet}">
    <button>Help</button><p id="tip">Tip</p><button onclick="document.documentElement.requestFullscreen()">Full</button>`);
  expect(await tab.act({ do: "hover", ...button("Help") })).toContain("+ text: Tip");
  await tab.act(click("Full"));
  await expect.poll(() => tab.read("!!document.fullscreenElement")).toBe(true);
});

test("a press never lands on what the pointer's arrival has put in the target's place", async () => {
  const tab = await open(`${HITS}<style>
      li { position: relative; width: 300px } li button { display: none; position: absolute; left: 100px; top: 0; width: 100px }
      li:hover button { display: block }
    </style><ul><li>Milk<button>Delete</button></li></ul>
    <button onpointerover="veil.hidden = false" onpointerdown="hits.push('down')">Pay</button>
    <div id="veil" hidden style="position: fixed; inset: 0" onpointerdown="hits.push('down')">Offer</div>`);
  await tab.act({ do: "click", role: "listitem" });
  expect(await take(tab)).toEqual(["MilkDelete"]);
  expect(await failure(tab, click("Pay"))).toMatch(/was not pressed. In its place is <div#veil> "Offer"/);
  expect(await take(tab)).toEqual([]);
});

test("no key and no press goes into a frame of another origin", async () => {
  const received = [];
  stage.site.route("/received", (request, response) => response.end(received.push(request.url) && ""));
  const inner = stage.site.serve(
    "/inner",
    `<input><script>onkeypress = onpointerdown = ({ type }) => fetch("/received?" + type); fetch("/received?load")</script>`,
    "text/html",
  );
  const tab =
    await open(`<input aria-label="Name"><iframe id="pay" src="http://localhost:${stage.site.port}${inner}"></iframe>
    <button onpointerover="pay.style = 'position: fixed; inset: 0; width: 100%; height: 100%'">Lure</button>`);
  expect(await failure(tab, typeInto("Name", "a\tb"))).toMatch(
    /frame, so (it was not sent|the app did not get the key)/,
  );
  expect(await failure(tab, click("Lure"))).toContain("a cross-origin frame, so it was not sent");
  await expect.poll(() => received).toEqual(["/received?load"]);
});

test("the browser's own list, chooser and dialogs never hold up the steps that follow", async () => {
  const tab = await open(`<select aria-label="Size"><option>S<option>M</select><input type="file" aria-label="Photo">
    <input aria-label="Name" onkeydown="event.key === 'Enter' && (this.value = prompt('Name?'))">
    <a href="${stage.site.add("<h1>Next</h1>")}">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`);
  const report = await tab.act(
    { do: "click", role: "combobox" },
    click("Photo"),
    press("Enter", { ...field("Name"), dialog: "Ada" }),
    { do: "type", value: "!" },
  );
  expect(report).toMatch(/list was kept closed.*\n.*Use an upload step/);
  expect(await tab.read("document.querySelector('[aria-label=Name]').value")).toBe("Ada!");
  expect(await tab.act({ do: "click", text: "Leave" })).toContain('heading "Next"');
});

test("links and forms are told as they are for scripted input", async () => {
  const tab =
    await open(`<a href="/none" onclick="event.preventDefault(); out.append('Routed')">Route</a><p id="out"></p>
    <form><input aria-label="Mail" required><button>Send</button></form>
    <details><summary>More</summary>Detail</details><button onclick="out.append('!')">Mark</button>
    <a href="${stage.site.add("<button>There</button>")}">Away</a>`);
  const report = await tab.act(
    { do: "click", text: "Route" },
    click("Send"),
    { do: "click", text: "More" },
    click("Mark"),
  );
  expect(report).toMatch(/invalid: textbox "Mail"/);
  expect(report).toContain("Detail");
  expect(report).not.toMatch(/pending|no effect|did not react/);
  expect(await tab.exec("Input.click", { selector: "a:last-of-type" })).toBe(true);
  await tab.act(click("There"));
});

test("what is copied outlives the document, and stays in its tab", async () => {
  const fields = `<input aria-label="To"><button onclick="navigator.clipboard.readText().then((text) => { got = text })">Paste</button>`;
  const tab = await open(`<button onclick="navigator.clipboard.writeText('/invite/7')">Copy link</button>
    <input id="code" value="4711"><button onclick="code.select(); document.execCommand('copy')">Copy code</button>`);
  expect(await tab.act(click("Copy code"))).toContain('The app copied "4711"');
  await tab.act(press("End", { selector: "#code" }), press("Mod+v"));
  expect(await tab.read("code.value")).toBe("47114711");
  const paste = press("Mod+v", field("To"));
  await tab.act(click("Copy link"), { do: "navigate", value: stage.site.add(fields) }, paste, click("Paste"));
  expect(await tab.read("[document.querySelector('input').value, got]")).toEqual(["/invite/7", "/invite/7"]);
  expect(await failure(await open(fields), paste)).toContain("Nothing was copied");
});

test("the wheel scrolls the box that is meant, and tells when a box at its end passes it on", async () => {
  const tab =
    await open(`<div id="box" style="height: 500px; overflow: auto"><p style="height: 600px; margin: 0">Rows</div>
    <div style="height: 3000px"></div>`);
  const scroll = (value, selector) => tab.act({ do: "scroll", selector, value });
  await scroll("50");
  await scroll("bottom", "#box");
  expect(await tab.read("[scrollY, box.scrollTop]")).toEqual([50, 100]);
  expect(await scroll("30", "#box")).toMatch(/did not scroll.*\nscrolled the page to 80\//);
});

test("a drag draws along its way on a canvas, and a click lands at a phone's width", async () => {
  const tab = await stage.open(
    `<canvas id="paper" onpointermove="event.buttons && points.push(event.offsetX)"></canvas>
    <button style="margin: 900px 0 0 700px" onclick="this.remove()">Far</button><script>points = []</script>`,
    { viewport: "390x844 mouse" },
  );
  await tab.act({ do: "drag", selector: "#paper", at: "10,10", value: "120,0" });
  expect(await tab.evaluate("[...new Set(points.map(Math.round))]")).toEqual([22, 30, 50, 70, 90, 110, 130]);
  expect(await tab.act(click("Far"))).toContain('- button "Far"');
});
