import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

export default async ({ bundle, copy, root, out }) => {
  await bundle("integrations/vite/index.ts", "vite/dist/index.js", { platform: "node", minify: false });
  await copy("integrations/vite/types.d.ts", "vite/dist/index.d.ts");
  await copy("integrations/vite/README.md", "vite/README.md");
  const manifest = JSON.parse(await readFile(join(root, "integrations/vite/package.json"), "utf8"));
  const built = { ...manifest, scripts: undefined, devDependencies: undefined };
  await writeFile(join(out, "vite/package.json"), JSON.stringify(built, null, 2));
};
