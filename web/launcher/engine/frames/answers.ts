// What the engine in a frame of another origin answers to each `FrameTask` of the engine around it.

import type { RealInput, RequestRow } from "../../../protocol/index.ts";
import type { Fit } from "../../dom/text.ts";
import type { Point } from "../../dom/tree.ts";
import type { Mismatch } from "../expect/mismatch.ts";
import type { Pending } from "../expect/pending.ts";
import type { Line } from "../outline/line.ts";

/** A line of an outline, without its element. */
export interface SentLine extends Pick<Line, "role" | "name" | "states" | "text" | "ariaHidden" | "depth"> {
  /** The same for an element, for as long as it lives. */
  elementId: string;
  ref: string | undefined;
  isField: boolean;
  isInView: boolean;
}

export interface Found {
  fit: Fit;
  count: number;
  /** The first matches, in words. */
  listed: string[];
}

/** A step stops for each thing that only the document around its frame can do. */
export type StepState =
  | { wants: "point"; point: Point }
  | { wants: "start" }
  | { wants: "input"; events: RealInput[] }
  | { wants: "nothing" };

export interface Values {
  /** `null`: the scope is not in this frame. */
  outline: SentLine[] | null;
  /** `null`: the ref is not of this frame. */
  find: Found | null;
  settle: null;
  report: null;
  judge: Mismatch | null;
  pending: Pending[];
  step: StepState;
  resume: StepState;
  end: null;
}

export interface Sightings {
  /** Without their headers and bodies. */
  requests: RequestRow[];
  errors: string[];
  /** The report's other lines, from the call's start. Only after a `report` do they hold the outline's changes. */
  lines: string[];
  /** Grows with every sign of life. */
  activity: number;
  /** It has run a step, had a message or navigated, so what it does is the call's effect. */
  isInvolved: boolean;
}

export interface Answer<Value> {
  value: Value;
  sightings?: Sightings;
}
