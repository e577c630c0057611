import type { SnapshotRequest, Target } from "../../protocol/index.ts";
import { failedLoad } from "../core/document-load.ts";
import { standsFor, withoutHash } from "../dom/address.ts";
import { quote } from "../dom/text.ts";
import { closest, contains, deepActiveElement, isVisible, parentOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { ForeignFrames } from "./frames/foreign-frames.ts";
import { linesInFrames } from "./frames/lines.ts";
import { frameIsGone, isForeignRef } from "./frames/targets.ts";
import { bySelector } from "./locate.ts";
import { type Line, newLine, print, tokensIn } from "./outline/line.ts";
import { firstPage, nextPage } from "./outline/paging.ts";
import { flatten, outlineOf } from "./outline/walk.ts";
import { each } from "./pace.ts";
import { byRef } from "./refs.ts";
import type { PageAddress } from "./report.ts";
import { printAddress } from "./report-text.ts";

const DEFAULT_TOKENS = 4000;
/** The bridge adds a line that names the page. */
const PREFIX_COST = 20;
const LARGEST_ROW = 12;

export function pageAddress(host: Host): PageAddress {
  const load = failedLoad();
  // A router may since have shown another address in this document.
  const url = standsFor(location.href);
  const status = load && withoutHash(load.name) === withoutHash(url) ? load.responseStatus : undefined;
  return { title: document.title, url: host.mask.url(url), status };
}

/** `undefined` if the selector matches nothing. */
function scopesOf({ ref, selector }: Target, host: Host): Element[] | undefined {
  const root = ref ? byRef(ref, host) : document.documentElement;
  // After `document.open()` there is none, until the app writes.
  if (!root) return [];
  if (!selector) return [root];
  const matches = new Set(bySelector(selector, host, ref ? root : document));
  if (!matches.size) return undefined;
  return [...matches].filter((match) => isVisible(match) && !closest(parentOf(match), (outer) => matches.has(outer)));
}

/** The outline below a ref, a selector or both. `undefined` if neither this document nor its frames have them. */
export async function linesInScope(scope: Target, host: Host): Promise<Line[] | undefined> {
  const frames = new ForeignFrames(host);
  const isForeign = isForeignRef(scope.ref, host);
  const own = isForeign ? undefined : scopesOf(scope, host);
  const { lines } = await outlineOf(host, own ?? [], false, frames);
  const active = !host.browser?.frame || document.hasFocus() ? deepActiveElement() : null;
  lines.find((line) => line.element === active && line.hasRef)?.states.push({ name: "focused" });
  const isOutside = (frame: Element) => !own?.some((each) => contains(each, frame));
  const others = isForeign || scope.selector ? frames.all().filter(isOutside) : [];
  const inFrames = await linesInFrames(scope, others, frames, host);
  if (!inFrames.length) return own && lines;
  return lines.concat(await flatten({ ...newLine("", document.documentElement), children: inFrames.flat() }));
}

function notFound({ ref = "", selector }: Target): Error {
  const noMatch = selector && `Nothing matches the selector ${quote(selector)}. Take a snapshot without it.`;
  return new Error(noMatch || frameIsGone(ref));
}

/** The matches with what is above and below them; a match in a short row brings the row's controls along. */
async function matching(lines: Line[], query: string): Promise<Line[]> {
  const needle = query.toLowerCase();
  const [wholes, paths] = [new Set<Line | null>(), new Set<Line>()];
  await each(lines, (line) => {
    if (!`${print(line)}\n${line.name}`.toLowerCase().includes(needle)) return;
    const row = line.parent;
    wholes.add(row && /^(row|listitem)$/.test(row.role) && row.children.length <= LARGEST_ROW ? row : line);
    for (let outer = line.parent; outer && !paths.has(outer); outer = outer.parent) paths.add(outer);
  });
  return lines.filter((line) => {
    if (wholes.has(line.parent)) wholes.add(line);
    return wholes.has(line) || paths.has(line);
  });
}

export async function snapshot(args: SnapshotRequest, host: Host): Promise<string> {
  const heading = printAddress(pageAddress(host)) + (document.hidden ? " (tab hidden)" : "");
  const budget = (args.maxTokens ?? DEFAULT_TOKENS) - tokensIn(heading) - PREFIX_COST;
  let printed: string[];
  if (args.cursor) printed = await nextPage(args.cursor, budget, host);
  else {
    const scope = { ref: args.ref, selector: args.selector };
    const lines = await linesInScope(scope, host);
    if (!lines) throw notFound(scope);
    printed = await firstPage(args.query ? await matching(lines, args.query) : lines, budget, host);
  }
  const empty = args.query ? `No line contains ${quote(args.query)}.` : "Nothing visible here.";
  return `${heading}\n${printed.join("\n") || empty}`.toWellFormed();
}
