// An ACP agent whose prompt is its script: `{ask?, update?, stopReason?, crash?, print?, tellMode?}`.
// Its argument is its version.

import { writeSync } from "node:fs";
import { createInterface } from "node:readline";

const sessionId = "only";
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tell = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => tell({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const options = [
  { optionId: "no", name: "No", kind: "reject_once" },
  { optionId: "yes", name: "Yes", kind: "allow_once" },
];
let endTurn;

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: Number(process.argv[2] ?? 1) } });
  if (method === "session/new") send({ id, result: { sessionId } });
  if (method === "session/prompt") {
    const { ask, update, stopReason = "end_turn", crash, print, tellMode } = JSON.parse(params.prompt[0].text);
    endTurn = () => send({ id, result: { stopReason } });
    if (crash) {
      writeSync(2, `${crash}\n`);
      process.exit(1);
    }
    if (print) console.log(print.text.repeat(print.times));
    if (tellMode) say(process.env.INITIAL_AGENT_MODE);
    if (update) tell(update);
    if (!ask) endTurn();
    else
      send({
        id: "ask",
        method: "session/request_permission",
        params: { sessionId, options, toolCall: { toolCallId: "1", ...ask } },
      });
  }
  if (id === "ask") {
    say(result.outcome.optionId);
    endTurn();
  }
}
