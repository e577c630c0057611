import type { Source } from "../../protocol/index.ts";
import type { Modules } from "./modules.ts";
import { type Framework, isLibrary, linesOpening, stem } from "./origin.ts";

interface Site {
  file: string;
  line: number;
  /** Of an entry in the chain of blocks and components around an element. */
  type?: string;
  componentTag?: string;
  parent?: Site | null;
}

type Marked = Element & { __svelte_meta?: { loc: Site & { char?: number }; parent?: Site | null } };

/** A claimed line counts only if the tag opens there. Else a tag that the file opens just once is certain too. */
function certainLine(text: string, tag: string | null, claim: number): number | undefined {
  const lines = linesOpening(text, tag);
  if (lines.includes(claim)) return claim;
  return tag && lines.length === 1 ? lines[0] : undefined;
}

async function checked(site: Site, tag: string | null, modules: Modules): Promise<Source> {
  const { file, text } = await modules.file(site.file);
  // A preprocessor can shift the lines that the compiler counts.
  const dynamic = text?.split("\n")[site.line - 1]?.includes("<svelte:");
  return { file, component: stem(file), line: text && !dynamic ? certainLine(text, tag, site.line) : site.line };
}

export const svelte: Framework = {
  rendered: (element: Marked) => !!element.__svelte_meta?.loc,
  async locate(element: Marked, modules) {
    const { loc, parent } = element.__svelte_meta as NonNullable<Marked["__svelte_meta"]>;
    // Svelte 4, which also gives `char`, counts lines from 0.
    const sites: Site[] = [
      { file: loc.file, line: loc.line + ("char" in loc ? 1 : 0), componentTag: element.localName },
    ];
    for (let outer = parent; outer; outer = outer.parent) if (outer.type === "component") sites.push(outer);

    const [written, ...around] = sites.filter(({ file }) => file && !isLibrary(file) && !file.includes(".svelte-kit"));
    if (!written) return {};
    // Around a snippet there are also the components that the same file hands it to.
    const used = around.find(({ file }) => file !== written.file);
    const check = (site: Site) => checked(site, site.componentTag ?? null, modules);
    return { ...(await check(written)), usedAt: used && (await check(used)) };
  },
};
