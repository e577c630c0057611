// aiti against three other browser tools:
// `node bench/run.mjs [--quick] [--only NAME,…] [--rows NAME,…] [--idle-cycles N]`.
// This file gets what the comparison needs, so it imports no package itself.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values } = parseArgs({
  options: {
    quick: { type: "boolean" },
    only: { type: "string" },
    rows: { type: "string" },
    "idle-cycles": { type: "string", default: "25" },
  },
});
const idleCycles = Number(values["idle-cycles"]);
if (!Number.isInteger(idleCycles) || idleCycles < 10) throw new Error("--idle-cycles takes a whole number from 10 up.");
// Standard output is kept for the table.
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", 2, 2] });

for (const folder of [root, join(root, "bench")]) {
  if (!existsSync(join(folder, "node_modules"))) run(folder, "npm", "ci", "--ignore-scripts");
}
if (!process.env.AITI_BIN) {
  run(root, "cargo", "build", "--release", "--locked");
  process.env.AITI_BIN = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release/aiti");
}

const { compare } = await import("./compare/compare.mjs");
const { quick, only, rows } = values;
console.log(await compare({ quick, idleCycles, only: only?.split(","), rows: rows?.split(",") }));
