import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export interface Joined {
  /** The bridge's present address. Rejects with the cause and the next step. */
  url(): Promise<string>;
  leave(): void;
}

/** Joins or starts the bridge, and keeps it running until `leave` or the end of this process. */
export function joinBridge(bin: string | undefined, root: string, port: number, scheme: string): Joined {
  const origins = ["localhost", "127.0.0.1", "[::1]"].map((name) => new URL(`${scheme}://${name}:${port}`).origin);
  const args = ["join", "--root", root, ...origins.flatMap((origin) => ["--origin", origin])];
  const program = findBinary(bin, root);
  const child = spawn(program, args, { windowsHide: true });
  let latest = "";
  const started = new Promise<void>((answer, fail) => {
    let complaint = "";
    child.stderr.on("data", (text) => {
      complaint = `${complaint}${text}`.slice(-2000);
    });
    createInterface(child.stdout).on("line", (line) => {
      latest = line;
      answer();
    });
    child.on("error", ({ message }) => {
      fail(new Error(`Could not run ${program} (${message}). Install aiti, or give its path: aiti({ bin: "…" }).`));
    });
    child.on("close", (code) => fail(new Error(complaint.trim() || `${program} ended with status ${code}.`)));
  });
  return { url: () => started.then(() => String(JSON.parse(latest).url)), leave: () => child.stdin.destroy() };
}

function findBinary(option: string | undefined, root: string): string {
  const named = option ?? process.env.AITI_BIN;
  if (named) return /[\\/]/.test(named) ? resolve(root, named) : named;
  try {
    return createRequire(join(root, "package.json"))("aiti").binaryPath();
  } catch {
    return "aiti";
  }
}
