// Packs the npm package and prints its path: `node integrations/npm/pack.mjs OUT [SYSTEM=]BINARY…`.
// SYSTEM is Node's platform and architecture, like darwin-arm64; it defaults to this machine's.

import { execSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [out, ...binaries] = process.argv.slice(2);
if (binaries.length === 0) {
  console.error("Usage: node integrations/npm/pack.mjs OUT [SYSTEM=]BINARY…");
  process.exit(2);
}

const here = fileURLToPath(new URL(".", import.meta.url));
const stage = mkdtempSync(join(tmpdir(), "aiti-npm-"));
try {
  cpSync(here, stage, { recursive: true });
  for (const file of ["README.md", "LICENSE"]) cpSync(join(here, "../..", file), join(stage, file));
  for (const binary of binaries) {
    const [, system = `${process.platform}-${process.arch}`, path] = binary.match(/^(?:(\w+-\w+)=)?(.*)$/s);
    const target = join(stage, "bin", system, system.startsWith("win32") ? "aiti.exe" : "aiti");
    cpSync(path, target, { dereference: true });
    chmodSync(target, 0o755);
  }
  mkdirSync(out, { recursive: true });
  const env = { ...process.env, npm_config_pack_destination: resolve(out) };
  console.log(resolve(out, execSync("npm pack --loglevel=error", { cwd: stage, env, encoding: "utf8" }).trim()));
} finally {
  rmSync(stage, { recursive: true });
}
