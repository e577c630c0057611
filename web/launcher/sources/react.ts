// React 18 keeps the compiler's note of where each element was written; React 19 keeps a stack trace instead.

import type { Source } from "../../protocol/index.ts";
import type { Modules, Position } from "./modules.ts";
import { type Framework, isLibrary, linesOpening } from "./origin.ts";
import {
  authorOf,
  currentJsx,
  type Fiber,
  fiberOf,
  fileInCodeOf,
  framesOf,
  type Jsx,
  jsxIn,
  type Note,
  nameOf,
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
  const place = await modules.position(frame, { name: fileInCodeOf(owner) });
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

/** React 19.0 keeps neither notes nor stacks. */
async function unrecordedSite(fiber: Fiber, modules: Modules): Promise<Source | null> {
  const name = fileInCodeOf(ownerOf(fiber));
  if (!name || isLibrary(name)) return null;
  const { file, text } = await modules.file(name);
  return { file, line: text ? onlyLine(fiber, text, {}) : undefined };
}

async function siteOf(fiber: Fiber, modules: Modules): Promise<Source | null> {
  if (!fiber._debugSource && !fiber._debugStack && !fiber.debugStack) return unrecordedSite(fiber, modules);
  const site = await recordedSite(fiber, modules);
  if (site) return site;
  // A library's helper may have made it for the app's component, or its frame has no address.
  const owners = await unrecordedSite(fiber, modules);
  return owners && { file: owners.file };
}

async function recordedSite(fiber: Fiber, modules: Modules): Promise<Source | null> {
  const current = isUpToDate(fiber) ? fiber : currentJsx(fiber);
  const holder = current ?? fiber;
  if (holder._debugStack && !framesOf(holder).length) {
    const relative = relativeWithStack(fiber);
    const place = relative && (await placeOf(relative, modules));
    return place && { file: place.file, line: place.text ? onlyLine(fiber, place.text, {}) : undefined };
  }
  const place = await placeOf(holder, modules);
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
