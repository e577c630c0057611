// Compilers and inspector plugins that write an element's place into one of its attributes.

import type { Source } from "../../protocol/index.ts";
import { isLibrary } from "./origin.ts";

/** Each holds `file:line:column`, and perhaps more after it. */
const PLACE_ATTRIBUTES: Record<string, string | undefined> = {
  "data-qwik-inspector": "qwik",
  "data-v-inspector": "vue",
  "data-source-loc": "solid",
  "data-insp-path": undefined,
  "data-locatorjs": undefined,
};

/** Astro's toolbar removes its attributes, and `web/proxy/astro-notes.ts` keeps them. */
const astroNote = (element: Element, name: string): string | undefined =>
  element.getAttribute(name) ?? Reflect.get(element, Symbol.for(name));

function written(element: Element): Source | null {
  const file = astroNote(element, "data-astro-source-file");
  const line = Number.parseInt(astroNote(element, "data-astro-source-loc") ?? "", 10);
  if (file) return { framework: "astro", file, line: line || undefined };
  for (const [name, framework] of Object.entries(PLACE_ATTRIBUTES)) {
    const [, file, line] = /^(.+?):(\d{1,7}):\d+/.exec(element.getAttribute(name) ?? "") ?? [];
    if (file) return { framework, file, line: Number(line) };
  }
  return null;
}

export function fromAttributes(element: Element): Source | null {
  const source = written(element);
  return source?.file && !isLibrary(source.file) ? source : null;
}
