// How long the cockpit takes to open with 100,000 stored messages, against 50.
// Usage: node bench/cockpit-open.mjs [--messages 100000] [--rounds 30]

import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

process.env.AITI_BIN ??= fileURLToPath(new URL("../target/release/aiti", import.meta.url));
const { startBridge } = await import("../tests/support/bridge.js");
const { launchBrowser } = await import("../tests/support/chromium.js");

const SHOWN = 50;
const WRITERS = 8;
const WARM_UP_ROUNDS = 3;
const LAST_WORDS = "That was the last one.";

const { values } = parseArgs({
  options: { messages: { type: "string", default: "100000" }, rounds: { type: "string", default: "30" } },
});
const [messages, rounds] = [Number(values.messages), Number(values.rounds)];
if (!(messages >= SHOWN && messages % 2 === 0 && rounds >= 1)) {
  console.error(`--messages is an even number from ${SHOWN}, and --rounds is at least 1.`);
  process.exit(2);
}

/** A bridge whose history is `count` messages, stored through its routes and ending in the same 50. */
async function bridgeWith(count) {
  const bridge = await startBridge();
  const { agentKey } = await bridge.agent("agent/register", { agentId: "bench", sessionId: "main" });
  async function exchange(number, ending = "") {
    const pushed = await bridge.human("push", { text: `The total in row ${number} is wrong.`, to: agentKey });
    const text = `Fixed **row ${number}** in \`basket.js\`:\n\n- the quantity counts\n- a test covers it\n\n${ending}`;
    await bridge.agent("agent/answer", { agentKey, text, replyTo: [pushed.messages[0].id] });
  }
  let older = (count - SHOWN) / 2;
  const write = async () => {
    while (older > 0) await exchange(older--);
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
  for (let number = SHOWN / 2; number > 0; number--) await exchange(number, number === 1 ? LAST_WORDS : "");
  await bridge.restart();
  const { total } = await bridge.agent(`messages?agentId=${agentKey}&limit=1`);
  if (total !== count) throw new Error(`${total} messages were stored, not ${count}.`);
  return bridge;
}

/** Runs in the page: the time from the navigation's start until the newest message has been painted. */
function noteOpening(lastWords) {
  window.opened = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.body?.textContent.includes(lastWords)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { childList: true, subtree: true });
  });
}

async function timeOpening(browser, bridge) {
  const localStorage = [{ name: "aiti.token", value: JSON.stringify(bridge.humanToken) }];
  const context = await browser.newContext({
    storageState: { cookies: [], origins: [{ origin: bridge.url, localStorage }] },
  });
  await context.addInitScript(noteOpening, LAST_WORDS);
  const page = await context.newPage();
  await page.goto(`${bridge.url}/aiti/cockpit.html`);
  const time = await page.evaluate("opened");
  const shown = await page.locator("article").count();
  if (shown !== SHOWN) throw new Error(`The cockpit shows ${shown} messages, not ${SHOWN}.`);
  await context.close();
  return time;
}

const quantile = (times, share) => times.toSorted((one, other) => one - other)[Math.floor(times.length * share)];

console.error(`Storing ${messages.toLocaleString("en")} messages…`);
const sides = [];
for (const count of [SHOWN, messages]) sides.push({ count, bridge: await bridgeWith(count), times: [] });
const browser = await launchBrowser();
for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
  // Taking turns in both orders spreads the machine's drift over both sides.
  for (const { bridge, times } of round % 2 ? sides.toReversed() : sides) {
    const time = await timeOpening(browser, bridge);
    if (round >= 0) times.push(time);
  }
}

console.log(
  `Chromium ${browser.version()}, ${cpus().length} × ${cpus()[0].model}, ${rounds} openings each, empty cache\n`,
);
console.log("| Stored messages | Median | Quartiles |\n|---|---|---|");
for (const { count, times } of sides) {
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(times, share).toFixed(0));
  console.log(`| ${count.toLocaleString("en")} | ${median} ms | ${low} to ${high} ms |`);
}
const [few, many] = sides.map(({ times }) => quantile(times, 0.5));
console.log(`\nRatio of the medians: ${(many / few).toFixed(2)}`);
await browser.close();
await Promise.all(sides.map(({ bridge }) => bridge.stop()));
