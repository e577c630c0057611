import { transform } from "esbuild";
import { expect, test } from "vitest";
import { until } from "../support/bridge.js";
import { useStage } from "../support/browser.js";
import { humanPeer, pagePeer } from "../support/peers.js";
import { inspect, lineOf } from "./support.js";

const stage = useStage();

function openWith(css, body) {
  return stage.open(`<link rel="stylesheet" href="${stage.site.serve("/site.css", css, "text/css")}">${body}`);
}

/** In each case the rule that sets 7px wins, and the browser confirms it. */
const CONTESTS = {
  specificity: ["#specificity { width: 7px }", "p.specificity.specificity { width: 1px }"],
  order: [".order { width: 1px }", ".order { width: 7px }"],
  twins: [".twins { width: 7px; }", ".twins { width: 1px }", ".twins { width: 7px }"],
  important: [".important { width: 7px !important }", "#important { width: 1px }"],
  where: [".where { width: 7px }", ":where(#where) { width: 1px }"],
  list: [".list.list { width: 7px }", "#absent, .list { width: 1px }"],
  unlayered: [".unlayered { width: 7px }", "@layer a { #unlayered { width: 1px } }"],
  layers: ["@layer one, two;", "@layer two { .layers { width: 7px } }", "@layer one { #layers { width: 1px } }"],
  reversed: ["@layer x { .reversed { width: 7px !important } }", "#reversed { width: 1px !important }"],
  nested: ["main {", "  .nested { width: 7px }", "}", ".nested { width: 1px }"],
  media: ["@media (min-width: 600px) { .media { width: 7px } }", "@media (max-width: 599px) { .media { width: 1px } }"],
  container: [
    "@container (width > 400px) { .container { width: 7px } }",
    "@container (width > 600px) { .container { width: 1px } }",
  ],
  scope: ["@scope (main) { .scope { width: 7px } }", "@scope (body) { .scope { width: 1px } }"],
  logical: [".logical { width: 1px }", ".logical { inline-size: 7px }"],
  escaped: [String.raw`.escaped, .\[\&\{\] { content: "}"; width: 7px }`, "/* .escaped { width: 1px } */"],
};

test("the rule that wins, with its line", async () => {
  const lines = ["main { container-type: inline-size; width: 500px }", ...Object.values(CONTESTS).flat()];
  const elements = Object.keys(CONTESTS).map((name) => `<p id="${name}" class="${name}">${name}</p>`);
  const tab = await openWith(lines.join("\n"), `<main>${elements.join("")}</main>`);
  for (const [name, rules] of Object.entries(CONTESTS)) {
    const [, , computed, winner] = (await inspect(tab, { selector: `#${name}`, path: "css.width" })).split("\n");
    const line = lines.indexOf(rules.findLast((rule) => rule.includes("7px"))) + 1;
    expect.soft(computed, name).toBe("  computed width: 7px");
    expect.soft(winner, name).toMatch(new RegExp(`^  (?!overridden|not in).*7px.* site.css:${line}( |$)`));
  }
  const report = await inspect(tab, { selector: "#media" });
  expect(report).toMatch(/\n {2}\.media \{ width: 7px \} site.css:\d+ @media \(min-width: 600px\)/);
  expect(report).toMatch(/not in effect: \.media \{ width: 1px \} site.css:\d+ @media \(max-width: 599px\)/);
  expect(await tab.page.evaluate("document.adoptedStyleSheets.length")).toBe(0);
});

test("inline styles, inheritance, variables, shadow roots, source maps and sheets of other origins", async () => {
  const source = "/* Cards */\n\n.mapped {\n  height: 9px;\n}\n";
  const { code } = await transform(source, {
    loader: "css",
    minify: true,
    sourcemap: "inline",
    sourcefile: "src/cards.css",
  });
  const foreign = `http://localhost:${stage.site.port}${stage.site.serve("/foreign.css", "a { top: 0 }", "text/css")}`;
  const tab = await openWith(
    ":root { --gap: 8px }\nbody { color: red }\n#a { padding: var(--gap); width: 1px; top: var(--absent) }\nx-card::part(title) { width: 7px }",
    `<link rel="stylesheet" href="${stage.site.serve("/min.css", code, "text/css")}"><link rel="stylesheet" href="${foreign}">
    <p id="a" class="mapped" style="width: 50px">A</p>
    <x-card><template shadowrootmode="open"><style>:host { display: block }
      #title { width: 1px; height: 5px } ::slotted(b) { margin: 2px }</style><h2 id="title" part="title">T</h2><slot></slot></template><b>B</b></x-card>`,
  );
  const report = await inspect(tab, { selector: "#a" });
  for (const line of [
    "style attribute { width: 50px }",
    "padding: var(--gap) (= 8px)",
    "(--absent is not defined)",
    "inherited from <html>: :root { --gap: 8px } site.css:1",
    "inherited from <body>: body { color: red } site.css:2",
    "overridden: #a { width: 1px } site.css:3",
    ".mapped { height: 9px } src/cards.css:3",
    `unknown: rules in ${foreign}`,
  ]) {
    expect.soft(report).toContain(line);
  }
  const title = await inspect(tab, { selector: "#title" });
  expect(title).toContain("  x-card::part(title) { width: 7px } site.css:4");
  expect(title).toMatch(/ {2}#title \{ height: 5px \} <style> in \/page-\d+:4 as served/);
  expect(await inspect(tab, { selector: "x-card" })).toContain(":host { display: block }");
  expect(await inspect(tab, { selector: "b" })).toContain("::slotted(b) { margin: 2px }");
});

const CAUSES_CSS = `@media (min-width: 600px) { .menu { display: none } }
.ghost { visibility: hidden }
.faded { opacity: 0 }
.flat { height: 0; overflow: hidden }
.short { height: 30px; overflow: hidden }
.ellipsis { width: 40px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.drawer { position: fixed; top: 0; left: -300px; width: 200px }
.card { position: relative; transform: translateX(0) }
.tip { position: relative; z-index: 999 }
.veil { position: relative; z-index: 2; height: 40px; margin-top: -40px }
.dead { pointer-events: none }
.white { color: white; background: white }
.round { border-radius: 50%; width: 60px; height: 60px }`;

test("why an element is hidden, clipped or covered, and what is to blame", async () => {
  const tab = await openWith(
    CAUSES_CSS,
    `<nav class="menu"><button>Sign out</button></nav><button>Sign out everywhere</button>
    <div class="ghost"><p>Ghost</p></div><div class="faded"><p>Faded</p></div>
    <div hidden><label>Coupon <input></label></div><details><summary>More</summary><p>Terms</p></details>
    <div class="flat"><div>Folded</div></div><div class="short"><div style="height: 90px">Tall</div></div>
    <div class="ellipsis">A very long title</div><aside class="drawer"><a href="#">Drawer</a></aside>
    <div class="card"><div class="tip">Tip</div></div><div class="veil"></div>
    <div class="dead"><button>Pay</button></div><p class="white">Snow</p><button class="round">Round</button>
    <p><span>Row 5</span><b>x</b></p><p style="margin-top: 2000px">Far</p>`,
  );
  const rule = (selector) => `by ${selector} (site.css:${lineOf(CAUSES_CSS, `${selector} {`)})`;
  for (const [target, ...parts] of [
    [
      { role: "button", name: "Sign out" },
      "hidden: <nav.menu>",
      `display: none, ${rule(".menu")} @media (min-width: 600px)`,
    ],
    [{ text: "Ghost" }, "hidden: <div.ghost>", rule(".ghost")],
    [{ text: "Faded" }, "hidden: <div.faded>", rule(".faded")],
    [{ role: "textbox", name: "Coupon" }, "has the hidden attribute"],
    [{ text: "Terms" }, "hidden: <details>", "is closed"],
    [{ text: "Folded" }, "clipped: all of it lies outside <div.flat>", `height: 0px, ${rule(".flat")}`],
    [{ text: "Tall" }, "clipped: its bottom part lies outside <div.short>", `overflow: hidden, ${rule(".short")}`],
    [{ text: "A very long title" }, "clipped: its content needs", `text-overflow: ellipsis, ${rule(".ellipsis")}`],
    [{ text: "Drawer" }, "outside the viewport", `left: -300px, ${rule(".drawer")}`],
    [
      { text: "Tip" },
      "covered: by <div.veil>",
      `z-index: 2, ${rule(".veil")}`,
      "begins a stacking context",
      rule(".card"),
    ],
    [{ text: "Pay" }, "unclickable: <div.dead>", rule(".dead")],
    [{ text: "Snow" }, "has the colour of the background"],
    [{ text: "Round" }, "\nvisible: "],
    [{ text: "Row 5" }, "\nvisible: "],
    [{ text: "Far" }, "out of view"],
    [{ text: "Absent" }, "No element matches", "shown or hidden"],
    [{ selector: "button" }, "has 4 matches", "(hidden)"],
    [{ text: "Far", path: "css.wdith" }, 'no CSS property "wdith"'],
    [{}, "Give page_inspect a target"],
  ]) {
    const report = await inspect(tab, target);
    for (const part of parts) expect.soft(report, JSON.stringify(target)).toContain(part);
  }
  expect(await tab.page.evaluate("scrollY")).toBe(0);
});

test("off loopback, state needs the grant of control, and a path into it asks", async () => {
  const human = await humanPeer(stage.bridge);
  const answer = ({ args }) => ({ title: `state ${args.withState ? "given" : "withheld"}`, details: [] });
  const page = await pagePeer(stage.bridge, { origin: "https://shop.test", answer });
  await human.reply(await human.card(), { approved: true });
  const pageId = await until(() => page.pageId);
  const call = async (path) => (await stage.bridge.call("page_inspect", { pageId, ref: "e1", path })).text;
  expect(await call()).toContain("state withheld");
  expect(await call("css.width")).toContain("state withheld");
  const asking = call("state");
  await human.reply(await human.card(), { approved: true });
  expect(await asking).toContain("state given");
  await Promise.all([page.close(), human.close()]);
});
