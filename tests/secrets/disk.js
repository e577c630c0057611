import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Those of the texts that are in the bytes of the database or of its side files. */
export function onDisk({ dataDir }, ...texts) {
  const files = readdirSync(dataDir).filter((name) => name.startsWith("aiti.db"));
  const bytes = Buffer.concat(files.map((name) => readFileSync(join(dataDir, name))));
  return texts.filter((text) => bytes.includes(text));
}

export const historyOf = async (bridge) => (await bridge.owner("history?after=0&tools=true&limit=1000")).messages;
