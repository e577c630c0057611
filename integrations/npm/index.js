import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

export function binaryPath() {
  const system = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "aiti.exe" : "aiti";
  const path = fileURLToPath(new URL(`bin/${system}/${name}`, import.meta.url));
  if (!existsSync(path)) {
    throw new Error(`This aiti package has no binary for ${system}. Build one with \`cargo install\` instead.`);
  }
  return path;
}
