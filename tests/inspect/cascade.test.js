import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { bundle, useStage } from "../support/browser.js";
import { HARD_CASCADE } from "./hard-cascade.js";
import { compareWithBrowser } from "./oracle.js";
import { inspect, lineOf } from "./support.js";

const stage = useStage();
const link = (path, css, headers) =>
  `<link rel="stylesheet" href="${stage.site.serve(path, css, "text/css", headers)}">`;
const linesOf = async (tab, selector, path) => (await inspect(tab, { selector, path })).split("\n  ").slice(1);

test("every element of the hard cases has the rules and the winners that the browser has", async () => {
  const tab = await stage.open(HARD_CASCADE);
  const { rules, differences } = await compareWithBrowser(tab.page);
  expect(differences).toEqual([]);
  expect(rules).toBeGreaterThan(60);

  const matched = async (selector) => (await tab.exec("CSS.getMatchedRules", { selector })).map((rule) => rule.cssText);
  expect(await matched(".box > .asks")).toEqual(["bottom: 1px;", "right: 1px;", "top: 1px;"]);
  expect(await matched(".slotted")).toContain("top: 2px; left: 2px;");
});

test("so has every element of a library of web components", async () => {
  const imports = ["button", "button-group", "card", "input", "switch"].map(
    (name) => `import "@shoelace-style/shoelace/dist/components/${name}/${name}.js";`,
  );
  const theme = createRequire(import.meta.url).resolve("@shoelace-style/shoelace/dist/themes/light.css");
  const script = stage.site.serve("/shoelace.js", await bundle({ contents: imports.join("") }));
  const { page } = await stage.open(`${link("/light.css", readFileSync(theme))}<script src="${script}"></script>
    <style>sl-button::part(base) { color: red } * { margin: 0 }</style>
    <sl-card><sl-button-group><sl-button variant="primary">A</sl-button><sl-button>B</sl-button></sl-button-group>
    <sl-input label="Name"></sl-input><sl-switch checked>On</sl-switch></sl-card>`);
  await page.getByRole("switch").waitFor({ state: "attached" });
  const { rules, differences } = await compareWithBrowser(page);
  expect(differences).toEqual([]);
  expect(rules).toBeGreaterThan(80);
});

const SITE_CSS = `body { line-height: 1.5; color: black }
h1 { font-size: 40px }
a { color: inherit }
@layer base { .back { top: 1px } }
.back { top: revert-layer }
.dim:is(.dark *) { top: 2px }
.card {
  top: 1px;
  @media (width > 1px) {
    top: 3px;
  }
}
@keyframes slide { to { top: 9px } }
.held { animation: slide 1ms forwards; top: 4px !important }`;

test("inherited, reverted, nested and animated values name the rule that gives them", async () => {
  const tab = await stage.open(`${link("/site.css", SITE_CSS)}<h1>Title</h1><a href="#">Link</a><button>Go</button>
    <div class="dark"><p class="back"></p><p class="dim"></p><p class="card"></p><p class="held"></p></div>`);
  const at = (text) => `site.css:${lineOf(SITE_CSS, text)}`;
  for (const [selector, path, ...expected] of [
    ["h1", "css.line-height", `inherited from <body>: body { line-height: 1.5 } ${at("body")}`],
    [
      "a",
      "css.color",
      `a { color: inherit } ${at("a {")}`,
      `inherited from <body>: body { color: black } ${at("body")}`,
    ],
    ["button", "css.color", "No rule of the page sets it."],
    [
      ".back",
      "css.top",
      `.back { top: revert-layer } ${at("revert")}`,
      `.back { top: 1px } ${at("@layer")} @layer base`,
    ],
    [".dim", "css.top", `.dim:is(.dark *) { top: 2px } ${at(".dim")}`],
    [
      ".card",
      "css.top",
      `.card { top: 3px } ${at("@media")} @media (width > 1px)`,
      `overridden: .card { top: 1px } ${at(".card")}`,
    ],
    [".held", "css.top", `.held { top: 4px !important } ${at(".held")}`],
  ]) {
    expect.soft((await linesOf(tab, selector, path)).slice(1), selector).toEqual(expected);
  }
});

test("a sheet of another origin is read if its server allows it, and else no other rule takes its blame", async () => {
  const foreign = (...sheet) => link(...sheet).replace('href="', `href="http://localhost:${stage.site.port}`);
  const tab = await stage.open(`${link("/own.css", "p { display: block }")}
    ${foreign("/cdn.css", "\n.open { display: none }", { "access-control-allow-origin": "*" })}
    ${foreign("/closed.css", ".closed { display: none }")}<p class="open">A</p><p class="closed">B</p>`);
  const origin = `http://localhost:${stage.site.port}`;
  expect(await inspect(tab, { selector: ".open" })).toContain(
    `hidden: it has display: none, by .open (${origin}/cdn.css:2)`,
  );
  expect(await inspect(tab, { selector: ".closed" })).toContain(
    `hidden: it has display: none, perhaps by a rule in ${origin}/closed.css\n`,
  );
  expect(await tab.page.evaluate("document.adoptedStyleSheets.length")).toBe(0);
});
