import { expect, test } from "vitest";
import { aiti } from "../support/bridge.js";
import { signIn, useStage } from "../support/browser.js";
import { assist } from "../window/helpers.js";
import { historyOf, onDisk } from "./disk.js";

const stage = useStage();
const JWT = `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ${"Qz9".repeat(400)}.c2lnbmF0dXJlLTE`;
const logsOf = async (tab) => (await tab.call("page_logs")).json.logs.map(({ text }) => text);

/** Nothing in it says "password" once the field is revealed. */
const passwordForm = (show, value = "") => `<p><input type="password" value="${value}"></p>
  <button onclick="const old = this.getRootNode().querySelector('input'); ${show}">Show</button>`;
const RETYPE = "old.type = 'text'";
const SWAP = "old.replaceWith(Object.assign(document.createElement('input'), { value: old.value }))";
const fromScript = (script, html) => `<div id="box"></div><script>${script} = ${JSON.stringify(html)}</script>`;

const PLACES = {
  document: [(html) => html, (page) => page],
  "shadow root": [(html) => fromScript("box.attachShadow({ mode: 'open' }).innerHTML", html), (page) => page],
  "frame without the launcher": [
    (html) => `<iframe src="${stage.site.add(html, { head: "" })}"></iframe>`,
    (page) => page.frameLocator("iframe"),
  ],
};

test.each(Object.keys(PLACES))("in a %s, a revealed password is masked in the first snapshot", async (place) => {
  const [wrap, scopeOf] = PLACES[place];
  // Too short to be masked by its value alone.
  for (const [html, typedBefore, typedAfter] of [
    [passwordForm(RETYPE), "plum"],
    [passwordForm(SWAP), "plum"],
    [passwordForm(SWAP, "plum")],
    [passwordForm(SWAP), "", "plum"],
  ]) {
    const tab = await stage.open(wrap(html));
    const scope = scopeOf(tab.page);
    if (typedBefore) await scope.locator("input").fill(typedBefore);
    await scope.getByRole("button", { name: "Show" }).click();
    if (typedAfter) await scope.locator("input").fill(typedAfter);
    expect(await tab.snapshot()).toMatch(/textbox \[ref=\w+\].*: ••••••/);
  }
});

test("every part masks what the human entered, also where the app repeats it as text", async () => {
  const secrets = { a: "tr0ub&4dor", b: "1234 5678 9012", c: "493817", d: "737", e: "first-try" };
  const tab = await stage.open(`<dialog open><input id="a" type="password"><label>Card number <input id="b"></label>
    <input id="c" autocomplete="one-time-code"><input id="d" name="cvc" type="number"><input id="who" aria-label="Name">
    <p id="echo"></p><button onclick="a.type = 'text'; a.setAttribute('value', a.value); console.log(echo.textContent =
      echo.title = document.title = ['first-try', a.value, b.value, c.value].join(' '))">Show</button></dialog>`);
  await tab.page.locator("#a").fill(secrets.e);
  for (const id of "abcd") await tab.page.locator(`#${id}`).fill(secrets[id]);
  await tab.page.locator("#who").fill("Ada Lovelace");
  await tab.page.getByRole("button", { name: "Show" }).click();

  const results = [
    await tab.exec("DOM.querySelector", { selector: "#a" }),
    await tab.exec("DOM.querySelector", { selector: "#echo" }),
    await tab.exec("DOM.querySelectorAll", { selector: "p" }),
    await tab.exec("DOM.getOuterHTML", { selector: "dialog" }),
    await tab.exec("DOM.getInnerText", { selector: "dialog" }),
    await tab.exec("Page.getMeta"),
    (await tab.call("self_ui")).json,
    await logsOf(tab),
    await tab.snapshot(),
    (await tab.call("page_act", { steps: [{ do: "fill", selector: "#echo", value: "x", timeout: 0 }] })).text,
    (await stage.bridge.agent("sessions")).map(({ title }) => title),
  ];
  for (const result of results) expect(JSON.stringify(result)).not.toMatch(/tr0ub|5678|493817|"737|: 737|first-try/);
  expect(await tab.snapshot()).toContain(": Ada Lovelace");
});

test("the tab's later documents mask what was entered, and a plain word only in the next one", async () => {
  const echo = stage.site.add(`<p id="said"></p><a href="?again">Again</a><script>
    console.log(said.textContent = ["tr0ub&4dor", "swordfish", location.search].join(" "))</script>`);
  const tab = await stage.open(`<form action="${echo}"><input name="a" type="password"><input name="b" type="password">
    <button>Go</button></form>
    <script>addEventListener("pagehide", () => (localStorage.left = JSON.stringify(sessionStorage)))</script>`);
  await tab.page.locator("[name=a]").fill("tr0ub&4dor");
  await tab.page.locator("[name=b]").fill("swordfish");
  expect(await tab.act({ do: "click", text: "Go" })).toContain("*** *** ?a=***&b=***");
  expect(await logsOf(tab)).toEqual(["*** *** ?a=***&b=***"]);
  const left = await tab.page.evaluate("localStorage.left");
  expect([left.includes("entered"), left.match(/tr0ub|swordfish/)]).toEqual([true, null]);
  expect(await tab.act({ do: "click", text: "Again" })).toContain("*** swordfish ?again");
});

test("a password that is a word or a number is not masked within other words, ids or prices", async () => {
  const tab = await stage.open(`<input id="a" type="password"><input id="b" type="password">
    <p>123456 at %3D123456, id 91234567, sha a123456f, 123456.50 and 0.123456; testing, contesting</p>`);
  await tab.page.locator("#a").fill("123456");
  await tab.page.locator("#b").fill("testing");
  expect(await tab.snapshot()).toContain(
    "*** at %3D***, id 91234567, sha a123456f, 123456.50 and 0.123456; ***, contesting",
  );
});

test("a long page's HTML is masked as far as it is shown", async () => {
  const tab = await stage.open(`<main>${'<input name="cvc" value="737">'.repeat(500)}</main>`);
  for (const maxChars of [100, 8000, 99_000]) {
    const html = await tab.exec("DOM.getOuterHTML", { selector: "main", maxChars });
    expect([html.includes("••••••"), html.includes('"737')]).toEqual([true, false]);
  }
});

test("a field is secret by what names it, and a neighbour of a hidden token is not", async () => {
  const secret = [
    '<label>Enter the 6-digit code <input value="12"></label>',
    '<label for="k">API key (optional)</label><input id="k" value="ab">',
    '<b id="l">Security code</b><input aria-labelledby="l" value="12">',
    '<input name="payment[card_number]" value="12">',
    '<input autocomplete="cc-csc" value="12">',
    '<textarea placeholder="Private key">ab</textarea>',
    '<div><p><input maxlength="1" autocomplete="one-time-code" value="1"></p><p><input maxlength="1" value="2"></p></div>',
  ];
  const ordinary = ["Token name", "Postal code", "Sort key", "Shipping"].map(
    (label) => `<input aria-label="${label}" value="ok">`,
  );
  const tab = await stage.open(`${secret.join("")}${ordinary.join("")}
    <form><input type="hidden" name="csrf_token" value="a1"><input value="ok"></form>`);
  expect(await tab.exec("DOM.getOuterHTML", { selector: "form" })).toContain('name="csrf_token" value="••••••"');
  const values = [...(await tab.snapshot()).matchAll(/textbox.*: (.+)/g)].map(([, value]) => value);
  expect(values).toEqual([...Array(secret.length + 1).fill("••••••"), ...Array(ordinary.length + 1).fill("ok")]);
});

test("a token in page text is masked however the text is cut, and ordinary values are not", async () => {
  const tab = await stage.open(`<p>${JWT}</p><button>${JWT}</button><a href="#" id="more"
    onclick="this.textContent = 'Got ${JWT}'">Sort</a><input aria-label="Password hint" value="my cat">
    <input name="country_code" value="DE"><input name="sort_key" value="price"><p>Password: required</p>`);
  const outline = await tab.snapshot();
  for (const shown of ["my cat", ": DE", ": price", "Password: required"]) expect(outline).toContain(shown);
  const results = [
    outline,
    await tab.act({ do: "click", selector: "#more" }),
    await tab.exec("DOM.getInnerText", { selector: "p", maxChars: 60 }),
    JSON.stringify(await tab.exec("DOM.querySelectorAll", { selector: "p" })),
  ];
  for (const result of results) expect([result.includes("***"), result.match(/eyJ|Qz9/)]).toEqual([true, null]);
});

test("a console argument that follows the name of a secret is masked", async () => {
  const tab = await stage.open(`<script>
    console.log("token", "abc"); console.error("user", "ada", "password:", "two words"); console.log("otp %d", 4938);
    console.log({ private_key: "abc" }); console.log("token", undefined); console.log("/a?sort_key=price&country_code=DE");
    console.log("token", { type: "bearer", value: "q8w7e6" });
  </script>`);
  expect(await logsOf(tab)).toEqual([
    "token ***",
    "user ada password: ***",
    "otp ***",
    '{private_key: "***"}',
    "token undefined",
    "/a?sort_key=price&country_code=DE",
    'token {type: "bearer", value: "***"}',
  ]);
});

test("the redrawn screenshot is the same whichever secrets the page shows", async () => {
  const redraw = async (secret, name) => {
    const field = `<input name="password" value="${secret}">`;
    const tab = await stage.open(`${field}<textarea name="private_key">${secret}</textarea><input value="${name}">
      <p style="font-family: monospace">Bearer ${secret}x</p><iframe srcdoc='${field}'></iframe>`);
    await tab.page.setViewportSize({ width: 600, height: 300 });
    return (await assist(stage.bridge, tab.pageId, "redraw", { maxWidth: 600, format: "png", quality: 1 })).dataUrl;
  };
  const picture = await redraw("a1b2c3d4", "Ada");
  expect((await redraw("z9y8x7w6", "Ada")) === picture).toBe(true);
  expect((await redraw("a1b2c3d4", "Bob")) === picture).toBe(false);
});

test("the history keeps what an agent entered in an ordinary field, and not in a secret one", async () => {
  const tab = await stage.open(`<input id="a"><input id="b" type="password"><input id="c" autocomplete="cc-number">
    <button onclick="location.search = 'p=' + b.value">Go</button>`);
  const fill = (selector, value) => ({ do: "fill", selector, value });
  await tab.call("form_fill", { fields: [{ selector: "#c", value: "9876 5432" }] });
  await tab.act({ do: "type", selector: "#a", value: "ada\tlovelace1815" });
  await tab.act(fill("#a", "Grace Hopper"), fill("#b", "cobol1959"), { do: "click", text: "Go" });
  const { detail } = (await historyOf(stage.bridge)).at(-1);
  expect(detail).toContain(JSON.stringify([fill("#a", "Grace Hopper"), fill("#b", "***")]).slice(0, -1));
  expect(onDisk(stage.bridge, "9876 5432", "lovelace1815", "cobol1959")).toEqual([]);
});

test("the history does not give away a password that was also entered in an ordinary field", async () => {
  const tab = await stage.open('<input id="a"><input id="password" type="password"><p>Running shoes</p>');
  const last = async (...steps) => {
    await tab.call("page_act", {
      steps: steps.map(([selector, value]) => ({ do: "fill", selector, value, timeout: 0 })),
    });
    return (await historyOf(stage.bridge)).at(-1).detail;
  };
  expect(await last(["#a", "root"], ["#password", "root"])).not.toContain("root");
  expect(await last(["#password", "password"])).toContain('"selector":"#password","value":"***"');
  await last(["#absent", "Running shoes"]);
  await tab.snapshot();
  expect((await historyOf(stage.bridge)).at(-1).detail).toContain("Running shoes");
});

test("an open cockpit drops a message that the owner deletes", async () => {
  for (const text of ["keep this", "drop this"]) await stage.bridge.human("push", { text, to: "bot/one" });
  const cockpit = await signIn(stage.context, stage.bridge);
  await cockpit.getByText("drop this").waitFor();
  await aiti(["history", "--delete", "drop this"], { env: stage.bridge.env });
  await expect.poll(() => cockpit.getByText(/(keep|drop) this/).allTextContents()).toEqual(["keep this"]);
});
