// Builds all that the binary embeds: `node web/build.mjs OUT`. Each folder of web/ and integrations/ that has a
// `build.mjs` adds its own files; the bridge serves those under OUT/public.

import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const out = resolve(process.argv[2]);
const packages = new Set();

async function bundle(entry, target, options = {}) {
  const { metafile } = await build({
    entryPoints: [join(root, entry)],
    outfile: join(out, target),
    absWorkingDir: root,
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    // The packaged crate has no tsconfig.json, and must give the same files as a checkout.
    tsconfigRaw: { compilerOptions: { strict: true, verbatimModuleSyntax: true } },
    legalComments: "none",
    logLevel: "warning",
    ...options,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) packages.add(join(root, folder));
  }
}

async function copy(source, target) {
  await cp(join(root, source), join(out, target), { recursive: true });
}

async function licence(folder) {
  const { name, version } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[sc]e/i.test(entry));
  return `${name} ${version}\n\n${await readFile(join(folder, file), "utf8")}`;
}

await mkdir(join(out, "public"), { recursive: true });
for (const area of ["web", "integrations"]) {
  for (const folder of await readdir(join(root, area))) {
    const recipe = join(root, area, folder, "build.mjs");
    if (existsSync(recipe)) await (await import(pathToFileURL(recipe))).default({ bundle, copy, root, out });
  }
}
const licences = await Promise.all([...packages].sort().map(licence));
await writeFile(join(out, "public/third-party-licences.txt"), licences.join("\n\n"));
