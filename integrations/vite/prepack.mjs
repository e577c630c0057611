// Builds `dist/` for `npm pack`.

import { copyFile } from "node:fs/promises";
import { build } from "esbuild";

await build({ entryPoints: ["index.ts"], outfile: "dist/index.js", bundle: true, format: "esm", platform: "node" });
await copyFile("types.d.ts", "dist/index.d.ts");
