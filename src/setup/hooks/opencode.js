import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const [program, ...args] = ["aiti", "hook"];

export const attachCockpitMessages = async ({ client, directory: cwd }) => ({
  "chat.message": async ({ sessionID }, { message, parts }) => {
    // A subagent's prompt comes from the model, and the messages are for the main conversation.
    const session = await client.session.get({ path: { id: sessionID } });
    if (session.data?.parentID) return;
    // A failure prints nothing, and the prompt goes ahead.
    const text = await new Promise((done) => execFile(program, args, { cwd }, (_error, text) => done(text)));
    const id = `prt_${randomUUID()}`;
    if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
  },
});
