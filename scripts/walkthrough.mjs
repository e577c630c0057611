// Plays docs/getting-started.md with the real binary, Chromium and opencode, and a scripted model:
//
//   cargo build && node scripts/walkthrough.mjs
//
// It rewrites docs/pictures/ and docs/cockpit.png, and prints the terminal output that the page quotes. Run scripts/install-packages first.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { agentEnv } from "../tests/support/agents.js";
import { aiti, BIN, ROOT, startBridge, until } from "../tests/support/bridge.js";
import { launchBrowser, openCockpit } from "../tests/support/chromium.js";
import { startModel } from "../tests/support/model.js";

const model = await startModel();
const { HOME, ...settings } = agentEnv(model);
// The bridge finds the agents through the login shell.
const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
writeFileSync(join(HOME, ".profile"), profile.join(""));
const bridge = await startBridge({
  command: "demo",
  dataDir: join(HOME, ".aiti"),
  env: { ...settings, HOME, SHELL: "/bin/sh" },
});
const [, app, folder] = await until(() => bridge.child.output.stdout.match(/App +(\S+)\n +Files +(\S+)\n/));
const terminal = { env: bridge.env, cwd: folder };

const viewport = { width: 1280, height: 880 };
const browser = await launchBrowser();
const page = await browser.newPage({ viewport, locale: "en-US" });
page.setDefaultTimeout(60_000);
await page.goto(app);
const cockpit = await openCockpit(page);
await page.getByRole("button", { name: "Dock to the side" }).click();
const button = (name) => cockpit.getByRole("button", { name, exact: true });
const draft = cockpit.getByRole("textbox", { name: "Message" });
const total = (amount) => page.locator("#total", { hasText: amount }).waitFor();

/** Prints text as it would be in a reader's home folder, with the bridge on its default port. */
function print(text) {
  console.log(text.replaceAll(HOME, "/home/you").replaceAll(BIN, "aiti").replaceAll(`:${bridge.port}`, ":8777"));
}

async function type(...words) {
  const { stdout, stderr } = await aiti(words, terminal);
  print(`$ aiti ${words.join(" ")}\n${stdout}${stderr}`);
}

/** The picture leaves out the demo's own guide, to the left of the shop. Its paths are a reader's too. */
async function photograph(name, folder = "docs/pictures") {
  await cockpit.locator("body").evaluate((body, home) => {
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(home, "/home/you");
  }, HOME);
  const { x } = await page.locator("main").boundingBox();
  const clip = { x, y: 0, width: viewport.width - x, height: viewport.height };
  const picture = PNG.sync.read(await page.screenshot({ clip, animations: "disabled" }));
  const smallest = PNG.sync.write(picture, { colorType: 2, filterType: 0, deflateStrategy: 0 });
  writeFileSync(join(ROOT, folder, `${name}.png`), smallest);
}

/** The model makes these moves in turn. Each is given the results so far. */
function script(...moves) {
  // opencode also asks for a title, in a request that offers no tools.
  model.script = ({ results, tools }) => (tools.length ? moves[results.length](results) : { text: "The shop" });
}

const edit = (file, oldString, newString) => ({
  tool: "edit",
  args: { filePath: join(folder, file), oldString, newString },
});

async function signIn() {
  await until(() => bridge.child.output.stdout.includes("coding agent"));
  print(`$ aiti demo\n${bridge.child.output.stdout}`);
  const code = await until(() => cockpit.getByLabel("Pairing code").textContent());
  await photograph("sign-in");
  await type("open", code);
  await draft.waitFor();
}

async function pickTheTotal() {
  await button("Pick element").click();
  await page.getByText("Pick an element").waitFor();
  const { x, y, width, height } = await page.locator("#total").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
  await photograph("pick");
  await page.mouse.click(x + width / 2, y + height / 2);
  await until(async () => (await draft.inputValue()).includes("[element1]"));
}

async function fixTheTotal() {
  script(
    () => ({ tool: "page_snapshot", args: { query: "total" } }),
    () => ({ tool: "read", args: { filePath: join(folder, "basket.js") } }),
    () => edit("basket.js", "sum + item.price", "sum + item.price * item.quantity"),
    () => total("$87.00").then(() => ({ tool: "page_act", args: { steps: [{ do: "wait", text: "$87.00" }] } })),
    () => ({ text: "`subtotal()` left out the quantities. The page shows **$87.00**." }),
  );
  await draft.fill("[element1] is too low");
  await button("Send").click();
  await button("Start opencode").click({ trial: true });
  await page.mouse.move(0, 0);
  await photograph("offer");
  await button("Start opencode").click();
  await button("Undo").waitFor();
  print(`The agent's prompt:\n${model.requests.at(-1).prompt}\n`);
  await photograph("turn");
}

async function undoAndRedo() {
  await button("Undo").click();
  await total("$45.00");
  await button("Redo").waitFor();
  await photograph("undo");
  await button("Redo").click();
  await total("$87.00");
}

async function fixTheCoupon() {
  const steps = [
    { do: "fill", role: "textbox", name: "Coupon", value: "BEANS10" },
    { do: "click", role: "button", name: "Apply" },
  ];
  let reloaded;
  script(
    () => {
      reloaded = page.waitForEvent("load");
      return edit("basket.js", "toUppercase", "toUpperCase");
    },
    () => reloaded.then(() => ({ tool: "page_act", args: { steps } })),
    () => ({ tool: "bash", args: { command: "node --check basket.js", description: "Checks the syntax" } }),
    () => ({ text: "`findCoupon()` had a typo. I applied the coupon, and it takes off **$8.70**." }),
  );
  await page.getByLabel("Coupon").fill("BEANS10");
  await page.getByRole("button", { name: "Apply" }).click();
  await button(/^\[error1\]/).click();
  await draft.fill("[error1] when I apply a coupon");
  await button(/^Context 1 error/).waitFor();
  await page.mouse.move(0, 0);
  await photograph("cockpit", "docs");
  await button(/^Context/).click();
  await cockpit.getByRole("region", { name: "What the agent is told of the page" }).getByText("toUppercase").waitFor();
  await photograph("context");
  await button("Send").click();
  await button("Approve").click({ trial: true });
  await photograph("permission");
  await button("Approve").click();
  await cockpit.getByText("it takes off").waitFor();
}

try {
  await signIn();
  await pickTheTotal();
  await fixTheTotal();
  await undoAndRedo();
  await fixTheCoupon();
  await type("call", "page_act", '{"steps": [{"do": "click", "role": "button", "name": "Check delivery"}]}');
} finally {
  await browser.close();
  await bridge.stop();
  model.stop();
}
