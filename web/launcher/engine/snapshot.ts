import type { SnapshotRequest } from "../../protocol/index.ts";
import { failedLoad } from "../core/document-load.ts";
import { standsFor, withoutHash } from "../dom/address.ts";
import { quote } from "../dom/text.ts";
import { closest, deepActiveElement, isVisible, parentOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { bySelector } from "./locate.ts";
import { type Line, print, tokensIn } from "./outline/line.ts";
import { firstPage, nextPage } from "./outline/paging.ts";
import { outlineOf } from "./outline/walk.ts";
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

function scopesOf({ ref, selector }: SnapshotRequest, host: Host): Element[] {
  const root = ref ? byRef(ref, host) : document.documentElement;
  // After `document.open()` there is none, until the app writes.
  if (!root) return [];
  if (!selector) return [root];
  const matches = new Set(bySelector(selector, host, ref ? root : document));
  if (!matches.size) throw new Error(`Nothing matches the selector ${quote(selector)}. Take a snapshot without it.`);
  return [...matches].filter((match) => isVisible(match) && !closest(parentOf(match), (outer) => matches.has(outer)));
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
    const { lines } = await outlineOf(host, scopesOf(args, host));
    const active = deepActiveElement();
    lines.find((line) => line.element === active && line.hasRef)?.states.push({ name: "focused" });
    printed = await firstPage(args.query ? await matching(lines, args.query) : lines, budget, host);
  }
  const empty = args.query ? `No line contains ${quote(args.query)}.` : "Nothing visible here.";
  return `${heading}\n${printed.join("\n") || empty}`.toWellFormed();
}
