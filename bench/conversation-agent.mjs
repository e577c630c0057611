// The ACP agent of conversation.mjs. It says when it got a prompt and when it answered, or floods its turn.

import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const sessionId = "bench";
const now = () => performance.timeOrigin + performance.now();
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const chunk = (text, sessionUpdate = "agent_message_chunk") =>
  update({ sessionUpdate, content: { type: "text", text } });

/** Of each 100 updates, 10 are thoughts, 10 begin or end a tool call, and 80 are Markdown. */
function floodUpdate(number) {
  const [place, toolCallId] = [number % 100, `call-${Math.floor(number / 2)}`];
  if (place < 10) chunk(`thought ${number} `, "agent_thought_chunk");
  else if (place >= 20) chunk(place % 20 === 19 ? `\`code${number}\`.\n\n` : `word **${number}** `);
  else if (place % 2) update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  else update({ sessionUpdate: "tool_call", toolCallId, title: `Read file${number}.js`, status: "in_progress" });
}

async function flood(updates, perSecond) {
  const start = now();
  for (let number = 0; number < updates; number++) {
    const early = start + (number * 1000) / perSecond - now();
    if (early > 1) await delay(early);
    floodUpdate(number);
  }
  chunk(`\n\nFlood of ${perSecond} over.`);
}

/** The pauses are random, so that a chunk meets the screen's frames at any phase. */
async function stamp(round, promptAt) {
  for (const part of ["first", "later"]) {
    await delay(150 + Math.random() * 50);
    chunk(`<${round} ${part} ${promptAt} ${now()}> `);
  }
  await delay(100);
}

const METHODS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }),
  "session/new": () => ({ sessionId }),
  async "session/prompt"({ prompt }, at) {
    const [, order, first, second] = /(stamp|flood) (\d+) ?(\d*)/.exec(prompt.map(({ text }) => text).join("\n"));
    await (order === "flood" ? flood(Number(first), Number(second)) : stamp(first, at));
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const at = now();
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send({ id, result: (await METHODS[method]?.(params, at)) ?? {} });
});
