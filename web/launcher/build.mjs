import { readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { minify } from "terser";

const CORE = "public/aiti-launcher.js";
const PARTS = ["engine", "commands", "window", "picker", "sources", "redraw", "steps", "inspect", "obstacles"];

// Puts the launcher on the ignore list of the browser's devtools, so that a console row still names the app's line.
const ignoreMe = { version: 3, sources: ["aiti"], mappings: "AAAA", ignoreList: [0] };
const MAP = "aiti-launcher.map";

const KEPT = JSON.parse(readFileSync(new URL("core/global-names.json", import.meta.url), "utf8"));
const MEASURES = ["innerWidth", "innerHeight", "scrollX", "scrollY", "screenX", "screenY"].map((name) => [
  name,
  `window.${name}`,
]);

/** Options for any bundle that runs among an app's scripts, whose top-level names hide the browser's. */
export const amongApps = (root, ...injected) => ({
  inject: ["core/globals.ts", ...injected].map((file) => join(root, "web/launcher", file)),
  define: Object.fromEntries([...KEPT.map((name) => [name, `globals.${name}`]), ...MEASURES]),
});

const LETTERS = "etrnsoaiclpudhmgf";
/** Names from few letters compress better than the shortest ones. */
const shortName = (number) =>
  LETTERS[number % LETTERS.length] +
  (number < LETTERS.length ? "" : shortName(Math.floor(number / LETTERS.length) - 1));

/** Members that no other bundle, no other document and no frame of the protocol knows. */
const PRIVATE_MEMBERS =
  /^(unless|earlier|marks|correct|locate|hello|receive|lost|beforeSend|changed|sent|answered|failed|received|catchUp|checkPlace|save)$/;

/** The core runs before the app, so it keeps the browser's names in variables, which is shorter than `amongApps`. */
const keptInVariables = {
  name: "kept-in-variables",
  setup: ({ onLoad }) =>
    onLoad({ filter: /core.globals\.ts$/ }, () => ({ contents: `export const globals = {${KEPT}}` })),
};

/** Bundles a script that holds the core. It is in every page, and Terser makes it about 5% smaller than esbuild alone. */
export async function bundleCore({ bundle, out }, entry, target) {
  await bundle(entry, target, { format: "iife", define: Object.fromEntries(MEASURES), plugins: [keptInVariables] });
  const file = join(out, target);
  const enclosed = `"use strict"; { let {${KEPT}} = window; ${await readFile(file, "utf8")} }`;
  const { code } = await minify(enclosed, {
    ecma: 2022,
    compress: { passes: 3, sequences: false, unsafe_arrows: true, keep_fargs: false, hoist_funs: true },
    mangle: { nth_identifier: { get: shortName }, properties: { builtins: true, regex: PRIVATE_MEMBERS } },
    format: { ascii_only: true, wrap_func_args: false },
  });
  await writeFile(file, `${code}\n//# sourceMappingURL=${MAP}\n`);
}

export default async ({ bundle, root, out }) => {
  const entryOf = (part) => `web/launcher/${part}/index.ts`;
  // The redraw's library must not show up in the app's logs and requests.
  const options = { redraw: { ...amongApps(root, "dom/part-start.ts", "redraw/quiet-fetch.ts"), drop: ["console"] } };
  await Promise.all([
    writeFile(join(out, "public", MAP), JSON.stringify(ignoreMe)),
    bundleCore({ bundle, out }, entryOf("core"), CORE),
    ...PARTS.map((part) =>
      bundle(entryOf(part), `public/aiti-${part}.js`, options[part] ?? amongApps(root, "dom/part-start.ts")),
    ),
  ]);
};
