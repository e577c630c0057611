// Loaded by pi for one task: adds the page's tools, and keeps edits inside the workspace.
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const settings = JSON.parse(readFileSync(new URL("pi-settings.json", import.meta.url), "utf8"));
const { refusal, protectedName, protectedFolders, serverName, server } = settings;

/** Follows links, also for a file that does not exist yet. Only the native call gives each name as it is stored. */
function real(path) {
  return lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(real(dirname(path)), basename(path));
}

function mayEdit(path) {
  // pi gives these beginnings a meaning of its own.
  if (/^(~|@|file:)/.test(path)) return false;
  const target = real(resolve(path));
  const isUnder = (folder) => {
    const within = relative(folder, target);
    return !isAbsolute(within) && !within.split(sep).includes("..");
  };
  const workspace = real(process.cwd());
  const names = relative(workspace, target).toUpperCase().split(sep);
  // Git's hooks and the queue's commands run unconfined.
  const isProtected = protectedFolders.some(isUnder) || names.some((name) => new RegExp(protectedName).test(name));
  return isUnder(workspace) && !isProtected;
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
