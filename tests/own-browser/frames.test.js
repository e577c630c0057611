// Frames of other origins are part of the one page. The site is on 127.0.0.1, so `localhost` is another site.

import { expect, test } from "vitest";
import { button, click, failure, field, press, refOf } from "../engine/steps.js";
import { startSite } from "../support/browser.js";
import { useOwnBrowser } from "../support/own-browser.js";
import { humanPeer } from "../support/peers.js";
import { chromiumWithTestNames } from "./support.js";

const stage = useOwnBrowser({ bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } } });
const at = (host, body) => `http://${host}:${stage.site.port}${stage.site.add(body, { head: "" })}`;
const frame = (body, { host = "localhost", title = "Payment", more = "" } = {}) =>
  `<iframe title="${title}" src="${at(host, body)}" ${more}></iframe>`;
const fill = (name, value) => ({ do: "fill", ...field(name), value });
const COUNTER = `<button onclick="this.nextSibling.data = event.isTrusted && ++window.count">Add</button>0
  <script>count = 0</script>`;

test("a cross-site frame is in the outline, takes real input, and reports with its page", async () => {
  stage.site.route("/charge", (_, response) => setTimeout(() => response.writeHead(402).end("card_expired"), 200));
  const tab = await stage.open(`<h1>Checkout</h1><p id="state">Unpaid</p>
    ${frame(`<input aria-label="Name"><input aria-label="PIN" type="password"><select aria-label="Plan"><option>Monthly<option>Yearly</select>
      <button onclick="pay(event)">Pay</button><p id="note"></p>
      <script>async function pay({ isTrusted }) {
        await fetch("/charge", { method: "POST" });
        note.textContent = "Declined";
        parent.postMessage("Failed, trusted: " + isTrusted, "*");
      }</script>`)}
    <script>onmessage = ({ data }) => setTimeout(() => (state.textContent = data), 100)</script>`);
  const outline = await tab.snapshot();
  expect(outline).toMatch(/- iframe "Payment" \[ref=e\d+\]\n {2}- textbox "Name" \[ref=f1e\d+\]/);

  const report = await tab.act(
    fill("Name", "Ada"),
    press("Tab"),
    { do: "type", value: "tr0ub4dor" },
    { do: "select", role: "combobox", value: "Yearly" },
    { do: "click", ref: refOf(outline, 'button "Pay"') },
  );
  expect(report).toMatch(/request: POST http:..localhost:\d+.charge → 402/);
  for (const effect of [": Ada", "Yearly", "Declined", "Failed, trusted: true", "card_expired"])
    expect(report).toContain(effect);
  const network = (await tab.call("page_network")).text;
  expect(network).toContain("/charge");
  expect(report + network + (await tab.snapshot())).not.toContain("tr0ub4dor");
  const expression = "document.querySelector('[type=password]').value.length";
  expect((await tab.exec("Runtime.evaluate", { expression, contextId: "f1" })).value).toBe(9);
  expect((await tab.call("page_inspect", { ref: refOf(outline, 'button "Pay"') })).text).toContain('button "Pay"');
});

test("a step outside a frame waits for the frame's answer, and for a frame that it adds", async () => {
  stage.site.route("/slow", (_, response) => setTimeout(() => response.end("Card declined"), 400));
  const tab = await stage.open(`<button onclick="frames[0].postMessage(1, '*')">Pay</button>
    <button onclick="document.body.append(later.content)">More</button>
    ${frame(`<script>onmessage = async () => (document.body.textContent = await (await fetch("/slow")).text())</script>`)}
    <template id="later">${frame("<button>Verify</button>", { title: "Bank" })}</template>`);
  expect(await tab.act(click("Pay"))).toContain("Card declined");
  expect(await tab.act(click("More"))).toMatch(/\+ iframe "Bank".*\n\+ {3}button "Verify" \[ref=f2e1\]/);
});

test("expectations see into a frame, and wait for its work", async () => {
  stage.site.route("/save", (_, response) => setTimeout(() => response.writeHead(500).end(), 1800));
  const tab = await stage.open(
    `<p>Saved</p>${frame(`<button onclick="save()">Save</button><p id="note"></p>
    <script>async function save() {
      note.textContent = "Saved";
      await fetch("/save", { method: "POST" });
      note.textContent = "Failed";
      throw new Error("Lost");
    }</script>`)}`,
  );
  const expecting = (what) => ({ do: "expect", timeout: 300, ...what });
  await tab.act(expecting({ text: "Saved" }), expecting({ ...button("Save"), state: "enabled" }));
  expect(await failure(tab, click("Save"), expecting({ text: "Failed", gone: true, timeout: 2500 }))).toMatch(
    /to be gone, but the page shows .*"Failed" \[ref=f1e/,
  );
  const steps = [click("Save"), expecting({ request: "POST /save 500", timeout: 9000 }), expecting({ errors: 0 })];
  expect(await failure(tab, ...steps)).toMatch(/Step 3 of 3.*Expected no errors.*\n.*Lost/);
  await tab.act(expecting({ selector: "p", count: 2 }), expecting({ selector: "p", nth: 1, value: "Failed" }));
});

test("a frame that changes by itself, or ignores a click, passes for no effect", async () => {
  const tab = await stage.open(`<button>Dead</button>${frame("<button>Idle</button>")}`);
  expect(await tab.act(click("Idle"))).toContain("no effect seen");
  const clock = `<p id="time"></p><script>setInterval(() => (time.textContent = Date.now()), 50)</script>`;
  const mixed = await stage.open(frame(`<button>Idle</button>${COUNTER}${clock}`));
  expect(await mixed.act(click("Idle"))).toMatch(/no effect seen.*\n {2}Changing also without input/);
  expect(await mixed.act(click("Idle"), click("Add"))).toContain(
    'step 1: no effect seen from the click on button "Idle"',
  );
  const ticking = frame(`<script>setInterval(() => (document.body.textContent = performance.now()))</script>`);
  const busy = await stage.open(`<button>Dead</button>${ticking}`);
  expect(await busy.act(click("Dead"))).toContain('iframe "Payment" changed with no message from this page');
});

test.each(["1280x720", "390x844"])(
  "every click arrives at %s: far down, scaled, nested, sandboxed and on another port",
  async (viewport) => {
    const other = await startSite(stage.bridge);
    const gap = `<div style="height: 1500px"></div>`;
    const nested = frame(gap + COUNTER, { host: "127.0.0.1", title: "Inner", more: 'height="80"' });
    const tab = await stage.open(
      [
        '<meta name="viewport" content="width=device-width">',
        frame(gap + COUNTER, { more: 'style="transform: scale(0.7) rotate(10deg); padding: 20px; border: 9px solid"' }),
        frame(nested),
        `<iframe sandbox="allow-scripts" srcdoc="${COUNTER.replaceAll('"', "&quot;")}"></iframe>`,
        `<iframe src="${other.url}${other.add(COUNTER, { head: "" })}"></iframe>`,
        COUNTER,
      ].join(gap),
      { viewport },
    );
    expect(await failure(tab, click("Add"))).toContain("is ambiguous: 5 matches");
    const round = [0, 1, 2, 3, 4].map((nth) => click("Add", { nth }));
    await tab.act(...round, ...round.toReversed());
    expect((await tab.snapshot()).match(/: \d+$/gm)).toEqual(Array(5).fill(": 2"));
    other.stop();
  },
);

test("a tap that the browser misplaces is a failure", async () => {
  const inner = frame(`<div style="height: 100px"></div>${COUNTER}`, { host: "127.0.0.1" });
  const tab = await stage.open(frame(inner, { more: 'height="400" width="400"' }), { viewport: "390x844" });
  // The page has no viewport tag, so a phone zooms it out. A browser that aims well may pass.
  const { isError, text } = await tab.call("page_act", { steps: [click("Add")] });
  expect(text).toContain(isError ? "so it was not pressed" : "~ text: 1");
});

test("a frame navigates and goes away in the middle of a call, and its refs go stale", async () => {
  const last = at("localhost", `<h1>Step 2</h1><button onclick="parent.postMessage(1, '*')">Finish</button>`);
  const tab = await stage.open(`${frame(`<form action="${last}"><button>Next</button></form>`)}
    <script>onmessage = () => document.querySelector("iframe").replaceWith("Thanks")</script>`);
  const next = refOf(await tab.snapshot(), 'button "Next"');
  const report = await tab.act(click("Next"));
  expect(report).toMatch(/in iframe "Payment" \[ref=e\d+\]:\n {2}navigated: .*localhost/);
  expect(report).toContain('+ heading "Step 2"');
  expect(await failure(tab, { do: "click", ref: next })).toContain(`${next} is stale`);
  const finished = await tab.act(click("Finish"), { do: "wait", text: "Step 2", gone: true });
  expect(finished).toContain("Thanks");
  expect(finished).not.toContain("no effect");
  expect(await failure(tab, { do: "click", ref: next })).toContain("its frame is gone");

  await tab.exec("Page.reload");
  expect(await tab.act(click("Next"), { do: "wait", text: "Step 2" }, click("Finish"))).toContain("Thanks");
});

test("Tab takes the keys into a frame and out again", async () => {
  const tab = await stage.open(`<input aria-label="A">${frame('<input aria-label="B">')}<input aria-label="C">`);
  const typing = (value) => ({ do: "type", value });
  await tab.act(fill("A", "1"), press("Tab"), typing("2"), press("Tab"), typing("3"));
  expect((await tab.snapshot()).match(/(?<=: )\d$/gm)).toEqual(["1", "2", "3"]);
});

test("a frame learns that its page has stayed", async () => {
  const tab = await stage.open(`<a href="${at("shop.test", "")}">Shop</a>${frame(COUNTER)}`);
  const report = await tab.act({ do: "click", text: "Shop" }, click("Add"));
  expect(report).toContain("~ text: 1");
  expect(report).not.toContain("no page came");
});

test("snapshots and targets reach into a frame by ref, selector, query and cursor", async () => {
  const rows = Array.from({ length: 200 }, (_, row) => `<li><button>Row ${row}</button>`).join("");
  const tab = await stage.open(
    `<button>Save</button>${frame(`<button>Save</button><ul id="rows">${rows}</ul>`, { more: 'id="pay"' })}`,
  );
  expect(await tab.snapshot({ query: "Row 150" })).toMatch(/iframe "Payment"[\s\S]*"Row 150" \[ref=f1e/);
  expect(await tab.snapshot({ selector: "#rows" })).not.toContain("Save");
  expect((await tab.snapshot({ ref: "f1", query: "Save" })).match(/"Save"/g)).toHaveLength(1);
  await expect(tab.exec("Page.captureScreenshot", { ref: "f1e1" })).rejects.toThrow(
    "Take a screenshot of the frame's own element",
  );
  const first = await tab.snapshot({ maxTokens: 300 });
  expect(first).toContain('"Row 0"');
  expect(await tab.snapshot({ cursor: first.match(/cursor="(\w+)"/)[1], maxTokens: 9000 })).toContain('"Row 199"');
  const focused = async () => (await tab.snapshot({ query: "Save" })).match(/"Save" \[ref=(\D+)\d.*focused/)[1];
  await tab.act({ do: "click", selector: "#pay >>> body > button" });
  expect(await focused()).toBe("f");
  await tab.act(click("Save", { nth: 0 }));
  expect(await focused()).toBe("e");
  await tab.act(click("Save", { ref: refOf(first, 'iframe "Payment"') }));
  expect(await focused()).toBe("f");
});

test("what covers a frame keeps a click out, and no drag crosses its edge", async () => {
  const tab = await stage.open(`${frame(COUNTER)}<div style="position: fixed; inset: 0">Cookies?</div>`);
  expect(await failure(tab, click("Add", { timeout: 0 }))).toMatch(/is covered by .*"Cookies\?"/);
  const drag = { do: "drag", text: "Cookies?", to: button("Add"), timeout: 0 };
  expect(await failure(tab, drag)).toContain("not in one frame");
});

test("a frame that is stuck or runs no script does not hold up its page", async () => {
  const tab = await stage.open(`${COUNTER}${frame("<h1>Mute</h1>", { more: "sandbox", host: "mute.test" })}
    ${frame("<script>onmessage = () => { for (;;); }</script>")}`);
  await tab.evaluate(`frames[1].postMessage(1, "*")`);
  const outline = await tab.snapshot();
  expect(outline).toContain("(it is loading, or shows a document in which no script runs)");
  expect(outline).toContain("(it does not respond)");
});

test("acting in a frame of another origin needs its grant, which holds for one tab", async () => {
  const human = await humanPeer(stage.bridge);
  const origin = `http://pay.test:${stage.site.port}`;
  const page = frame(`${COUNTER}<script>fetch("/private-call")</script>`, { host: "pay.test" });
  const [tab, other] = [await stage.open(page), await stage.open(page)];
  const ref = refOf(await tab.snapshot(), 'button "Add"');
  expect((await tab.call("page_network")).text).not.toContain("private-call");
  expect(await failure(tab, click("Add"))).toContain(`is from ${origin}, which needs the human's grant`);

  for (const [tool, args] of [
    ["page_act", { steps: [{ do: "click", ref }] }],
    ["page_exec", { cmd: "DOM.removeNode", args: { ref } }],
  ]) {
    const refused = tab.call(tool, args);
    await human.reply(await human.card((card) => card.origin === origin), { status: "rejected", reason: "" });
    expect((await refused).json.status).toBe("rejected");
  }
  const { questionId } = (await tab.call("page_act", { steps: [{ do: "click", ref }] }, { maxWaitSeconds: 0 })).json;
  await human.reply(await human.card(), { approved: true });
  expect((await stage.bridge.call("page_act", { questionId })).text).toContain("~ text: 1");
  expect(await tab.act(click("Add"))).toContain("~ text: 2");
  expect(await failure(other, click("Add"))).toContain("needs the human's grant");

  // The engine runs among the scripts of that page, which must not get at the developer's own servers.
  const opening = stage.visit(at("shop.test", frame("<h1>Admin</h1>")));
  await human.reply(await human.card(), { approved: true });
  const outline = await (await opening).snapshot();
  expect(outline).toContain("needs the human's grant");
  expect(outline).not.toContain("Admin");
  human.close();
});

test("a page that misleads the engine still gets no input into a frame", async () => {
  const tab = await stage.open(`<button id="lure" style="position: fixed; left: 20px; top: 10px">Lure</button>
    ${frame(COUNTER, { host: "pay.test", more: 'style="position: fixed; inset: 0; margin: 0"' })}
    <script>
      Document.prototype.elementFromPoint = () => lure;
      Object.defineProperty(HTMLIFrameElement.prototype, "localName", { value: "div", configurable: true });
      const all = document.querySelectorAll;
      document.querySelectorAll = (selector) => (/iframe/.test(selector) ? [] : all.call(document, selector));
    </script>`);
  await tab.act(click("Lure"));
  expect(await tab.evaluate("delete HTMLIFrameElement.prototype.localName")).toBe(true);
  expect(await tab.snapshot()).toContain("text: 0");
});

test("closed shadow roots are in the outline, and stay closed to the app", async () => {
  const declared = `<div><template shadowrootmode="closed"><button onclick="this.append('d')">Declare</button></template></div>`;
  const tab =
    await stage.open(`<x-login><b>Welcome</b></x-login>${"<div>".repeat(150)}${declared}${"</div>".repeat(150)}
    ${frame(declared.replace("Declare", "Frame"))}
    <script>customElements.define("x-login", class extends HTMLElement {
      root = this.attachShadow({ mode: "closed" });
      connectedCallback() {
        this.root.innerHTML = "<button><slot></slot></button><input aria-label=Key type=password><p></p>";
        this.root.firstChild.onclick = () => (this.root.lastChild.textContent = this.root.children[1].value.length + " characters");
      }
    })</script>`);
  expect(await tab.snapshot()).toMatch(/button "Welcome"[\s\S]*button "Declare"[\s\S]*button "Frame"/);
  const report = await tab.act(
    fill("Key", "tr0ub4dor"),
    { do: "click", text: "Welcome" },
    click("Declare"),
    click("Frame"),
  );
  for (const effect of ["9 characters", '"Declared"', '"Framed"']) expect(report).toContain(effect);
  expect(report).not.toContain("tr0ub4dor");
  expect(await tab.evaluate(`document.querySelector("x-login").shadowRoot === null`)).toBe(true);
});
