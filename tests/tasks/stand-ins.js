// Projects whose agent is a stand-in: a script named claude, or acp-agent.js.

import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cleanEnv, tempDir } from "../support/bridge.js";
import { onPath } from "../support/chromium.js";
import { newProject } from "./project.js";

export const ACP_AGENT = `'${process.execPath}' '${fileURLToPath(new URL("acp-agent.js", import.meta.url))}'`;

export const CLAUDE_SUCCESS = {
  type: "result",
  subtype: "success",
  is_error: false,
  result: "Fixed.",
  permission_denials: [],
};

export const claudeCall = (id, name, input) => ({
  type: "assistant",
  message: { content: [{ type: "tool_use", id, name, input }] },
});

/** Its PATH has git, cat and cp alone, so no agent of this machine can be started. */
export function bareProject(options) {
  const bin = tempDir("bin");
  for (const name of ["git", "cat", "cp"]) symlinkSync(onPath(name), `${bin}/${name}`);
  return { ...newProject({ ...options, env: cleanEnv({ PATH: bin }) }), bin };
}

/**
 * Installs a `claude` that runs the shell command `work`, prints the events and exits.
 * Returns a reader of what it was given: "args", "prompt", or an option that names a file, such as "--settings".
 */
export function installClaude(project, { events = [CLAUDE_SUCCESS], work = "", exitCode = 0 } = {}) {
  writeFileSync(project.outside("events"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  const script = `#!/bin/sh
echo "$@" > "$OUTSIDE/args"; cat > "$OUTSIDE/prompt"
while [ $# -gt 1 ]; do [ -f "$2" ] && cp "$2" "$OUTSIDE/$1"; shift; done
${work}
cat "$OUTSIDE/events"; exit ${exitCode}
`;
  writeFileSync(`${project.bin}/claude`, script, { mode: 0o755 });
  return (name) => readFileSync(project.outside(name), "utf8");
}
