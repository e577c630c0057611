// What aiti adds to a conversation: from Send to a warm agent's prompt, from the agent's chunk to the screen, and to
// typing during a turn of 5,000 updates. The cockpit is in its window over an app, and the project is a git repository.
// Usage: node bench/conversation.mjs [--rounds 40] [--updates 5000] [--files 2000]

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

process.env.AITI_BIN ??= fileURLToPath(new URL("../target/release/aiti", import.meta.url));
const { newProject, startAgentBridge } = await import("../tests/conversations/support.js");
const { launchBrowser, openCockpit, signIn, startSite } = await import("../tests/support/chromium.js");

const TARGET_MS = 50;
const WARM_UP_ROUNDS = 3;
const KEY_PAUSE_MS = 40;
const IDLE_KEYS = 100;
const UPDATES_PER_SECOND = [1000, 5000];

const defaults = { rounds: "40", updates: "5000", files: "2000" };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
});
const [rounds, updates, fileCount] = [values.rounds, values.updates, values.files].map(Number);
if (![rounds, updates, fileCount].every((count) => Number.isInteger(count) && count >= 1)) {
  console.error("--rounds, --updates and --files are whole numbers from 1.");
  process.exit(2);
}

/** Runs in the cockpit. Its times are the system's, as are the agent's. */
function instrument() {
  const noted = { enterAt: 0, stamps: {}, keys: [] };
  window.noted = noted;
  // A new ResizeObserver reports in the frame that is being made, or else in the next; a timer then follows its paint.
  const afterPaint = (note) => {
    const observer = new ResizeObserver(() => {
      observer.disconnect();
      setTimeout(() => note(performance.now()));
    });
    observer.observe(document.body);
  };
  const noteKey = ({ key, timeStamp }) => {
    if (key === "Enter") noted.enterAt = performance.timeOrigin + timeStamp;
    else afterPaint((painted) => noted.keys.push(painted - timeStamp));
  };
  addEventListener("keydown", noteKey, true);
  const noteStamps = (changes) => {
    const text = changes.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent)).join("");
    for (const [, name, promptAt, chunkAt] of text.matchAll(/<(\d+ \w+) ([\d.]+) ([\d.]+)>/g)) {
      afterPaint((painted) => {
        noted.stamps[name] ??= { send: promptAt - noted.enterAt, screen: performance.timeOrigin + painted - chunkAt };
      });
    }
  };
  new MutationObserver(noteStamps).observe(document.body, { childList: true, subtree: true });
}

const bridge = await startAgentBridge();
const site = await startSite(bridge);
const source = (number) => [`src/part${number % 50}/file${number}.js`, `export const value = ${number};\n`.repeat(100)];
const files = Object.fromEntries(Array.from({ length: fileCount }, (_, number) => source(number)));
const project = await newProject(bridge, { origin: site.url, chosen: false, files });
const git = (...words) => execFileSync("git", words, { cwd: project.root, env: bridge.env });
git("add", ".");
git("-c", "user.name=bench", "-c", "user.email=bench@localhost", "commit", "-qm", "Start");
await project.use(`node '${fileURLToPath(new URL("conversation-agent.mjs", import.meta.url))}'`);

const browser = await launchBrowser();
const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: "en-US" });
await (await signIn(context, bridge)).close();
const page = await context.newPage();
await page.goto(site.url + site.add("<h1>Shop</h1>"));
const draft = (await openCockpit(page)).getByRole("textbox", { name: "Message" });
await draft.waitFor();
const cockpit = page.frame({ url: /cockpit\.html/ });
await cockpit.evaluate(instrument);

async function send(text) {
  await draft.fill(text);
  await page.keyboard.press("Enter");
}

const [sends, firstChunks, laterChunks] = [[], [], []];
for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
  await send(`stamp ${round}`);
  await cockpit.waitForFunction((name) => window.noted.stamps[name], `${round} later`, { polling: 500 });
  await project.state("ready");
  if (round < WARM_UP_ROUNDS) continue;
  const { [`${round} first`]: first, [`${round} later`]: later } = await cockpit.evaluate("noted.stamps");
  sends.push(first.send);
  firstChunks.push(first.screen);
  laterChunks.push(later.screen);
}

/** Each key's time until its frame was painted. */
async function typeUntil(isOver) {
  let count = 0;
  do {
    await page.keyboard.press(count++ % 6 === 5 ? "Space" : "a");
    await delay(KEY_PAUSE_MS);
  } while (!(await isOver(count)));
  await cockpit.waitForFunction((count) => window.noted.keys.length === count, count);
  if ((await draft.inputValue()).length !== count) throw new Error("A key was lost.");
  return cockpit.evaluate("noted.keys.splice(0)");
}

const rows = [
  ["Send to the agent's prompt", sends],
  ["A turn's first chunk to the screen", firstChunks],
  ["A later chunk to the screen", laterChunks],
  ["A key to the screen, with no turn", await typeUntil((count) => count === IDLE_KEYS)],
];
for (const perSecond of UPDATES_PER_SECOND) {
  await send(`flood ${updates} ${perSecond}`);
  const shows = (words) => [...document.querySelectorAll(".markdown")].at(-1).textContent.includes(words);
  const keys = await typeUntil(() => cockpit.evaluate(shows, `Flood of ${perSecond} over.`));
  const label = `${updates.toLocaleString("en")} updates at ${perSecond.toLocaleString("en")} a second`;
  rows.push([`A key to the screen, during ${label}`, keys]);
  await project.state("ready");
}

const quantile = (times, share) => times.toSorted((one, other) => one - other)[Math.ceil(times.length * share) - 1];
console.log(`Chromium ${browser.version()}, ${cpus().length} × ${cpus()[0].model}, a project of ${fileCount} files\n`);
console.log("| From | Samples | Median | 95th percentile | Slowest |\n|---|--:|--:|--:|--:|");
for (const [label, times] of rows) {
  const cells = [0.5, 0.95, 1].map((share) => `${quantile(times, share).toFixed(0)} ms`);
  console.log(`| ${label} | ${times.length} | ${cells.join(" | ")} |`);
}
const slow = rows.filter(([, times]) => quantile(times, 0.5) >= TARGET_MS).map(([label]) => label);
console.log(
  slow.length ? `\nAt or over ${TARGET_MS} ms: ${slow.join("; ")}` : `\nEvery median is under ${TARGET_MS} ms.`,
);
process.exitCode = slow.length ? 1 : 0;
await browser.close();
site.stop();
await bridge.stop();
