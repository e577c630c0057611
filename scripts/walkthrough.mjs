// Plays docs/getting-started.md with the real binary, Chromium and codex, and a scripted model:
//
//   cargo build && node scripts/walkthrough.mjs
//
// It rewrites docs/pictures/, and prints the terminal output that the page quotes. Run scripts/install-packages first.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { agentEnv, HOSTS_BIN } from "../tests/support/agents.js";
import { aiti, BIN, ROOT, run, startBridge, until } from "../tests/support/bridge.js";
import { launchBrowser, openCockpit } from "../tests/support/chromium.js";
import { startModel } from "../tests/support/model.js";

const model = await startModel();
const { HOME, ...settings } = agentEnv(model);
// A task from the cockpit finds its agent through the login shell.
const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
writeFileSync(join(HOME, ".profile"), profile.join(""));
const bridge = await startBridge({
  command: "demo",
  dataDir: join(HOME, ".aiti"),
  env: { ...settings, HOME, SHELL: "/bin/sh" },
});
const [, app, folder] = await until(() => bridge.child.output.stdout.match(/App +(\S+)\n +Files +(\S+)\n/));
const terminal = { env: bridge.env, cwd: folder };

const viewport = { width: 1280, height: 820 };
const browser = await launchBrowser();
const page = await browser.newPage({ viewport, locale: "en-US" });
page.setDefaultTimeout(60_000);
await page.goto(app);
const cockpit = await openCockpit(page);
await page.getByRole("button", { name: "Dock to the side" }).click();
const button = (name) => cockpit.getByRole("button", { name, exact: true });
const draft = cockpit.getByRole("textbox", { name: "Message" });
const task = cockpit.getByRole("region", { name: "Tasks" }).getByRole("listitem").first();
const total = (amount) => page.locator("#total", { hasText: amount }).waitFor();

/** Prints text as it would be in a reader's home folder, with the bridge on its default port. */
function print(text) {
  console.log(text.replaceAll(HOME, "/home/you").replaceAll(BIN, "aiti").replaceAll(`:${bridge.port}`, ":8777"));
}

async function type(...words) {
  const { stdout, stderr } = await aiti(words, terminal);
  print(`$ aiti ${words.join(" ")}\n${stdout}${stderr}`);
}

/** The picture leaves out the demo's own guide, to the left of the shop. */
async function photograph(name) {
  const { x } = await page.locator("main").boundingBox();
  const clip = { x, y: 0, width: viewport.width - x, height: viewport.height };
  const picture = PNG.sync.read(await page.screenshot({ clip, animations: "disabled" }));
  const smallest = PNG.sync.write(picture, { colorType: 2, filterType: 0, deflateStrategy: 0 });
  writeFileSync(join(ROOT, "docs/pictures", `${name}.png`), smallest);
}

/** The model makes these moves in turn. Each is given the results so far. */
function script(...moves) {
  model.script = ({ results }) => moves[results.length](results);
}

function patch(before, after) {
  const lines = ["*** Begin Patch", "*** Update File: basket.js", "@@", `-${before}`, `+${after}`, "*** End Patch"];
  return { tool: "exec_command", args: { cmd: `apply_patch <<'END'\n${lines.join("\n")}\nEND` } };
}

async function signIn() {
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

async function fixTheTotalAsTask() {
  const sum = (amount) => `  return items.reduce((sum, item) => sum + ${amount}, 0);`;
  script(
    () => ({ tool: "page_snapshot", args: { query: "total" } }),
    () => ({ tool: "exec_command", args: { cmd: "grep -n price basket.js" } }),
    () => patch(sum("item.price"), sum("item.price * item.quantity")),
    () => total("$87.00").then(() => ({ tool: "page_act", args: { steps: [{ do: "wait", text: "$87.00" }] } })),
    () => ({ text: "`subtotal()` left out the quantities. The page shows **$87.00**." }),
  );
  await draft.fill("[element1] is too low");
  await button("Run as task").click();
  await cockpit.getByRole("combobox", { name: "Runtime" }).selectOption("codex");
  await button("Start task").click();
  await task.getByRole("region", { name: "Changes" }).getByText("item.quantity, 0").waitFor();
  print(`The agent's prompt:\n${model.requests.at(-1).prompt}\n`);
  await photograph("task");
  await type("task", "list");
  const { tasks } = JSON.parse((await aiti(["task", "list", "--json"], terminal)).stdout);
  await type("task", "show", tasks[0].id);
  return tasks[0].id;
}

async function undoAndRedo(id) {
  await button("Undo").click();
  await total("$45.00");
  await button("Redo").waitFor();
  await photograph("undo");
  await type("task", "redo", id);
  await total("$87.00");
  await button("Hide this task").click();
}

async function fixTheCouponInConversation() {
  const lookUp = (method) => `  return coupons.get(code.trim().${method}());`;
  const steps = [
    { do: "fill", role: "textbox", name: "Coupon", value: "BEANS10" },
    { do: "click", role: "button", name: "Apply" },
  ];
  const summary =
    "`findCoupon()` had a typo: `toUppercase` for `toUpperCase`. I applied the coupon, and it takes off **$8.70**.";
  let reloaded;
  script(
    () => ({ tool: "aiti_inbox", args: { wait: 45 } }),
    () => {
      reloaded = page.waitForEvent("load");
      return patch(lookUp("toUppercase"), lookUp("toUpperCase"));
    },
    () => reloaded.then(() => ({ tool: "page_act", args: { steps } })),
    ([inbox]) => ({ tool: "aiti_inbox", args: { ack: { ids: [inbox.match(/"id\\?":\\?"(\w+)/)[1]], summary } } }),
    () => ({ tool: "user_confirm", args: { prompt: "“Check delivery” fails too. Shall I fix it?" } }),
    () => ({ text: "Done." }),
  );
  await type("setup", "codex");
  await type("doctor");
  await page.getByLabel("Coupon").fill("BEANS10");
  await page.getByRole("button", { name: "Apply" }).click();
  await button(/^\[error1\]/).click();
  await draft.fill("[error1] when I apply a coupon");

  const words = ["exec", "--sandbox", "workspace-write", "-c", 'approval_policy="never"', "-"];
  const codex = run(join(HOSTS_BIN, "codex"), words, { ...terminal, input: "Listen to aiti's inbox." });
  const listener = async () => (await bridge.agent("agents")).agents.find((agent) => agent.listening);
  // The cockpit names an agent's machine, which would be the one that runs this script.
  await bridge.agent("agent/register", { agentKey: (await until(listener)).agentKey, device: "laptop" });
  await button("Send").click();
  await button("Approve").click({ trial: true });
  await photograph("conversation");
  await button("Reject").click();
  await codex;
  print(`The agent's results:\n${model.requests.at(-1).results.join("\n\n")}\n`);
  await type("call", "page_act", '{"steps": [{"do": "click", "role": "button", "name": "Check delivery"}]}');
  await type("call", "page_network", '{"errorOnly": true}');
}

try {
  await signIn();
  await pickTheTotal();
  await undoAndRedo(await fixTheTotalAsTask());
  await fixTheCouponInConversation();
} finally {
  await browser.close();
  await bridge.stop();
  model.stop();
}
