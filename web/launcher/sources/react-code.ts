// React takes about 10,000 stacks a second. For the other elements, the code of the component that made them is read.

import type { Source } from "../../protocol/index.ts";
import { jsxTags } from "./jsx-tags.ts";
import type { Modules, SourceFile } from "./modules.ts";
import { isLibrary, linesDeclaring, linesMatching } from "./origin.ts";
import { codeOf, type Fiber, fileInCode, nameOf, ownerOf } from "./react-fiber.ts";
import { fittingLines } from "./react-match.ts";
import { serverFiles } from "./react-server.ts";

const NOTED_LINE = /\blineNumber: (\d+)/g;
const TOP_LEVEL = /^(?:export|function|async|class|const|let|var)\b/gm;

/** A file, and the lines of the tags that one function in it may render. */
interface Written extends SourceFile {
  lines?: Set<number>;
}

/** The compiler's notes in a function tell its own tags, unless the file has changed since. */
function notedLines(code: string, text: string): number[] {
  const noted = [...code.matchAll(NOTED_LINE)].map((note) => Number(note[1]));
  const opening = new Set(jsxTags(text).map(({ line }) => line));
  return noted.every((line) => opening.has(line)) ? noted : [];
}

async function writtenIn(code: string, modules: Modules): Promise<Written | null> {
  // Vite's compiler keeps the file's name in a variable.
  const name = fileInCode(code) ?? (code.includes("lineNumber:") ? await modules.fileHolding(code) : undefined);
  const found = name && !isLibrary(name) ? await modules.sourceFile(name) : null;
  const noted = found?.text ? notedLines(code, found.text) : [];
  if (!found?.text || !noted.length) return found;
  // A helper such as `renderRow` makes its elements on behalf of the component that calls it.
  const words = new Set(code.match(/\b[a-z][\w$]*|\b[A-Z]\w*(?=\()/g));
  const helped = jsxTags(found.text).filter(({ within }) => words.has(within));
  return { ...found, lines: new Set([...noted, ...helped.map(({ line }) => line)]) };
}

/** The only tag of the fiber's owner that fits it. With none or several, the owner's file if that is known. */
export async function siteInCode(fiber: Fiber, page: Fiber, modules: Modules): Promise<Source | null> {
  const owner = ownerOf(fiber);
  if (!owner) return null;
  // What a render prop returns belongs to the component that calls it.
  const handed = Object.values(owner.memoizedProps ?? {}).filter((value) => typeof value === "function");
  const codes = [codeOf(owner), ...handed.map(String)];
  const files: (Written | null)[] = owner.type
    ? await Promise.all(codes.map((code) => writtenIn(code, modules)))
    : await serverFiles(owner, page, modules);
  const places = files.flatMap((written) => {
    if (!written?.text) return [];
    return fittingLines(fiber, written.text, { lines: written.lines }).map((line) => ({ file: written.file, line }));
  });
  const [first] = places;
  if (first && places.every(({ file, line }) => file === first.file && line === first.line)) return first;
  const home = owner.type || files.length === 1 ? files[0] : null;
  return home ? { file: home.file } : null;
}

/** The line on which a component is declared in this file. One that a factory returns is found by its tags. */
export async function componentLine(component: Fiber, file: string, modules: Modules): Promise<number | undefined> {
  const text = await modules.sourceText(file, modules.urls);
  if (!text) return undefined;
  const named = linesDeclaring(text, nameOf(component));
  const code = codeOf(component);
  const isHere = file.endsWith(fileInCode(code)?.replace(/^.*[\\/]/, "") ?? file);
  const noted = isHere ? notedLines(code, text) : [];
  if (!noted.length) return isHere && named.length === 1 ? named[0] : undefined;
  const before = [...named, ...linesMatching(text, TOP_LEVEL)].filter((line) => line <= Math.min(...noted));
  return before.length ? Math.max(...before) : undefined;
}
