import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";

const stage = useStage();
const logsOf = async (tab, args) => (await tab.call("page_logs", { limit: 200, ...args })).json.logs;
const textsOf = async (tab) => (await logsOf(tab)).map(({ text }) => text);
const requestsOf = async (tab) => (await tab.call("page_network")).json.requests;

test("records the console from the first script on, and the bridge keeps it after the tab", async () => {
  const tab = await stage.open(`<script>
    const loop = { list: [1, "a"], map: new Map([[1, 2]]), get lazy() { touched = true } };
    loop.loop = loop;
    console.log("%c%s has %d", "color:red", "cart", 3, loop, 5n, document.body);
    for (const _ of [1, 2, 3]) console.warn("again");
    console.assert(true, "fine");
    console.assert(false, "broken");
    console.info("half \\ud83d", Symbol("s"), Object.create(null));
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    console.debug(proxy);
  </script>`);
  const expected = [
    {
      level: "log",
      text: 'cart has 3 {list: [1, "a"], map: Map {[1, 2]}, lazy: [getter], loop: [circular]} 5n <body>',
    },
    { level: "warn", text: "again", count: 3 },
    { level: "error", text: "Assertion failed: broken" },
    { level: "info", text: "half \ufffd Symbol(s) {}" },
    { level: "debug", text: "[unreadable]" },
  ];
  expect(await logsOf(tab)).toMatchObject(expected);
  expect(await tab.page.evaluate("window.touched")).toBeUndefined();
  await tab.page.close();
  expect(await logsOf(tab)).toMatchObject(expected);
});

test("a logged object reads as it was then, in order, also just before the page leaves", async () => {
  const tab = await stage.open("");
  // Chromium ignores a request to close a tab that is in the middle of a reload.
  const reloaded = tab.page.waitForEvent("load");
  await tab.page.evaluate(() => {
    const cart = { total: 0 };
    for (const level of ["log", "log", "error", "log"]) {
      cart.total++;
      console[level]("cart", cart);
    }
    cart.total = 0;
    location.reload();
  });
  await reloaded;
  await expect.poll(() => textsOf(tab)).toEqual([1, 2, 3, 4].map((total) => `cart {total: ${total}}`));
});

test("records errors with their kind and the app's own stack", async () => {
  const tab = await stage.open(`<img src="/missing.png">
    <script>function report() { console.error("said") } report(); Promise.reject(new RangeError("late"))</script>
    <script>function explode() { null.field } explode()</script>`);
  await expect.poll(() => logsOf(tab)).toHaveLength(4);
  const byKind = Object.fromEntries((await logsOf(tab)).map((row) => [row.kind, row]));
  expect(byKind).toMatchObject({
    "console.error": { text: "said", stack: expect.stringMatching(/^\s+at report /) },
    error: { text: expect.stringContaining("TypeError"), stack: expect.stringContaining("at explode") },
    unhandledrejection: { text: "Unhandled rejection: RangeError: late" },
    resource: { text: `Failed to load <img> ${stage.site.url}/missing.png` },
  });
});

test("an error that an agent's click raises has the app's frames alone", async () => {
  const tab = await stage.open(`<button onclick="pay()">Pay</button>
    <script>function pay() { console.error("declined"); null.total }</script>`);
  await tab.act({ do: "click", text: "Pay" });
  const stacks = (await logsOf(tab)).map(({ stack }) => stack);
  expect(stacks).toEqual([expect.stringContaining("at pay"), expect.stringContaining("at pay")]);
  expect(stacks.join()).not.toContain("aiti-");
});

test("records fetch and XHR: in flight, answered, failed and abandoned", async () => {
  stage.site.serve("/ok", "body", "text/plain", { "content-length": 4 });
  stage.site.route("/hang", () => {});
  stage.site.route("/cut", (request) => request.socket.destroy());
  const tab = await stage.open(`<script>
    fetch(new Request("/ok", { method: "PUT" }));
    fetch("/cut");
    fetch("/hang");
    const reused = new XMLHttpRequest();
    reused.onload = () => { reused.onload = null; reused.open("GET", "/cut"); reused.send() };
    reused.open("post", "/nope");
    reused.send();
  </script>`);
  await expect
    .poll(() => requestsOf(tab))
    .toMatchObject([
      { kind: "fetch", method: "PUT", url: `${stage.site.url}/ok`, status: 200, size: 4, error: null },
      { kind: "fetch", status: 0, error: "TypeError: Failed to fetch" },
      { kind: "fetch", status: null },
      { kind: "xhr", method: "POST", status: 404, statusText: "Not Found" },
      { kind: "xhr", method: "GET", status: 0, error: "network error" },
    ]);
  await expect.poll(() => textsOf(tab)).toEqual(["Unhandled rejection: TypeError: Failed to fetch"]);
  expect((await logsOf(tab))[0].stack).toMatch(/^TypeError: Failed to fetch\n\s+at \S+\/page-\d+:\d+:\d+$/);
  await tab.exec("Page.navigate", { url: stage.site.add("") });
  expect((await requestsOf(tab))[2]).toMatchObject({ status: 0, error: expect.any(String) });
});

test("masks credentials before they leave the page", async () => {
  const cases = [
    ["https://ada:s3cret@example.test/a", "https://***@example.test/a"],
    ["/a?page=2&access_token=s3cret&apiKey=s3cret#code=s3cret", "/a?page=2&access_token=***&apiKey=***#code=***"],
    ["Authorization: Bearer s3cret.s3cret", "Authorization: Bearer ***"],
    ['{"password":"s3 \\"cret","user":"ada"}', '{"password":"***","user":"ada"}'],
    [{ clientSecret: "s3cret", n: 1 }, '{clientSecret: "***", n: 1}'],
    ["jwt eyJhbGciOiJI.eyJzdWIiOiIx.s3cret", "jwt ***"],
    ["/a?pw=s3cret&password2=s3cret&password_confirmation=s3cret", "/a?pw=***&password2=***&password_confirmation=***"],
    ["/in?next=%2Fa%3Ftoken%3Ds3cret&page=2", "/in?next=%2Fa%3Ftoken%3D***&page=2"],
    ["<a>/a?token=s3cret</a>", "<a>/a?token=***</a>"],
    ["authorization: Token secretwords sent", "authorization: Token *** sent"],
    ["Cookie: theme=dark; sid=s3cret sent", "Cookie: *** sent"],
    ["got token: s3cret-s3cret", "got token: ***"],
    [{ secretKey: "s3cret", passwordHint: "cat" }, '{secretKey: "***", passwordHint: "cat"}'],
    [{ body: '{"token":"s3 \\"cret","n":1}' }, String.raw`{body: "{\"token\":\"***\",\"n\":1}"}`],
    ["Authorization: Bearer undefined, token: undefined", "Authorization: Bearer undefined, token: undefined"],
    ["Unexpected token: } in /a?monkey=1&zipcode=2", "Unexpected token: } in /a?monkey=1&zipcode=2"],
  ];
  const tab = await stage.open("");
  await tab.page.evaluate(
    async (values) => {
      for (const value of values) console.log(value);
      await fetch("/ok?token=s3cret");
    },
    cases.map(([given]) => given),
  );
  expect(await textsOf(tab)).toEqual(cases.map(([, masked]) => masked));
  expect((await requestsOf(tab))[0].url).toBe(`${stage.site.url}/ok?token=***`);
});

test("an entered password is masked however it is spelled, also in a frame or once revealed", async () => {
  const inner = stage.site.add('<input type="password" oninput="console.log(this.value)">');
  const tab = await stage.open(`<input type="password"><input type="password"><iframe src="${inner}"></iframe>`);
  const [first, second] = await tab.page.locator("input").all();
  await first.fill('s3cret "one"!');
  await second.fill("two");
  await second.evaluate((field) => field.setAttribute("type", "text"));
  await second.fill("s3cret two");
  await tab.page.frameLocator("iframe").locator("input").fill("s3cret three");
  await tab.page.evaluate(() => {
    const [a, b] = [...document.querySelectorAll("input")].map(({ value }) => value);
    console.log({ a, b }, encodeURIComponent(a), `${new URLSearchParams({ a })}`);
  });
  expect(await textsOf(tab)).toEqual(["***", '{a: "***", b: "***"} *** a=***']);
});

test("a flood keeps the newest rows and counts the rest", async () => {
  const tab = await stage.open(
    '<script>for (let n = 1; n < 2500; n++) console.log(n); console.log("x".repeat(1e6))</script>',
  );
  const { json } = await tab.call("page_logs", { limit: 2 });
  expect(json).toMatchObject({ bufferSize: 1000, dropped: 1500 });
  expect(json.logs.map(({ text }) => text)).toEqual(["2499", `${"x".repeat(4000)}… [996000 more characters]`]);
});

test("a page that never stops logging still answers, and every row is kept or counted", async () => {
  const tab = await stage.open(`<script>
    logged = 0;
    timer = setInterval(() => { for (let n = 0; n < 300; n++) console.debug(++logged, "x".repeat(200)) }, 10);
  </script>`);
  await expect.poll(async () => (await tab.call("page_logs", { limit: 1 })).json.dropped).toBeGreaterThan(1000);
  const { value } = await tab.exec("Runtime.evaluate", { expression: "clearInterval(timer); logged" });
  const { json } = await tab.call("page_logs", { limit: 1 });
  expect(json).toMatchObject({ bufferSize: 1000, dropped: value - 1000 });
  expect(json.logs[0].text).toMatch(new RegExp(`^${value} x`));
});

test("a same-origin frame belongs to its page: its rows go there, and it draws no button", async () => {
  const inner = stage.site.add('<script>console.log("from the frame"); fetch("/nope")</script>');
  const tab = await stage.open(`<iframe src="${inner}"></iframe>`);
  expect(await textsOf(tab)).toEqual(["from the frame"]);
  expect(await requestsOf(tab)).toHaveLength(1);
  expect((await stage.bridge.agent("sessions")).filter(({ url }) => url.endsWith(inner))).toEqual([]);
  expect(await tab.page.frames()[1].locator("aiti-ui").count()).toBe(0);
});

test("the app sees the same page with the launcher as without", async () => {
  const probe = () => ({
    globals: Object.keys(window),
    stored: [localStorage.length, sessionStorage.length, document.cookie],
    trees: [document.body.outerHTML, document.styleSheets.length, document.adoptedStyleSheets.length],
    size: [document.documentElement.scrollWidth, document.documentElement.offsetHeight],
    functions: [fetch, console.log, confirm, XMLHttpRequest.prototype.open].map((each) => [
      each.name,
      each.length,
      String(each).includes("[native code]"),
    ]),
  });
  const body = "<h1>App</h1>";
  const tab = await stage.open(body);
  await tab.exec("Page.reload");
  await tab.exec("DOM.querySelector", { selector: "h1" });
  const withLauncher = await tab.page.evaluate(probe);
  await tab.page.goto(stage.site.url + stage.site.add(body, { head: "" }));
  await tab.page.evaluate("sessionStorage.clear()");
  expect(withLauncher).toEqual(await tab.page.evaluate(probe));
});

test("with crossorigin on the tag, the app's error handler gets a misused XHR's own message", async () => {
  const { page } = await stage.open(
    "<script>onerror = (message) => { window.heard = message }; new XMLHttpRequest().send()</script>",
    { head: stage.site.launcherTag().replace("<script", "<script crossorigin") },
  );
  expect(await page.evaluate("heard")).toContain("state must be OPENED");
});

test("the app hears nothing of aiti's button, and the human's own dialogs stay the human's", async () => {
  const tab = await stage.open(`<script>
    heard = [];
    for (const type of ["pointerdown", "mousedown", "mouseup", "click"]) addEventListener(type, () => heard.push(type), true);
  </script>`);
  await tab.exec("Runtime.evaluate", { expression: "alert('for the agent')" });
  tab.page.once("dialog", (dialog) => dialog.accept("typed"));
  expect(await tab.page.evaluate("prompt('for the human')")).toBe("typed");
  await tab.page.getByRole("button", { name: "Open aiti" }).click();
  expect(await tab.page.evaluate("heard")).toEqual([]);
});

test("the button comes back when the app replaces its document", async () => {
  const { page } = await stage.open("");
  await page.evaluate('document.documentElement.replaceWith(document.createElement("html"))');
  await page.getByRole("button", { name: "Open aiti" }).waitFor();
  expect(await page.locator("aiti-ui").count()).toBe(1);
});

test("a step reports the XHR calls of a frame without a launcher, answered or not", async () => {
  stage.site.route("/teapot", (_, response) => response.writeHead(418).end());
  stage.site.route("/cut", (request) => request.socket.destroy());
  const ask =
    "for (const path of ['/teapot', '/cut']) { const x = new XMLHttpRequest(); x.open('get', path); x.send() }";
  const frame = stage.site.add(`<button onclick="${ask}">Ask</button>`, { head: "" });
  const tab = await stage.open(`<iframe src="${frame}"></iframe>`);
  const { text } = await tab.call("page_act", { steps: [{ do: "click", text: "Ask" }] });
  expect(text).toContain("request: GET /teapot → 418");
  expect(text).toContain("request: GET /cut → failed (network error)");
});
