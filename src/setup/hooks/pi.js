import { execFile } from "node:child_process";

const [program, ...args] = ["aiti", "hook"];

export default function attachCockpitMessages(pi) {
  pi.on("before_agent_start", async (_event, { cwd }) => {
    // A failure prints nothing, and the prompt goes ahead.
    const content = await new Promise((done) => execFile(program, args, { cwd }, (_error, text) => done(text)));
    if (content) return { message: { customType: "aiti", content, display: true } };
  });
}
