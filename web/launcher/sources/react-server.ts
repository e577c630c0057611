// The page has no code of a server component. Its file is looked for in the maps of the stacks that React did take.

import type { Modules, SourceFile } from "./modules.ts";
import { isLibrary, linesDeclaring } from "./origin.ts";
import { type Fiber, framesOf, ownerOf, treeOf } from "./react-fiber.ts";

const WEBPACK_ROOT = "webpack-internal:///(rsc)/./";
const IMPORT = /^(?:import|export)\s([^;"']*?)\bfrom\s*["']((?:\.|[@~]\/)[^"']*)/gm;
const ENDINGS = [".tsx", ".jsx", ".js", ".ts", "/index.tsx", "/index.ts", "/index.js"];
const MOST_IMPORT_STEPS = 8;

/** The addresses that webpack may have given to the modules from which a file takes one of these names. */
function importedModules({ file, text }: SourceFile, url: string, names: string[]): string[] {
  const importer = url.slice(url.indexOf(WEBPACK_ROOT) + WEBPACK_ROOT.length);
  const imports = isLibrary(file) ? [] : [...(text ?? "").matchAll(IMPORT)];
  return imports.flatMap(([, taken = "", from = ""]) => {
    if (taken.trim() !== "*" && !taken.split(/\W+/).some((word) => names.includes(word))) return [];
    const paths = from.startsWith(".")
      ? [decodeURI(new URL(from, `file:///${importer}`).pathname.slice(1))]
      : [from.slice(2), `src/${from.slice(2)}`];
    const endings = /\.[jt]sx?$/.test(from) ? [""] : ENDINGS;
    return paths.flatMap((path) => endings.map((ending) => WEBPACK_ROOT + path + ending));
  });
}

/** The files that declare a server component of this name. `page` is any fiber of the page. */
export async function serverFiles(component: Fiber, page: Fiber, modules: Modules): Promise<SourceFile[]> {
  const frames = treeOf(page).flatMap((each) => (each._debugOwner?.type ? [] : framesOf(each).slice(0, 1)));
  const urls = new Set(new Map(frames.map(({ url }) => [url.replace(/\?\d+$/, ""), url])).values());
  const names: string[] = [];
  for (let owner: Fiber | null = component; owner?.name; owner = ownerOf(owner)) names.push(owner.name);

  // A map of Turbopack's holds a whole route, and one of webpack's a single module.
  let unread = [...urls].filter((url) => url.includes(WEBPACK_ROOT));
  for (let step = 0; step < MOST_IMPORT_STEPS && unread.length; step++) {
    const imported = unread.map(async (url) =>
      (await modules.sourceFiles([url])).flatMap((file) => importedModules(file, url, names)),
    );
    unread = (await Promise.all(imported)).flat().filter((url) => !urls.has(url));
    for (const url of unread) urls.add(url);
  }
  const files = await modules.sourceFiles([...urls]);
  return files.filter(({ file, text }) => !isLibrary(file) && linesDeclaring(text ?? "", component.name).length);
}
