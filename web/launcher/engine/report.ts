// What a call of steps observed, as data. `report-text.ts` puts it into words.

import type { Action, RequestRow } from "../../protocol/index.ts";
import type { OutlineDiff } from "./outline/diff.ts";

export interface Report {
  steps: number;
  failure?: Failure;
  /** Told, but no effect of the steps: that a target matched only as a substring, or that aiti ran frames. */
  caveats: string[];
  /** In the order in which they are told. */
  findings: Finding[];
}

/** Here and in findings, `step` counts from 1. */
export type Failure = { step: number; action: Action; message: string };

/** `status` is that of a load that failed. */
export type PageAddress = { title: string; url: string; status?: number };

/** An effect that is noted as it happens. */
export type Note =
  | { kind: "invalidField"; field: string; reason?: string }
  | { kind: "download"; file: string }
  | { kind: "dialog"; text: string }
  | { kind: "valueLost"; step: number; message: string }
  /** Words for the agent alone. What code must recognise gets a kind of its own. */
  | { kind: "sentence"; text: string; step?: number };

export type Finding =
  | Note
  /** What the call saw in earlier documents. It is handed on as text, since the handover masks each string. */
  | { kind: "earlierDocuments"; lines: string[] }
  | { kind: "navigated"; page: PageAddress }
  | { kind: "requests"; rows: RequestRow[] }
  | { kind: "consoleErrors"; texts: string[] }
  | { kind: "url"; url: string }
  | { kind: "title"; title: string }
  | { kind: "outline"; diff: OutlineDiff }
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
