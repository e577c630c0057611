// Pages are cut from one stored outline, so that together they hold each line once, however the page changes.

import { OVERLAYS } from "../../dom/roles.ts";
import { count } from "../../dom/text.ts";
import { isAlive, rectOf } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { each, filter, sliceIsOver, tick } from "../pace.ts";
import { costOf, indent, type Line, print, printState, standIns } from "./line.ts";

const KEPT_CURSORS = 6;
const GAP_COST = 9;
const FOOTER_COST = 50;

/** The lines that each cursor has yet to give. */
const cursors = new Map<string, Line[]>();

async function printAll(lines: Line[], host: Host, gapsAfter?: Map<Line | null, number>): Promise<string[]> {
  const printed: string[] = [];
  const gap = (line: Line | null) =>
    gapsAfter?.has(line) && printed.push(`… ${count(gapsAfter.get(line) ?? 0, "line")}`);
  gap(null);
  await each(lines, (line) => {
    printed.push(`${indent(line.depth)}- ${print(line, host)}`);
    gap(line);
  });
  return printed;
}

/** How many of the first lines fit. */
async function fitting(lines: Line[], budget: number): Promise<number> {
  // No token is shorter than a character, so a generous budget needs no counting.
  let longest = 0;
  for (const { name, text, states, depth } of lines) {
    longest += name.length + text.length + depth + 24;
    for (const state of states) longest += printState(state).length + 1;
  }
  if (longest <= budget) return lines.length;
  let left = budget;
  for (const [index, line] of lines.entries()) {
    left -= costOf(line);
    if (left < 0) return index;
    if (sliceIsOver()) await tick();
  }
  return lines.length;
}

function footer(rest: Line[]): string {
  const cursor = Math.random().toString(36).slice(2, 8);
  cursors.set(cursor, rest);
  const [oldest] = cursors.keys();
  if (cursors.size > KEPT_CURSORS && oldest) cursors.delete(oldest);
  return `Left out: ${count(rest.length, "line")}. Continue with cursor="${cursor}", narrow with query, selector or ref, or raise maxTokens.`;
}

export function isInViewport(line: Line): boolean {
  const standIn = standIns.get(line.element);
  const element = standIn?.frame ?? line.element;
  if (standIn?.isInView === false || !isAlive(element)) return false;
  const box = rectOf(element);
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

async function byPriority(lines: Line[]): Promise<Line[]> {
  const [dialogs, urgent] = [new Set<Line | null>(), new Set<Line | null>()];
  await each(lines, (line) => {
    if (line.role.endsWith("dialog") || dialogs.has(line.parent)) dialogs.add(line);
    else if (OVERLAYS.has(line.role) || line.role === "alert" || urgent.has(line.parent)) urgent.add(line);
  });
  const seen = await filter(lines, isInViewport);
  const after = lines.indexOf(seen.at(-1) as Line) + 1;
  const first = [seen.filter((line) => dialogs.has(line)), [...dialogs], seen.filter((line) => urgent.has(line))];
  return (first.flat() as Line[]).concat(seen, lines.slice(after), lines.slice(0, after));
}

export async function firstPage(lines: Line[], budget: number, host: Host): Promise<string[]> {
  if ((await fitting(lines, budget)) === lines.length) return printAll(lines, host);
  const chosen = new Set<Line>();
  const before = new Map<Line, Line | undefined>();
  await each(lines, (line, index) => before.set(line, lines[index - 1]));
  let left = budget - FOOTER_COST - GAP_COST;
  for (const line of await byPriority(lines)) {
    const chain = [];
    for (let link: Line | null = line; link && !chosen.has(link); link = link.parent) chain.push(link);
    for (const link of chain) left -= costOf(link) + (chosen.has(before.get(link) as Line) ? 0 : GAP_COST);
    if (left < 0) break;
    for (const link of chain) chosen.add(link);
    if (sliceIsOver()) await tick();
  }
  const [shown, rest, gaps]: [Line[], Line[], Map<Line | null, number>] = [[], [], new Map()];
  await each(lines, (line) => {
    const last = shown.at(-1) ?? null;
    (chosen.has(line) ? shown : rest).push(line);
    if (!chosen.has(line)) gaps.set(last, (gaps.get(last) ?? 0) + 1);
  });
  const printed = await printAll(shown, host, gaps);
  return rest.length ? printed.concat(footer(rest)) : printed;
}

export async function nextPage(cursor: string, budget: number, host: Host): Promise<string[]> {
  const lines = cursors.get(cursor);
  if (!lines)
    throw new Error("That cursor has expired, or the page has reloaded. Take a new snapshot without a cursor.");
  const length = Math.max(1, await fitting(lines, budget - FOOTER_COST));
  const printed = await printAll(lines.slice(0, length), host);
  return printed.concat(length < lines.length ? footer(lines.slice(length)) : "End of the outline.");
}
