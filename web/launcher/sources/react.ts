// React 18 keeps the compiler's note of where each element was written; React 19 keeps a stack trace instead.

import type { Source } from "../../protocol/index.ts";
import type { Modules } from "./modules.ts";
import { certainLine, type Framework, isLibrary, lineAt, linesOpening } from "./origin.ts";
import {
  currentJsx,
  type Fiber,
  fiberOf,
  framesOf,
  jsxIn,
  layersOf,
  nameOf,
  ownerOf,
  relativeWithStack,
  tagOf,
} from "./react-fiber.ts";
import type { Frame } from "./stack.ts";

/** JSX that follows one of these is an expression of its own, and not the child of another tag. */
const BEFORE_OUTERMOST = /(return|=>|&&|\|\||[(?:=[,])\s*$/;

async function resolve(frame: Frame | undefined, modules: Modules) {
  if (!frame || isLibrary(frame.url)) return null;
  const script = await modules.script(frame.url);
  const place = modules.original(script, frame.line, frame.column);
  const file = place?.file ?? (/\.[jt]sx(\?|$)|^webpack/.test(frame.url) ? modules.pathOf(frame.url) : null);
  if (!file || isLibrary(file)) return null;
  const text = place?.text ?? (script?.map?.sources.length === 1 ? script.map.sourcesContent?.[0] : null);
  return { file, text, line: modules.replaced(frame.url) ? undefined : place?.line };
}

/** For an outermost tag that has rendered again, perhaps from another `return` or after an edit. */
async function outermostLine(fiber: Fiber, text: string, first: number | undefined, modules: Modules) {
  const tag = tagOf(fiber) ?? (first && nameOf(fiber));
  const rows = text.split("\n");
  const before = (line: number) => `${rows[line - 2] ?? ""}${rows[line - 1]?.split(`<${tag}`)[0]}`;
  let lines = tag ? linesOpening(text, tag).filter((line) => BEFORE_OUTERMOST.test(before(line))) : [];
  // The compiled function lists the lines of its own JSX, which rules out the file's other components.
  const code = String(layersOf(ownerOf(fiber)).at(-1));
  const own = [...code.matchAll(/lineNumber: (\d+)/g)].map((note) => Number(note[1]));
  if (first && own.includes(first)) lines = lines.filter((line) => own.includes(line));
  if (lines.length < 2) return lines[0];

  const children = fiber.memoizedProps?.children;
  if (typeof children === "string") {
    const saying = lines.filter((line) => rows[line - 1]?.includes(`>${children}<`) || rows[line]?.trim() === children);
    return saying.length === 1 ? saying[0] : undefined;
  }
  const child = jsxIn(children).find((jsx) => framesOf(jsx).length === framesOf(fiber).length);
  const inner = child && (await resolve(framesOf(child)[0], modules));
  if (!inner?.line || inner.text !== text) return undefined;
  const indent = (line: number) => rows[line - 1]?.search(/\S|$/) ?? 0;
  const innerLine = inner.line;
  const enclosing = lines.findLast((line) => line <= innerLine);
  const between = enclosing ? rows.slice(enclosing, innerLine) : [];
  return enclosing && between.every((row) => !/^\s*<\//.test(row) || row.search(/\S/) > indent(enclosing))
    ? enclosing
    : undefined;
}

/** Some versions of Vite's React plugin count the lines of their own preamble, which the source map undoes. */
async function fromNote(
  note: NonNullable<Fiber["_debugSource"]>,
  tag: string | null,
  modules: Modules,
): Promise<Source | null> {
  if (isLibrary(note.fileName)) return null;
  const { file, text, script } = await modules.file(note.fileName);
  if (!text || !script) return { file, line: note.lineNumber };
  const offset = script.code.search(
    new RegExp(`lineNumber: ${note.lineNumber},\\s*columnNumber: ${note.columnNumber}\\b`),
  );
  // The file no longer has this note, so it was edited since.
  if (offset < 0) return { file, line: certainLine(text, tag) };
  const mapped = modules.original(script, lineAt(script.code, offset), offset - script.code.lastIndexOf("\n", offset));
  const shifted = /^let prevRefreshReg/m.test(script.code);
  return { file, line: certainLine(text, tag, shifted ? mapped?.line : note.lineNumber) };
}

async function siteOf(fiber: Fiber, modules: Modules): Promise<Source | null> {
  if (fiber._debugSource) return fromNote(fiber._debugSource, tagOf(fiber), modules);
  const jsx = fiber.alternate ? currentJsx(fiber) : undefined;
  const [frame] = framesOf(jsx ?? fiber);
  const relative = !frame && fiber._debugStack ? relativeWithStack(fiber) : null;
  const found = await resolve(relative ? framesOf(relative)[0] : frame, modules);
  if (!found?.text || !frame) return found && { file: found.file };
  const { file, text, line } = found;
  const claim = fiber.alternate && !jsx ? await outermostLine(fiber, text, line, modules) : line;
  return { file, line: certainLine(text, tagOf(fiber), claim) };
}

/** `cloneElement` can make a library the owner of the app's element; the stack still names the true one. */
function authorOf(fiber: Fiber): Fiber | null {
  const rendering = framesOf(fiber).at(-1)?.name;
  for (let owner = ownerOf(fiber); owner && rendering; owner = ownerOf(owner)) {
    if (nameOf(owner) === rendering) return owner;
  }
  return ownerOf(fiber);
}

/** An element of a library's component is placed where the app uses that component. */
async function firstInApp(start: Fiber | null, modules: Modules) {
  for (let fiber = start; fiber; fiber = ownerOf(fiber)) {
    const site = await siteOf(fiber, modules);
    const author = authorOf(fiber);
    if (site) return { source: { ...site, component: nameOf(author) }, author };
  }
  return null;
}

export const react: Framework = {
  rendered: (element) => !!fiberOf(element),
  async locate(element, modules) {
    const fiber = fiberOf(element) as Fiber;
    const written = await firstInApp(fiber, modules);
    if (!written) return { component: nameOf(ownerOf(fiber)) };
    return { ...written.source, usedAt: (await firstInApp(written.author, modules))?.source };
  },
};
