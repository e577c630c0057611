// Apps that are broken where the steps do not look, and secrets where a report does not expect them.

import { expect, test } from "vitest";
import { useOwnBrowser } from "../support/own-browser.js";
import { check, heading, newProject } from "./support.js";

const stage = useOwnBrowser();
const page = (body) => stage.site.add(body, { head: "" });
const frame = (path, more = "") => `<iframe ${more} src="http://localhost:${stage.site.port}${path}"></iframe>`;
const run = async (project, env) => project.command(["run", "--url", stage.site.url, "--json"], env);
const because = (verdict, words) => ({ verdict, reason: expect.stringContaining(words) });
const click = (text) => ({ do: "click", text });
const NO_ERRORS = { do: "expect", errors: 0 };
const leaving = (script) =>
  `<script>location.replace("${page("<h1>Calm</h1><button>Next</button>")}"); ${script}</script>`;

test("what a redirect, a frame or a file's name hides does not pass", async () => {
  const { site } = stage;
  const lost = page(leaving(`console.error("lost")`));
  site.route("/order", (_, response) => response.writeHead(500, { "content-type": "text/html" }).end(leaving("")));
  site.route("/private", (_, response) => response.writeHead(302, { location: page("<h1>Sign in</h1>") }).end());
  const login = site.serve("/accounts/login/", "<h1>Sign in</h1>", "text/html");
  for (const path of ["/save", "/logout"])
    site.route(path, (_, response) => response.writeHead(302, { location: login }).end());
  const posting = (path, body) =>
    check(page(body), [click("Go"), { do: "expect", request: `POST ${path}`, timeout: 500 }]);
  const form = (path) => `<form method="post" action="${path}"><button>Go</button></form>`;
  site.route("/late", (_, response) => setTimeout(() => response.writeHead(500).end(), 1800));
  site.route("/never", () => {});
  const failing = page(`<script>fetch("/late").then(() => document.body.append("Oops"))</script><body>`);
  const noOops = { do: "expect", text: "Oops", gone: true, timeout: 2500 };
  const project = newProject({
    "at-load": check(lost, [heading("Calm"), NO_ERRORS]),
    "after-click": check(page(`<a href="${lost}">Go</a>`), [click("Go"), NO_ERRORS, click("Next"), heading("Calm")]),
    "after-expectation": check(page(`<a href="${lost}">Go</a>`), [NO_ERRORS, click("Go"), heading("Calm")]),
    form: check(page(`<form method="post" action="/order"><button>Go</button></form>`), [
      click("Go"),
      heading("Calm"),
      { do: "expect", request: "POST /order 2xx", timeout: 100 },
    ]),
    "good-form": check(
      page(
        `<form method="post" action="${page("<h1>Calm</h1>")}"><button onclick="history.replaceState(1, '', '?a')">Go</button></form>`,
      ),
      [
        { do: "navigate", value: "reload" },
        { do: "expect", request: "GET /page-*" },
        click("Go"),
        { do: "expect", request: "POST /page-*" },
      ],
    ),
    socket: check(page(`Hi<script>const chat = new WebSocket("/never"); chat.close(); chat.send("hi")</script>`), [
      NO_ERRORS,
    ]),
    "fetch-turned-away": posting("/save", `<button onclick="fetch('/save', { method: 'POST' })">Go</button>`),
    "form-turned-away": posting("/save", form("/save")),
    "signs-out": posting("/logout", form("/logout")),
    "signed-out": check("/private", [NO_ERRORS]),
    "frame-text": check(page(frame(failing)), [noOops]),
    "frame-request": check(page(frame(failing)), [{ do: "expect", request: "GET /late" }]),
    "frame-error": check(page(`Hi${frame(page("<script>null.inside</script>"), "hidden")}`), [NO_ERRORS]),
    "frame-loading": check(page(`<button onclick='this.outerHTML = ${JSON.stringify(frame("/never"))}'>Go</button>`), [
      click("Go"),
      { ...noOops, timeout: 100 },
    ]),
  });
  project.write(".aiti/checks/misnamed.jsonc", "{}");
  expect((await run(project)).byName).toMatchObject({
    "at-load": because("fail", "lost"),
    "after-click": { ...because("fail", "lost"), step: 2 },
    "after-expectation": { verdict: "pass" },
    form: { verdict: expect.stringMatching(/fail|unknown/), reason: expect.stringContaining("but got POST /order") },
    "good-form": { verdict: "pass" },
    socket: because("fail", "WebSocket that was not open"),
    "fetch-turned-away": because("unknown", "a sign-in page"),
    "form-turned-away": because("unknown", "a sign-in page"),
    "signs-out": { verdict: "pass" },
    "signed-out": because("unknown", 'asked for "/private"'),
    "frame-text": because("fail", "to be gone"),
    "frame-request": because("fail", "/late → 500"),
    "frame-error": because("fail", "reading 'inside'"),
    "frame-loading": because("unknown", "a frame's load"),
    "misnamed.jsonc": because("unknown", "ends in .json"),
  });
});

test("page_act counts the error of a document that redirects as it loads", async () => {
  const tab = await stage.open(`<a href="${page(leaving(`console.error("lost")`))}">Go</a>`);
  const { isError, text } = await tab.call("page_act", { steps: [click("Go"), heading("Calm"), NO_ERRORS] });
  expect([isError, text]).toEqual([true, expect.stringMatching(/Step 3 of 3 .*lost/s)]);
  expect(await tab.act(click("Next"), NO_ERRORS)).toContain("2 steps done");
});

test("a secret shows neither escaped, nor cut short, nor in a picture after its sign-in", async () => {
  const secrets = {
    AITI_SECRET_SIGNS: "Zq7<x>&(it's)@ é",
    AITI_SECRET_LONG: "Zq8-".repeat(120),
    AITI_SECRET_WORD: "Zq9-word-77",
  };
  stage.site.route("/refuse", (_, response) =>
    response.writeHead(400).end("bad: Zq7&lt;x&gt;&amp;(it&#x27;s)@ \\u00e9"),
  );
  const send = `fetch('/refuse?q=' + encodeURIComponent(this.value)); out.textContent = this.value.toUpperCase()`;
  const form = page(`<input aria-label="Invitation" oninput="${send}"><p id="out"></p>`);
  const entering = (secret) => [{ do: "fill", selector: "input", secret }, heading("Done", 100)];
  const project = newProject({
    signs: check(form, entering("SIGNS")),
    long: check(form, entering("LONG")),
    "sign-in": check(page(`<h1>Hi</h1><input type="password" oninput="localStorage.word = this.value">`), [
      { do: "fill", selector: "input", secret: "WORD" },
      heading("Hi"),
    ]),
    shown: check(page("<body><script>document.body.append(localStorage.word)</script>"), [heading("Done", 100)], {
      signIn: "sign-in",
    }),
  });
  const { stdout, stderr, json, byName } = await run(project, secrets);
  expect([json.failed, byName.shown.picture]).toEqual([3, undefined]);
  expect(byName.signs.evidence.join()).toContain("bad: ***");
  expect(stdout + stderr).not.toMatch(/zq\d/i);
});
