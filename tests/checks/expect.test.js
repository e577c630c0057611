// `expect` steps, against fixes that work and fixes that only look right.

import { beforeAll, describe, expect, test } from "vitest";
import { useStage } from "../support/browser.js";
import { useOwnBrowser } from "../support/own-browser.js";

const click = (text = "Go") => ({ do: "click", text });
const expects = (fields) => ({ do: "expect", ...fields });
/** For an expectation that cannot come true, so that the test need not wait the default time. */
const briefly = (fields) => expects({ timeout: 100, ...fields });
const button = (script, name = "Go") => `<button onclick="${script}">${name}</button>`;
const OUT = `<p id="out">Ready</p>`;
const post = (path) => `fetch('${path}', {method: 'POST'})`;

function addRoutes({ site }) {
  site.route("/ok", (_, response) => response.end("{}"));
  site.route("/broken", (_, response) => response.writeHead(500).end("no"));
  site.route("/never", () => {});
  site.route("/late", (_, response) => setTimeout(() => response.writeHead(500).end("no"), 1700));
  site.route("/second-fails", (request, response) => response.writeHead(request.url.endsWith("1") ? 200 : 500).end());
}

async function failure(tab, ...steps) {
  const { isError, text } = await tab.call("page_act", { steps });
  expect(isError, text).toBe(true);
  return text;
}

describe("in aiti's browser", () => {
  const stage = useOwnBrowser();
  beforeAll(() => addRoutes(stage));

  test("each kind holds where it is true, and says what is there where it is not", async () => {
    const tab =
      await stage.open(`<h1>Cart</h1><ul><li>Tea <button disabled>Remove</button><li>Milk <button>Remove</button></ul>
      <label>Name <input value="Ann"></label> <label><input type="checkbox" checked style="opacity: 0"> Gift</label>
      <select aria-label="Size"><option value="l">Large</select> <input type="password" aria-label="Pin" value="hunter22">
      <p id="total">Total: <b>15</b><span style="opacity: 0"> Free</span></p><p>Not Saved</p><p>Café</p><p>Welcome, Ann</p><p id="empty"></p>
      <p style="opacity: 0">Faded</p><p style="position: absolute; left: -9999px">Far</p><p hidden>Hidden</p>
      <p style="width: 1px; height: 1px; overflow: hidden">Speck</p><div aria-hidden="true"><p>Behind</p></div>`);
    const held = await tab.act(
      ...[
        { role: "heading", name: "Cart" },
        { text: "Welcome" },
        { text: "Cafe\u0301" },
        { selector: "#total", value: "Total: 15" },
        { selector: "#total", contains: "15" },
        { selector: "#empty", value: "" },
        { text: "Name", value: "Ann" },
        { role: "combobox", value: "Large" },
        { text: "Gift", state: "checked" },
        { role: "button", name: "Remove", row: "Tea", state: "disabled" },
        { role: "button", name: "Remove", nth: 1, state: "enabled" },
        { role: "listitem", count: 2 },
        { text: "Faded", gone: true },
        { selector: ".error", count: 0 },
        { url: "/page-*" },
      ].map(expects),
    );
    expect(held).toContain('15 steps done\n"Welcome" matched');
    for (const [fields, words] of [
      [{ selector: "#total", value: "Total: 1" }, 'but it shows "Total: 15"'],
      [{ selector: "#total", contains: "Free" }, 'but it shows "Total: 15"'],
      [{ text: "Saved" }, /only other words.*"Not Saved"/],
      [{ text: "Total: 1" }, "only other words"],
      [{ text: "Faded" }, "in the DOM only"],
      [{ text: "Far" }, "in the DOM only"],
      [{ text: "Speck" }, "in the DOM only"],
      [{ selector: "[hidden]" }, "in the DOM only"],
      [{ text: "Cafe\u0301", gone: true }, "but the page shows"],
      [{ text: "Behind", gone: true }, "but the page shows"],
      [{ role: "button", name: "Remove", state: "enabled" }, "is ambiguous"],
      [{ role: "heading", state: "unchecked" }, "to be unchecked, but it is enabled"],
      [{ role: "listitem", count: 3 }, "but the page shows 2"],
      [{ role: "heading", name: "Card" }, 'Nearest match: heading "Cart"'],
      [{ url: "/page" }, "but the page is at /page-"],
      [{ selector: "[type=password]", contains: "h" }, "is a secret field"],
    ])
      expect(await failure(tab, briefly(fields)), JSON.stringify(fields)).toMatch(words);
  });

  test("it waits for the outcome, on a page that never goes quiet", async () => {
    const tab = await stage.open(`${OUT}<p id="clock"></p>${button("setTimeout(() => out.textContent = 'Done', 1200)")}
      <script>(function spin() { clock.textContent = performance.now(); requestAnimationFrame(spin); })()</script>`);
    expect(await tab.act(click(), expects({ text: "Done" }))).toContain("2 steps done");
  });

  test.each([
    ["a timer", "setTimeout(() => out.textContent = 'Lost', 700)"],
    ["a slow failed request", `${post("/late")}.then(() => out.textContent = 'Lost')`],
  ])("a value that %s takes back does not hold", async (_, takeBack) => {
    const tab = await stage.open(OUT + button(`out.textContent = 'Saved'; ${takeBack}`));
    const saved = expects({ selector: "#out", value: "Saved", timeout: 1500 });
    expect(await failure(tab, click(), saved)).toContain('but it shows "Lost"');
  });

  test("an absence is judged once the page has settled, and is unknown if it does not", async () => {
    const late = "setTimeout(() => { out.textContent = 'Error'; null.x }, 1200)";
    const tab = await stage.open(
      OUT + button(late) + button("fetch('/never')", "Hang") + button("document.body.innerHTML = ''; null.y", "Crash"),
    );
    expect(await failure(tab, click(), expects({ errors: 0 }))).toMatch(/had 1 error:\n.*reading 'x'/);
    expect(await failure(tab, expects({ errors: 0 }))).toContain("counts from the start of its call");
    expect(await failure(tab, click("Hang"), briefly({ text: "Oops", gone: true }))).toMatch(
      /still waits for GET .*never.*unknown/,
    );
    await tab.act({ do: "navigate", value: "reload" });
    expect(await failure(tab, click("Crash"), briefly({ text: "Oops", gone: true }))).toContain("The page is blank");
  });

  test("a request counts once, from the call's start, by its latest input", async () => {
    const tab = await stage.open(
      OUT +
        button(`${post("/broken")}; out.textContent = 'Saved'`) +
        button(post("/ok"), "Good") +
        button("out.textContent += '.'", "Idle") +
        button("fetch('/second-fails?' + (window.n = (window.n ?? 0) + 1), {method: 'POST'})", "Twice"),
    );
    const ok = { request: "POST /ok 2xx" };
    expect(await failure(tab, click(), expects({ text: "Saved" }), expects({ request: "POST /broken" }))).toMatch(
      /Step 3 of 3 .* but got POST \/broken → 500/,
    );
    expect(await tab.act(click("Good"), click("Idle"), expects(ok), expects({ request: "/ok 200" }))).toContain(
      "4 steps done",
    );
    expect(await failure(tab, click("Idle"), briefly(ok))).toContain("sent no such request");
    expect(await failure(tab, click("Good"), expects(ok), click("Idle"), briefly(ok))).toContain("Step 4 of 4");
    expect(await failure(tab, click("Good"), briefly({ request: "GET /ok" }))).toContain("led to POST /ok → 200");
    expect(await failure(tab, click("Twice"), click("Twice"), expects({ request: "POST /second-fails" }))).toContain(
      "→ 500",
    );
  });

  test("the errors of a load on another origin count", async () => {
    const path = stage.site.add("<script>null.early</script>There", { head: "" });
    const tab = await stage.open(`<a href="http://localhost:${stage.site.port}${path}">Go</a>`);
    expect(await failure(tab, click(), expects({ text: "There" }), expects({ errors: 0 }))).toContain(
      "reading 'early'",
    );
  });
});

describe("in the human's tab", () => {
  const stage = useStage();
  beforeAll(() => addRoutes(stage));

  test("requests and errors of an earlier document count, and so does a form's post", async () => {
    const done = stage.site.add("<h1>Thanks</h1>");
    stage.site.route("/order", (_, response) => response.writeHead(303, { location: done }).end());
    const form = (script) => `<form method="post" action="/order">${button(script)}</form>`;
    const good = await stage.open(button(post("/ok"), "First") + form(""));
    const outcome = [{ url: done }, { text: "Thanks" }, { request: "POST /order 2xx" }].map(expects);
    const steps = [click("First"), click(), ...outcome, expects({ request: "POST /ok" }), expects({ errors: 0 })];
    expect(await good.act(...steps)).toContain("7 steps done");
    const bad = await stage.open(form("console.error('Lost the basket')"));
    expect(await failure(bad, click(), ...outcome, expects({ errors: 0 }))).toMatch(
      /Step 5 of 5 .*\n.*Lost the basket/,
    );
  });
});
