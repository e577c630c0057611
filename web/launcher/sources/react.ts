// React 18 keeps the compiler's note of where each element was written; React 19 keeps a stack trace instead.

import type { Source } from "../../protocol/index.ts";
import type { Modules, Position } from "./modules.ts";
import { type Framework, isLibrary, linesOpening } from "./origin.ts";
import { componentLine, siteInCode } from "./react-code.ts";
import {
  authorOf,
  codeOf,
  currentJsx,
  type Fiber,
  fiberOf,
  fileInCode,
  framesOf,
  type Jsx,
  jsxIn,
  type Note,
  nameOf,
  originalOf,
  ownerOf,
  relativeWithStack,
  tagOf,
} from "./react-fiber.ts";
import { onlyLine } from "./react-match.ts";
import type { Frame } from "./stack.ts";

const NOTE = /lineNumber: (\d+),\s*columnNumber: (\d+)/g;
const LONGEST_PREAMBLE = 30;

async function fromFrame(frame: Frame | undefined, owner: Fiber | null, modules: Modules): Promise<Position | null> {
  if (!frame || isLibrary(frame.url)) return null;
  const place = await modules.position(frame, { name: fileInCode(codeOf(owner)) });
  return place && !isLibrary(place.file) ? place : null;
}

/** Some versions of Vite's React plugin count the lines of their own preamble. The true shift puts notes on tags. */
function preambleLength(notes: number[][], text: string): number {
  const rows = text.split("\n");
  const hits = (shift: number) => notes.filter(([line = 0, at = 0]) => rows[line - shift - 1]?.[at - 1] === "<").length;
  const scores = Array.from({ length: LONGEST_PREAMBLE }, (_, shift) => hits(shift));
  return scores.indexOf(Math.max(...scores));
}

async function fromNote({ fileName, lineNumber, columnNumber }: Note, modules: Modules): Promise<Position | null> {
  if (isLibrary(fileName)) return null;
  const { file, text, script } = await modules.file(fileName);
  if (!text || !script) return { file, line: lineNumber };
  const notes = [...script.code.matchAll(NOTE)].map((note) => note.slice(1).map(Number));
  const unchanged = notes.some(([line, column]) => line === lineNumber && column === columnNumber);
  return { file, text, line: unchanged ? lineNumber - preambleLength(notes, text) : undefined };
}

function placeOf(holder: Fiber | Jsx, modules: Modules) {
  const note = (holder as Fiber)._debugSource ?? (holder as Jsx)._source;
  const owner = (holder as Fiber)._debugOwner ?? (holder as Jsx)._owner ?? null;
  return note ? fromNote(note, modules) : fromFrame(framesOf(holder)[0], owner, modules);
}

/** React 19 never renews a fiber's stack. React 18 renews its note along with its props, but only in one of the pair. */
function isUpToDate({ alternate, _debugSource, memoizedProps }: Fiber) {
  if (!alternate || !_debugSource) return !alternate;
  return memoizedProps !== alternate.memoizedProps || _debugSource.lineNumber === alternate._debugSource?.lineNumber;
}

/** An element without a stack: React 19.0 keeps none, and later versions only so many. */
async function unrecordedSite(fiber: Fiber, page: Fiber, modules: Modules): Promise<Source | null> {
  const owner = ownerOf(fiber);
  // The fiber inside a `memo` has no tag.
  if (!owner || (typeof owner.type === "object" && fiber.type && owner.type?.type === fiber.type)) return null;
  // A server component's file is more certain from a stack than from its name.
  const inCode = owner.type ? await siteInCode(fiber, page, modules) : null;
  const relative = inCode ? undefined : relativeWithStack(fiber, page);
  const place = relative && (await placeOf(relative, modules));
  if (!place) return owner.type ? inCode : siteInCode(fiber, page, modules);
  return { file: place.file, line: place.text ? onlyLine(fiber, place.text, {}) : undefined };
}

const isRecorded = (holder: Fiber | Jsx) =>
  !!(holder as Fiber)._debugSource || !!(holder as Jsx)._source || framesOf(holder).length > 0;

async function siteOf(fiber: Fiber, page: Fiber, modules: Modules): Promise<Source | null> {
  const current = isUpToDate(fiber) ? fiber : currentJsx(fiber);
  if (!isRecorded(current ?? fiber)) return unrecordedSite(fiber, page, modules);
  const site = await recordedSite(fiber, current, modules);
  if (site?.line) return site;
  if (site) {
    // What a component returns outermost has no stack once it has rendered again.
    const inCode = ownerOf(fiber)?.type ? await siteInCode(fiber, page, modules) : null;
    return inCode?.file === site.file ? inCode : site;
  }
  // A library's helper may have made it for the app's component, or its frame has no address.
  const name = fileInCode(codeOf(ownerOf(fiber)));
  return name && !isLibrary(name) ? { file: (await modules.sourceFile(name)).file } : null;
}

async function recordedSite(fiber: Fiber, current: Fiber | Jsx | undefined, modules: Modules): Promise<Source | null> {
  const place = await placeOf(current ?? fiber, modules);
  if (!place) return null;
  const { file, text } = place;
  if (!text) return { file, line: current && fiber._debugSource ? place.line : undefined };
  const line = [tagOf(fiber), null].flatMap((tag) => linesOpening(text, tag)).find((each) => each === place.line);
  if (current && line) return { file, line };
  const [child] = jsxIn(fiber.memoizedProps?.children);
  const inner = child && (await placeOf(child, modules));
  return {
    file,
    line: onlyLine(fiber, text, {
      once: place.unedited ? line : undefined,
      child: inner?.text === text ? inner.line : undefined,
    }),
  };
}

/** An element of a library's component is placed where the app uses that component. `page` is the picked fiber. */
async function firstInApp(start: Fiber | null, page: Fiber, modules: Modules) {
  let isExact = true;
  for (let fiber = start; fiber; fiber = ownerOf(fiber)) {
    // The app's own element has lost its owner if a library cloned it, as for `asChild`.
    if (start && fiber !== start && !isRecorded(start)) fiber = originalOf(start, fiber) ?? fiber;
    const site = await siteOf(fiber, page, modules);
    const author = authorOf(fiber);
    if (site?.file) {
      const source: Source = { ...site, component: nameOf(author) };
      if (site.line) return { source: isExact ? source : { ...source, lineKind: "use" as const }, author };
      const line = author ? await componentLine(author, site.file, modules) : undefined;
      return { source: line ? { ...source, line, lineKind: "component" as const } : source, author };
    }
    // With no stack, an owner that was not found may be the app's own, and not a library's.
    isExact &&= isRecorded(fiber) || !(author && (!author.type || /\bcreateElement\(|jsxDEV/.test(codeOf(author))));
  }
  return null;
}

export const react: Framework = {
  rendered: (element) => !!fiberOf(element),
  async locate(element, modules) {
    const fiber = fiberOf(element) as Fiber;
    const written = await firstInApp(fiber, fiber, modules);
    if (!written) return { component: nameOf(ownerOf(fiber)) };
    return { ...written.source, usedAt: (await firstInApp(written.author, fiber, modules))?.source };
  },
};
