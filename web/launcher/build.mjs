import { readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { minify } from "terser";

const CORE = "public/aiti-launcher.js";
const PARTS = ["engine", "commands", "window", "picker", "sources", "redraw", "steps", "inspect"];

// Puts the launcher on the ignore list of the browser's devtools, so that a console row still names the app's line.
const ignoreMe = { version: 3, sources: ["aiti"], mappings: "AAAA;".repeat(20), ignoreList: [0] };
const footer = `//# sourceMappingURL=data:application/json,${JSON.stringify(ignoreMe).replaceAll('"', "%22")}`;

const KEPT = JSON.parse(readFileSync(new URL("core/global-names.json", import.meta.url), "utf8"));
const MEASURES = ["innerWidth", "innerHeight", "scrollX", "scrollY", "screenX", "screenY"];

/** Options for any bundle that runs among an app's scripts, whose top-level names hide the browser's. */
export const amongApps = (root, ...injected) => ({
  inject: ["core/globals.ts", ...injected].map((file) => join(root, "web/launcher", file)),
  define: Object.fromEntries([
    ...KEPT.map((name) => [name, `globals.${name}`]),
    ...MEASURES.map((name) => [name, `window.${name}`]),
  ]),
});

const LETTERS = "etnrsoiaclpudhmgf";
/** Names from few letters compress better than the shortest ones. */
const shortName = (number) =>
  LETTERS[number % LETTERS.length] +
  (number < LETTERS.length ? "" : shortName(Math.floor(number / LETTERS.length) - 1));

/** The core is in every page, and Terser makes it about 3% smaller than esbuild alone. */
async function finishCore(file) {
  const { code } = await minify(await readFile(file, "utf8"), {
    ecma: 2022,
    compress: { passes: 3, sequences: false, unsafe_arrows: true, keep_fargs: false },
    mangle: { nth_identifier: { get: shortName } },
    format: { ascii_only: true, wrap_func_args: false },
  });
  await writeFile(file, `${code}\n${footer}\n`);
}

export default async ({ bundle, root, out }) => {
  const entryOf = (part) => `web/launcher/${part}/index.ts`;
  // The redraw's library must not show up in the app's logs and requests.
  const options = { redraw: { ...amongApps(root, "redraw/quiet-fetch.ts"), drop: ["console"] } };
  await Promise.all([
    bundle(entryOf("core"), CORE, { ...amongApps(root), format: "iife" }).then(() => finishCore(join(out, CORE))),
    ...PARTS.map((part) => bundle(entryOf(part), `public/aiti-${part}.js`, options[part] ?? amongApps(root))),
  ]);
};
