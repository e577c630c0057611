// Compilers stamp each tag with its true place, as `data-truth`. The product knows nothing of that attribute.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

export const stampMarkup = {
  name: "stamp",
  enforce: "pre",
  transform(code, id) {
    if (!/(Gallery|Card)\.(jsx|svelte)$/.test(id)) return null;
    const stamped = code.split("\n").map((row, index) => {
      const stamp = `data-truth="src/${basename(id)}:${index + 1}"`;
      return row.replace('data-truth="here"', stamp).replace(/<(?!script|style)[a-z]\w*(?=[\s>]|$)/g, `$& ${stamp}`);
    });
    return { code: stamped.join("\n"), map: null };
  },
};

/** Stamps the JSX files of a folder in place. As an expression, the stamp does not tell tags apart in the file. */
export function stampFolder(root, folder) {
  for (const name of readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith(".jsx"))) {
    const path = join(root, folder, name);
    const stamped = readFileSync(path, "utf8")
      .split("\n")
      .map((row, index) => {
        const stamp = `data-truth={"${folder}/${name}:${index + 1}"}`;
        return row.replace('data-truth="here"', stamp).replace(/<[a-z]\w*(?=[\s>]|$)/g, `$& ${stamp}`);
      });
    writeFileSync(path, stamped.join("\n"));
  }
}

const [ELEMENT, TEXT, ATTRIBUTE] = [1, 2, 6];

function stampNode({ type, tag, props, loc }, { filename }) {
  if (type !== ELEMENT || !/^(?!template|slot)[a-z]/.test(tag)) return;
  const value = { type: TEXT, content: `src/${basename(filename)}:${loc.start.line}`, loc };
  if (!props.some(({ name }) => name === "data-truth")) props.push({ type: ATTRIBUTE, name: "data-truth", value, loc });
}

export const stampVue = { template: { compilerOptions: { nodeTransforms: [stampNode] } } };

/** The stamped elements that a pick would place elsewhere, or without a line. */
export function misplaced(page) {
  return page.evaluate(async () => {
    const { host } = window.__dbgLauncherInstalled;
    const { locate } = await host.load("sources");
    const stamped = document.querySelectorAll("[data-truth]");
    const faults = stamped.length < 10 ? ["the app is not stamped"] : [];
    for (const element of stamped) {
      const { file, line, lineKind } = await locate(host, element);
      const found = `${file?.replace(/^.*\/(?=app\/)/, "")}${line ? `:${line}` : ""}${lineKind ? ` (${lineKind})` : ""}`;
      if (found !== element.dataset.truth) faults.push(`${element.dataset.truth} is given as ${found}`);
    }
    return faults;
  });
}
