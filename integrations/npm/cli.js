#!/usr/bin/env node
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { binaryPath } from "./index.js";

function fail(error) {
  console.error(`aiti: ${error.message}`);
  process.exit(1);
}

try {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  // A terminal sends Ctrl-C to the binary too.
  process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
} catch (error) {
  fail(error);
}
