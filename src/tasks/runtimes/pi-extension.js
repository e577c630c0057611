// Loaded by pi for one task: adds the page's tools, and keeps edits inside the workspace.
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const { refusal, serverName, server } = JSON.parse(readFileSync(new URL("pi-settings.json", import.meta.url), "utf8"));

/** Follows links, also for a file that does not exist yet. */
function real(path) {
  return lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : join(real(dirname(path)), basename(path));
}

function mayEdit(path) {
  // pi gives these beginnings a meaning of its own.
  if (/^(~|@|file:)/.test(path)) return false;
  const within = relative(real(process.cwd()), real(resolve(path)));
  // Git's hooks and the queue's commands run unconfined.
  return !isAbsolute(within) && !within.split(sep).some((part) => ["..", ".git", ".mosaic"].includes(part));
}

export default function (pi) {
  if (server) pi.registerMcpServer(serverName, server);
  if (!refusal) return;
  pi.on("tool_call", ({ toolName, input }) => {
    if (["write", "edit"].includes(toolName) && !mayEdit(String(input.path))) {
      return { block: true, reason: `${refusal}: ${input.path}` };
    }
  });
}
