// React 18 keeps the compiler's note of where each element was written; React 19 keeps a stack trace instead.

import type { Source } from "../../protocol/index.ts";
import type { Modules } from "./modules.ts";
import { type Framework, isLibrary, lineAt, linesOpening } from "./origin.ts";
import {
  authorOf,
  currentJsx,
  type Fiber,
  fiberOf,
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

/** It has no line if the file was edited since. */
interface Place {
  file: string;
  text?: string | null;
  line?: number;
}

async function fromFrame(frame: Frame | undefined, modules: Modules): Promise<Place | null> {
  if (!frame || isLibrary(frame.url)) return null;
  const script = await modules.script(frame.url);
  const place = modules.original(script, frame.line, frame.column);
  const file = place?.file ?? (/\.[jt]sx(\?|$)|^webpack/.test(frame.url) ? modules.pathOf(frame.url) : null);
  if (!file || isLibrary(file)) return null;
  const text = place?.text ?? (script?.map?.sources.length === 1 ? script.map.sourcesContent?.[0] : null);
  return { file, text, line: modules.replaced(frame.url) ? undefined : place?.line };
}

/** Some versions of Vite's React plugin count the lines of their own preamble, which the source map undoes. */
async function fromNote(note: Note, modules: Modules): Promise<Place | null> {
  if (isLibrary(note.fileName)) return null;
  const { file, text, script } = await modules.file(note.fileName);
  if (!text || !script) return { file, line: note.lineNumber };
  const offset = script.code.search(
    new RegExp(`lineNumber: ${note.lineNumber},\\s*columnNumber: ${note.columnNumber}\\b`),
  );
  if (offset < 0) return { file, text };
  const mapped = modules.original(script, lineAt(script.code, offset), offset - script.code.lastIndexOf("\n", offset));
  const shifted = /^let prevRefreshReg/m.test(script.code);
  return { file, text, line: shifted ? mapped?.line : note.lineNumber };
}

function placeOf(holder: Fiber | Jsx, modules: Modules) {
  const note = (holder as Fiber)._debugSource ?? (holder as Jsx)._source;
  return note ? fromNote(note, modules) : fromFrame(framesOf(holder)[0], modules);
}

/** React 19 never renews a fiber's stack. React 18 renews its note along with its props, but only in one of the pair. */
function isUpToDate({ alternate, _debugSource, memoizedProps }: Fiber) {
  if (!alternate || !_debugSource) return !alternate;
  return memoizedProps !== alternate.memoizedProps || _debugSource.lineNumber === alternate._debugSource?.lineNumber;
}

async function siteOf(fiber: Fiber, modules: Modules): Promise<Source | null> {
  const current = isUpToDate(fiber) ? fiber : currentJsx(fiber);
  const holder = current ?? fiber;
  if (holder._debugStack && !framesOf(holder).length) {
    const relative = relativeWithStack(fiber);
    const place = relative && (await placeOf(relative, modules));
    return place && { file: place.file };
  }
  const place = await placeOf(holder, modules);
  if (!place) return null;
  const { file, text } = place;
  if (!text) return { file, line: current && fiber._debugSource ? place.line : undefined };
  const line = [tagOf(fiber), null].flatMap((tag) => linesOpening(text, tag)).find((each) => each === place.line);
  if (current && line) return { file, line };
  const [child] = jsxIn(fiber.memoizedProps?.children);
  const inner = child && (await placeOf(child, modules));
  return { file, line: onlyLine(fiber, text, { once: line, child: inner?.text === text ? inner.line : undefined }) };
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
