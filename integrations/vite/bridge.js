// @ts-check

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

/** The most that a suspended bridge can cost a page. */
const ANSWER_MS = 1000;

/**
 * Joins or starts the bridge, and keeps it running until `leave` or the end of this process.
 * `url` gives its present address, or rejects with the cause and the next step.
 * `output` takes the dev server's output, for agents.
 * @type {(bin: string | undefined, root: string, port: number, scheme: string) => { url(): Promise<string>, answers(): Promise<boolean>, output: import("node:stream").Writable, leave(): void }}
 */
export function joinBridge(bin, root, port, scheme) {
  const origins = ["localhost", "127.0.0.1", "[::1]"].map((name) => new URL(`${scheme}://${name}:${port}`).origin);
  const args = ["join", "--root", root, ...origins.flatMap((origin) => ["--origin", origin])];
  const program = findBinary(bin, root);
  const child = spawn(program, args, { windowsHide: true });
  child.stdin.on("error", () => {});
  let latest = "";
  const started = new Promise((answer, fail) => {
    let complaint = "";
    child.stderr.on("data", (text) => {
      complaint = `${complaint}${text}`.slice(-2000);
    });
    createInterface(child.stdout).on("line", (line) => {
      latest = line;
      answer(line);
    });
    child.on("error", ({ message }) => {
      fail(new Error(`Could not run ${program} (${message}). Install aiti, or give its path: aiti({ bin: "…" }).`));
    });
    child.on("close", (code) => fail(new Error(complaint.trim() || `${program} ended with status ${code}.`)));
  });
  const url = () => started.then(() => String(JSON.parse(latest).url));
  const probe = async () => fetch(`${await url()}/healthz`, { method: "HEAD", signal: AbortSignal.timeout(ANSWER_MS) });
  const answers = async () => Boolean(await probe().catch(() => false));
  return { url, answers, output: child.stdin, leave: () => child.stdin.end() };
}

/** @type {(option: string | undefined, root: string) => string} */
function findBinary(option, root) {
  const named = option ?? process.env.AITI_BIN;
  if (named) return /[\\/]/.test(named) ? resolve(root, named) : named;
  try {
    return createRequire(join(root, "package.json"))("aiti").binaryPath();
  } catch {
    return "aiti";
  }
}
