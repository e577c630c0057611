// What a call of steps observed, as data. `report-text.ts` and `notes.ts` put it into words.

import type { Action, RequestRow, StepFailure } from "../../protocol/index.ts";
import type { Note } from "./notes.ts";
import type { OutlineDiff } from "./outline/diff.ts";

export interface Report {
  steps: number;
  failure?: Failure;
  /** Told, but no effect of the steps: that a target matched only as a substring, or that aiti ran frames. */
  caveats: Note[];
  /** In the order in which they are told. */
  findings: Finding[];
}

/** Here and in findings, `step` counts from 1. */
export type Failure = StepFailure & { action: Action };

/** `status` is that of a load that failed. */
export type PageAddress = { title: string; url: string; status?: number };

export type Finding =
  | Note
  | { kind: "navigated"; page: PageAddress }
  /** `omitted` counts those that `abridge` has left out. */
  | { kind: "requests"; rows: RequestRow[]; omitted?: number }
  | { kind: "consoleErrors"; texts: string[]; omitted?: number }
  | { kind: "url"; url: string }
  | { kind: "title"; title: string }
  | { kind: "outline"; diff: OutlineDiff }
  /** All that a frame of another origin has reported, but for its outline. Its own engine has put that into words. */
  | { kind: "inFrame"; frame: string; lines: string[] }
  | { kind: "transientTexts"; texts: string[] }
  | { kind: "focus"; element: Element }
  /** What no outline shows: the parts of the DOM that changed, and what else the page did. */
  | { kind: "traces"; mutations: string[]; sideEffects: string[] }
  /** `blindSpot` is where an effect could not have been seen. */
  | { kind: "noEffect"; justLoaded: boolean; blindSpot?: "canvas" | "hiddenTab" }
  | { kind: "unansweredClick"; step: number; target: string; effect: "none" | "unknown"; justLoaded: boolean }
  | { kind: "background"; elements: string[] }
  /** The app waits for an animation frame in a hidden tab. */
  | { kind: "stalled"; canRunFrame: boolean }
  | { kind: "pendingWork"; labels: string[] }
  | { kind: "neverQuiet" };
