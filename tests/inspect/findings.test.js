import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";
import { inspect } from "./support.js";

const stage = useStage();
const VISIBLE = "\nvisible: ";
const ON_WHITE = "position: relative; background: white";
const WHITE = "position: relative; color: white";

/** Markup in which `$` marks the element, and what the report says of it. */
const CASES = [
  [`<div style="${ON_WHITE}"><div class="veil"></div><div $ style="${WHITE}">On a veil</div></div>`, VISIBLE],
  [`<div class="veiled" style="${ON_WHITE}"><div $ style="${WHITE}">On a pseudo-element</div></div>`, VISIBLE],
  ['<div $ style="color: white; background: white; text-shadow: 0 0 2px black">Shadowed</div>', VISIBLE],
  ['<div style="opacity: 0"><div $ popover="manual" style="inset: auto 0 0 auto">Top layer</div></div>', VISIBLE],
  ['<div style="display: contents; opacity: 0"><div $>No box</div></div>', VISIBLE],
  ['<svg height="9"><line $ x2="50" y1="5" y2="5" stroke="red"/></svg>', "\nnot hidden"],
  ['<div $ style="color: white">Snow</div>', "colour of the background: color: white"],
  ['<div $ style="color: oklch(0.5 0.1 20 / 0)">Clear</div>', "hidden: its text is transparent"],
  ['<div $ style="-webkit-text-fill-color: transparent">Unfilled</div>', "transparent: -webkit-text-fill-color"],
  ['<button $ style="font-size: 0; width: 50px; height: 20px">Tiny</button>', "hidden: its text has no size"],
  ['<div $ style="backface-visibility: hidden; transform: rotateY(180deg)">Back</div>', "hidden: it is turned away"],
  ['<div style="opacity: 0.2"><div $ style="opacity: 0.2">Faint</div></div>', "hidden: it has opacity: 0.2"],
  ["<details><summary>One</summary><summary $>Two</summary></details>", "is closed"],
  ['<video height="9"><div $>No video</div></video>', "hidden: it is fallback content"],
  ['<div><template shadowrootmode="open"><slot><b $>Default</b></slot></template>Given</div>', "is fallback content"],
  ['<div $ hidden="until-found">Later</div>', 'hidden: it has hidden="until-found"'],
  ['<svg height="9"><defs><rect $ width="5" height="5"/></defs></svg>', "only where something refers to it"],
  ["<button $ disabled>Off</button>", "unclickable: it is disabled"],
  [
    `<div style="contain: paint"><div $ style="position: relative; z-index: 9">Under</div></div>
    <div style="position: relative; z-index: 1; height: 20px; margin-top: -20px"></div>`,
    "confines what it holds, with contain: paint",
  ],
];

test("what only looks hidden is visible, and what is hidden in a rarer way has its cause", async () => {
  const markup = CASES.map(([html], index) => html.replace("$", `id="case${index}"`)).join("");
  const tab =
    await stage.open(`<style>.veil, .veiled::before { content: ""; position: absolute; inset: 0; background: black }</style>
    ${markup}<script>document.querySelector("[popover]").showPopover()</script>`);
  for (const [index, [html, finding]] of CASES.entries()) {
    expect.soft(await inspect(tab, { selector: `#case${index}` }), html).toContain(finding);
  }
});
