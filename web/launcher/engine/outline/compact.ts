// Each finished line is made as short as it can be without losing a word or a control.

import { words } from "../../dom/roles.ts";
import { maskStart } from "../../dom/secrets.ts";
import { isTiny } from "../../dom/visibility.ts";
import { type Line, newLine, type State } from "./line.ts";

export const CELLS = words("cell gridcell columnheader rowheader");
const MEANINGFUL_WHEN_EMPTY = words("canvas iframe img progressbar meter separator video audio");
const ICON_CLASS = /icon-|^(lucide|fa|bi|mdi|ri|pi|ti|feather)-/;
/** Longer text continues on further lines, so that any budget can page through it. */
const LONGEST_TEXT = 400;

const isPlainCell = (line: Line) => CELLS.has(line.role) && !line.hasRef && !line.name && !line.states.length;

function joinCells(row: Line): void {
  if (row.children.length && row.children.every((cell) => cell.role === "columnheader"))
    row.states.push({ name: "header" });
  const joined: Line[] = [];
  let run: Line | null = null;
  for (const cell of row.children) {
    if (isPlainCell(cell) && !cell.children.length) {
      if (run) run.text += ` | ${cell.text}`;
      else {
        run = newLine("text", cell.element, cell.text, cell.ariaHidden);
        joined.push(run);
      }
      continue;
    }
    run = null;
    const only = isPlainCell(cell) && !cell.text && cell.children.length === 1 ? cell.children[0] : null;
    joined.push(only ?? cell);
  }
  row.children = joined.filter((line) => line.role !== "text" || line.text);
}

/** Moves the leading text onto the line itself. Controls without a name, such as a todo's checkbox, may precede it. */
function liftText(line: Line): void {
  const first = line.children.findIndex((child) => child.name || child.text || child.children.length);
  const text = line.children[first];
  if (text?.role !== "text" || line.text) return;
  if (line.name && line.children.length > 1) return;
  line.children.splice(first, 1);
  if (text.text !== line.name) line.text = text.text;
}

/** All that tells one unlabelled icon button from the next. */
function iconOf(control: Element): State[] {
  const icon = control.firstElementChild && control.querySelector("svg,i");
  if (!icon) return [];
  const given = icon.getAttribute("data-icon") ?? icon.getAttribute("data-testid");
  const symbol = icon.querySelector("use")?.getAttribute("href")?.split("#")[1];
  const name = given ?? symbol ?? [...icon.classList].findLast((each) => ICON_CLASS.test(each));
  return name && /^[\w-]{1,40}$/.test(name) ? [{ name: "icon", value: name }] : [];
}

/** Returns what stands for the line: itself, its only child, or nothing. */
export function compact(line: Line): Line | undefined {
  if (line.role === "row") joinCells(line);
  if (line.children.length) liftText(line);
  if (line.hasRef && !line.name && !line.text && !line.children.length) line.states.push(...iconOf(line.element));
  if (line.role === "generic" && !line.name && !line.text && !line.states.length) {
    // A clickable wrapper says nothing that its only control does not.
    const [only] = line.children;
    if (line.children.length === 1 && only?.hasRef) return only;
    if (!only && isTiny(line.element)) return undefined;
  }
  if (line.hasRef || line.name || line.text) return line;
  if (line.role === "listitem" && !line.states.length && line.children.length === 1) return line.children[0];
  return line.children.length || CELLS.has(line.role) || MEANINGFUL_WHEN_EMPTY.has(line.role) ? line : undefined;
}

/** Cuts a long text at spaces, and returns the lines that continue it. */
export function overflowOf(line: Line): Line[] {
  if (line.text.length <= LONGEST_TEXT) return [];
  // A secret that was cut in two would not be recognised.
  const text = maskStart(line.text, line.text.length);
  const pieces = text.match(new RegExp(`[^]{1,${LONGEST_TEXT}}(?: |$)|[^]{1,${LONGEST_TEXT}}`, "gu")) ?? [];
  const [first = "", ...rest] = pieces.map((piece) => piece.replace(/ $/, ""));
  line.text = first;
  return rest.map((piece) => newLine("text", line.element, piece, line.ariaHidden));
}
