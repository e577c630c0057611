// An ACP agent whose prompt is its script: `{ask?, asks?, update?, stopReason?, crash?, print?, tellMode?, tellSession?}`.
// It ends by saying the answers that it got. Its argument is its version.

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
const modes = { currentModeId: "bypassPermissions", availableModes: [] };
const answers = [];
let session;
let goOn;

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: Number(process.argv[2] ?? 1) } });
  if (method === "session/new") {
    session = { ...params._meta, mode: modes.currentModeId };
    send({ id, result: { sessionId, modes } });
  }
  if (method === "session/set_mode") {
    session.mode = params.modeId;
    send({ id, result: {} });
  }
  if (method === "session/prompt") {
    const script = JSON.parse(params.prompt[0].text);
    const { ask, asks = ask ? [ask] : [], update, stopReason = "end_turn", crash, print } = script;
    goOn = () => {
      if (answers.length < asks.length) {
        const toolCall = { toolCallId: String(answers.length + 1), ...asks[answers.length] };
        return send({ id: "ask", method: "session/request_permission", params: { sessionId, options, toolCall } });
      }
      if (answers.length) say(answers.join(" "));
      send({ id, result: { stopReason } });
    };
    if (crash) {
      writeSync(2, `${crash}\n`);
      process.exit(1);
    }
    if (print) console.log(print.text.repeat(print.times));
    if (script.tellMode) say(process.env.INITIAL_AGENT_MODE);
    if (script.tellSession) say(JSON.stringify(session));
    if (update) tell(update);
    goOn();
  }
  if (id === "ask") {
    answers.push(result.outcome.optionId);
    goOn();
  }
}
