// React 18 keeps the compiler's note of where each element was written; React 19 keeps a stack trace instead.

import type { Source } from "../../protocol/index.ts";
import type { Modules } from "./modules.ts";
import { certainLine, type Framework, isLibrary, lineAt } from "./origin.ts";
import { type Frame, parseFrame } from "./stack.ts";

type Component = { displayName?: string; name?: string; render?: Component; type?: Component };

/** A fiber, or the record of a server component, which has the fields without an underscore. */
interface Fiber {
  type?: string | Component | null;
  child?: Fiber | null;
  sibling?: Fiber | null;
  return?: Fiber | null;
  _debugOwner?: Fiber | null;
  _debugSource?: { fileName: string; lineNumber: number; columnNumber?: number } | null;
  _debugStack?: Error | null;
  name?: string;
  owner?: Fiber | null;
  debugStack?: Error | null;
}

function fiberOf(element: Element): Fiber | undefined {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  return key ? (element as unknown as Record<string, Fiber>)[key] : undefined;
}

const ownerOf = (fiber: Fiber) => fiber._debugOwner ?? fiber.owner ?? null;
const tagOf = (fiber: Fiber) => (typeof fiber.type === "string" ? fiber.type : null);

function nameOf(fiber: Fiber): string | undefined {
  const named = (type?: Component): string | undefined =>
    type && (type.displayName || type.name || named(type.render ?? type.type));
  return fiber.name ?? named((fiber.type ?? undefined) as Component | undefined);
}

/** The frames from the JSX up to the component that rendered it. The first of a stack is React's own. */
function framesOf(fiber: Fiber): Frame[] {
  const rows = (fiber._debugStack ?? fiber.debugStack)?.stack?.split("\n") ?? [];
  const frames = rows.flatMap((row) => parseFrame(row) ?? []).slice(1);
  const bottom = frames.findIndex(({ name }) => /react.stack.bottom.frame/.test(name));
  // React records about 10,000 stacks a second; the other elements share this placeholder.
  return frames[0]?.name.includes("UnknownOwner") ? [] : bottom < 0 ? frames : frames.slice(0, bottom);
}

/** Follows a line through an edit: it is the same line if its text occurs as often as before. */
function afterEdit(before: string, line: number, now: string): number | undefined {
  const wanted = before.split("\n")[line - 1]?.trim();
  const occurrences = (text: string) =>
    text.split("\n").flatMap((row, index) => (row.trim() === wanted ? index + 1 : []));
  const [old, fresh] = [occurrences(before), occurrences(now)];
  return old.length === fresh.length ? fresh[old.indexOf(line)] : undefined;
}

/** A fiber keeps the stack of its first render through hot updates, so the file may have changed since. */
async function fromFrame({ url, line, column }: Frame, tag: string | null, modules: Modules): Promise<Source | null> {
  if (isLibrary(url)) return null;
  const [ran, current] = await Promise.all([modules.asRun(url), modules.current(url)]);
  const now = modules.original(current, line, column);
  const then = ran?.inline ? modules.original(ran, line, column) : null;
  const file = then?.file ?? now?.file ?? (/\.[jt]sx(\?|$)|^webpack/.test(url) ? modules.pathOf(url) : null);
  if (!file || isLibrary(file)) return null;

  const text = current?.inline && current.map?.sources.length === 1 ? current.map.sourcesContent?.[0] : now?.text;
  if (!text) return { file };
  if (then?.text) return { file, line: certainLine(text, tag, afterEdit(then.text, then.line, text)) };
  const edited = ran ? ran.code !== current?.code : modules.replaced(url);
  return { file, line: certainLine(text, tag, edited ? undefined : now?.line) };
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

/** Any element of the same component that has a stack of its own. It lies in the same file. */
function relativeWithStack(fiber: Fiber): Fiber | null {
  const component = ownerOf(fiber)?.type;
  let root = fiber;
  while (root.return) root = root.return;
  const waiting = component ? [root] : [];
  for (let each = waiting.pop(); each; each = waiting.pop()) {
    if (ownerOf(each)?.type === component && framesOf(each).length) return each;
    waiting.push(...[each.sibling, each.child].filter((next) => !!next));
  }
  return null;
}

async function siteOf(fiber: Fiber, modules: Modules): Promise<Source | null> {
  if (fiber._debugSource) return fromNote(fiber._debugSource, tagOf(fiber), modules);
  const [frame] = framesOf(fiber);
  if (frame) return fromFrame(frame, tagOf(fiber), modules);
  const relative = fiber._debugStack && relativeWithStack(fiber);
  const site = relative && (await siteOf(relative, modules));
  return site ? { file: site.file } : null;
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
    if (site) return { source: { ...site, component: (author && nameOf(author)) ?? undefined }, author };
  }
  return null;
}

export const react: Framework = {
  rendered: (element) => !!fiberOf(element),
  async locate(element, modules) {
    const fiber = fiberOf(element) as Fiber;
    const written = await firstInApp(fiber, modules);
    const owner = ownerOf(fiber);
    if (!written) return { component: (owner && nameOf(owner)) ?? undefined };
    return { ...written.source, usedAt: (await firstInApp(written.author, modules))?.source };
  },
};
