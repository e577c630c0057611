// An outline is a list of lines in reading order. This is a line, its text, and what that costs in tokens.

import type { Host } from "../../host.ts";

/** Printed as `[checked]`, or with a value as `[level=2]`. */
export interface State {
  name: StateName;
  value?: string;
}

export const ARIA_STATES = [
  ...(["checked", "pressed", "selected", "expanded", "disabled", "readonly", "required", "invalid", "busy"] as const),
  ...(["current", "modal", "sort", "level"] as const),
];
type OwnState = "collapsed" | "type" | "playing" | "header" | "icon" | "transparent" | "clipped" | "scroll" | "focused";
export type StateName = (typeof ARIA_STATES)[number] | OwnState;

/** One node of an outline. */
export interface Line {
  role: string;
  name: string;
  states: State[];
  text: string;
  /** For text, the element that holds its first word. */
  element: Element;
  hasRef: boolean;
  /** Visible, but hidden from assistive technology: usually the page behind a modal. */
  ariaHidden: boolean;
  children: Line[];
  parent: Line | null;
  depth: number;
}

/** The element of a line from a frame of another origin only stands in for the real one. */
export const standIns = new WeakMap<Element, { frame: Element; ref: string | undefined; isInView: boolean }>();

const DEEPEST_INDENT = 24;

export function newLine(role: string, element: Element, text = "", ariaHidden = false): Line {
  return { role, name: "", states: [], text, element, hasRef: false, ariaHidden, children: [], parent: null, depth: 0 };
}

export const indent = (depth: number) => "  ".repeat(Math.min(depth, DEEPEST_INDENT));

export const hasState = (line: Line, name: StateName) => line.states.some((state) => state.name === name);

export const isSameState = (a: State, b: State | undefined) => a.name === b?.name && a.value === b.value;

export const areSameStates = (a: State[], b: State[]) =>
  a.length === b.length && a.every((state, index) => isSameState(state, b[index]));

export const printState = ({ name, value }: State) => (value === undefined ? `[${name}]` : `[${name}=${value}]`);

/** Without a host the ref is left out, and none is spent on the element. */
export function print(line: Line, host?: Host): string {
  let printed = line.name ? `${line.role} ${JSON.stringify(line.name)}` : line.role;
  if (line.hasRef && host) printed += ` [ref=${standIns.get(line.element)?.ref ?? host.refOf(line.element)}]`;
  for (const state of line.states) printed += ` ${printState(state)}`;
  if (!line.text) return printed;
  // Quoted, so that no value can pass for further lines.
  return `${printed}: ${/[\n\r\u2028\u2029]/.test(line.text) ? JSON.stringify(line.text) : line.text}`;
}

const PIECES = /[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\d{1,3}| (?=\d)|[!-/:-@[-`{-~]{1,2}|[^ ]/g;

/** An estimate that errs on the high side for prose, code, numbers and CJK alike. */
export const tokensIn = (text: string) => Math.max(text.match(PIECES)?.length ?? 0, Math.ceil(text.length / 3.8));

export const costOf = (line: Line) => tokensIn(`${indent(line.depth)}- ${print(line)}`) + (line.hasRef ? 8 : 2);
