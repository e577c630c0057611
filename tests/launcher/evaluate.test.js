import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";

const stage = useStage();

async function open(body, options) {
  const tab = await stage.open(body, options);
  const evaluate = (expression, more) => tab.exec("Runtime.evaluate", { expression, ...more });
  return { ...tab, evaluate, value: async (expression, more) => (await evaluate(expression, more)).value };
}

async function expectEveryForm({ evaluate, value }) {
  expect(await evaluate("answer + 1")).toEqual({ type: "number", value: 43 });
  expect(await value("const half = answer / 2; half; ")).toBe(21);
  expect(await value("if (answer) { return 'early' } return 'late'")).toBe("early");
  expect(await value("const one = await 1; one + 1")).toBe(2);
  expect(await value("const one = await 1\none +\n  2")).toBe(3);
  expect(await value("await 0; 'a;b'.split(';')")).toEqual(["a", "b"]);
  await evaluate("await later(); // hoisted\nasync function later() { 1; 2 }");
  await evaluate("window.sum = 0\nfor (const n of [1, 2])\n  sum += await n");
  expect(await value("sum")).toBe(3);
  expect(await value("(() => { runs++; return runs; })() // once")).toBe(1);
  expect(await evaluate("Promise.resolve(1)")).toMatchObject({ type: "promise", isPromise: true });
  expect(await evaluate("Promise.resolve(1)", { awaitPromise: true })).toEqual({
    type: "number",
    value: 1,
    awaited: true,
  });
  await expect(evaluate("missing.field")).rejects.toThrow("ReferenceError: missing is not defined");
  await expect(evaluate("1 +")).rejects.toThrow("SyntaxError");
  await expect(evaluate("await Promise.reject({ why: 'no' })")).rejects.toThrow('{why: "no"}');
  await expect(evaluate("runs++; JSON.parse('return')")).rejects.toThrow("SyntaxError");
  expect(await value("runs")).toBe(2);
}

const APP = '<script nonce="abc">const answer = 42; let runs = 0</script>';
const withPolicy = (policy, nonce = "") => ({
  headers: { "content-security-policy": policy },
  head: stage.site.launcherTag().replace("<script", `<script nonce="${nonce}"`),
});

test("evaluates expressions, statements and top-level await, each once", async () => {
  await expectEveryForm(await open(APP));
});

test("uses the launcher's nonce where the policy forbids eval, unseen by the app", async () => {
  const tab = await open(APP, withPolicy("script-src 'nonce-abc'; require-trusted-types-for 'script'", "abc"));
  await expectEveryForm(tab);
  expect((await tab.call("page_logs")).json.logs).toEqual([]);
  expect(await tab.page.locator("script").count()).toBe(2);
});

test("works where eval needs Trusted Types", async () => {
  await expectEveryForm(await open(APP, withPolicy("require-trusted-types-for 'script'")));
});

test("names the directive where it has no way to evaluate; the other commands still work", async () => {
  const { url } = stage.bridge;
  const policy = `default-src 'none'; script-src ${url}; connect-src ${url.replace("http", "ws")}`;
  const tab = await open("<p>text</p>", withPolicy(`${policy}; require-trusted-types-for 'script'; trusted-types`));
  await expect(tab.evaluate("1")).rejects.toThrow(/'unsafe-eval' to script-src/);
  expect(await tab.exec("DOM.getOuterHTML", { selector: "p" })).toBe("<p>text</p>");
  const button = await tab.page.getByRole("button", { name: "Open aiti" }).boundingBox();
  expect(button.y).toBeGreaterThan(600);
});

test("values that JSON cannot hold come back marked", async () => {
  const { value, evaluate } = await open('<p id="x" class="big">Hi</p>');
  const odd = `(() => {
    const odd = { big: 10n ** 20n, nan: NaN, none: undefined, f() {}, symbol: Symbol("s"), error: new TypeError("t"),
      date: new Date(0), map: new Map([["k", 1]]), bytes: new Uint8Array([7]), half: "a\\ud800", slash: "\\\\ud800",
      window, p: x, get broken() { throw new Error("no") }, ["__proto__"]: 1 };
    odd.self = odd;
    return odd;
  })()`;
  expect(await value(odd)).toEqual({
    big: "100000000000000000000n",
    nan: "[NaN]",
    none: "[undefined]",
    f: "[function f]",
    symbol: "[Symbol(s)]",
    error: "[TypeError: t]",
    date: "1970-01-01T00:00:00.000Z",
    map: [["k", 1]],
    bytes: [7],
    half: "a\ufffd",
    slash: "\\ud800",
    window: "[Window]",
    p: expect.stringMatching(/^\[<p#x\.big> "Hi" ref=e\d+\]$/),
    broken: "[unreadable: Error: no]",
    ["__proto__"]: 1,
    self: "[circular]",
  });
  expect(await evaluate("undefined")).toEqual({ type: "undefined", value: null });
  expect(await value("({ a: 1 })")).toEqual({ a: 1 });
  expect(await value("{ a: 1, b: 2 }")).toEqual({ a: 1, b: 2 });
});

test("huge values are cut and say so, and an oversize result is refused", async () => {
  const { value } = await open("");
  expect(await value("'x'.repeat(1e6)")).toMatch(/^x+… \[cut; 1000000 characters in all\]$/);
  expect((await value("new Array(1e9)")).at(-1)).toBe("[cut; 1000000000 items in all]");
  const deep = await value("let deep = []; for (let i = 0; i < 1e4; i++) deep = [deep]; deep");
  expect(deep.flat(99)).toEqual(["[cut; nested too deeply]"]);
  await expect(value("'中'.repeat(6e6)", { maxChars: 1e7 })).rejects.toThrow("limit of 16 MiB");
  expect(await value("'still here'")).toBe("still here");
});

test("a dialog that the script raises is accepted and reported", async () => {
  const { evaluate } = await open("");
  expect(await evaluate("prompt('Name?', 'Ada')")).toEqual({
    type: "string",
    value: "Ada",
    dialogs: ['prompt "Name?" was answered with "Ada".'],
  });
  const later = "await new Promise((resolve) => setTimeout(resolve)); confirm('Later?')";
  expect(await evaluate(later)).toMatchObject({ value: true, dialogs: ['confirm "Later?" was accepted.'] });
  await expect(evaluate("alert('Before'); missing")).rejects.toThrow("ReferenceError");
  expect(await evaluate("1")).toEqual({ type: "number", value: 1 });
});

test("evaluation can be turned off, also across a reload", async () => {
  const { exec, value } = await open("");
  expect(await exec("Runtime.setEvalEnabled", { enabled: false })).toEqual({ evalEnabled: false });
  await exec("Page.reload");
  await expect(value("1")).rejects.toThrow("Evaluation is off");
  await exec("Runtime.setEvalEnabled", { enabled: true });
  expect(await value("1")).toBe(1);
});

test("Runtime.fetch uses the page's cookies and stops reading an endless body", async () => {
  stage.site.route("/echo", (request, response) =>
    response.writeHead(418).end(`${request.method} ${request.headers.cookie}`),
  );
  stage.site.route("/type", (request, response) => response.end(request.headers["content-type"]));
  stage.site.route("/endless", (_, response) => response.write("x".repeat(9000)));
  const { exec } = await open(
    '<p></p><script>document.cookie = "a=1"; document.querySelector("p").state = { n: 1 }</script>',
  );
  expect(await exec("Runtime.fetch", { url: "/echo", init: { method: "POST" } })).toEqual({
    status: 418,
    ok: false,
    url: `${stage.site.url}/echo`,
    text: "POST a=1",
  });
  const init = { method: "PUT", body: { a: 1 } };
  expect((await exec("Runtime.fetch", { url: "/type", init })).text).toBe("application/json");
  expect((await exec("Runtime.fetch", { url: "/endless" })).text).toMatch(/^x{1993}… \[cut\]$/);
  expect(await exec("Runtime.getProperties", { selector: "p" })).toEqual({ state: "{n: 1}" });
});
