// The lines of a frame of another origin, on their way into the outline of the document around it.

import type { Target } from "../../../protocol/index.ts";
import { FIELDS } from "../../dom/roles.ts";
import type { Host } from "../../host.ts";
import { describe } from "../describe.ts";
import type { OutlineDiff } from "../outline/diff.ts";
import { type Line, newLine, standIns } from "../outline/line.ts";
import { isInViewport } from "../outline/paging.ts";
import type { Watch } from "../watch/watch.ts";
import type { SentLine } from "./answers.ts";
import { Closed, type ForeignFrames, type Frame } from "./foreign-frames.ts";
import { targetInside } from "./targets.ts";

const DOCUMENT_ID = Math.random().toString(36).slice(2, 8);
const elementIds = new WeakMap<Element, string>();
let lastId = 0;

function idOf(element: Element): string {
  if (!elementIds.has(element)) elementIds.set(element, `${DOCUMENT_ID}-${++lastId}`);
  return elementIds.get(element) as string;
}

/** Only a snapshot needs to know what is in view, and that costs a box for each line. */
export const toSentLines = (lines: Line[], host: Host, withView: boolean): SentLine[] =>
  lines.map((line) => {
    const { role, states, ariaHidden, depth, element } = line;
    return {
      ...{ role, ariaHidden, depth },
      ...host.mask.all({ name: line.name, text: line.text, states }),
      elementId: idOf(element),
      ref: line.hasRef ? (standIns.get(element)?.ref ?? host.refOf(element)) : undefined,
      isField: element.matches(FIELDS),
      isInView: withView && isInViewport(line),
    };
  });

/** Two outlines are compared by their elements, so each of a frame's has one stand-in for as long as it is listed. */
const lastStandIns = new WeakMap<Frame, Map<string, Element>>();

function toLines(sent: SentLine[], frame: Frame): Line[] {
  const [known, elements] = [lastStandIns.get(frame), new Map<string, Element>()];
  lastStandIns.set(frame, elements);
  const tops: Line[] = [];
  const open: Line[] = [];
  for (const { elementId, isField, isInView, ref, depth, role, text, ariaHidden, name, states } of sent) {
    const element =
      elements.get(elementId) ?? known?.get(elementId) ?? document.createElement(isField ? "input" : "span");
    elements.set(elementId, element);
    standIns.set(element, { frame, isInView, ref: ref ?? standIns.get(element)?.ref });
    const line = { ...newLine(role, element, text, ariaHidden), name, states, hasRef: !!ref };
    (open[depth - 1]?.children ?? tops).push(line);
    open[depth] = line;
  }
  return tops;
}

/** Gives the line of a frame its content. */
export async function fillFrameLine(line: Line, frames: ForeignFrames): Promise<void> {
  const frame = line.element as Frame;
  const sent = await frames.ask(frame, { do: "outline", scope: {} });
  if (sent instanceof Closed) line.text = `(it ${sent.cause})`;
  else line.children = toLines(sent ?? [], frame);
}

/** The outermost lines of a snapshot's scope in each of these frames that holds it. */
export function linesInFrames(scope: Target, among: Frame[], frames: ForeignFrames, host: Host): Promise<Line[][]> {
  const ask = async (frame: Frame) => {
    const inside = targetInside(frame, scope, host);
    const sent = inside && (await frames.ask(frame, { do: "outline", scope: inside }));
    return Array.isArray(sent) ? [toLines(sent, frame)] : [];
  };
  return Promise.all(among.map(ask)).then((found) => found.flat());
}

/** A frame's clock or advertisement must not pass for the effect of a step outside it. */
export function noteUnaskedChanges({ changed, added, removed }: OutlineDiff, watch: Watch): void {
  if (watch.passive) return;
  for (const [frame, { isInvolved, activity }] of watch.foreign.sightings) {
    const isIts = ({ line }: { line: Line }) => standIns.get(line.element)?.frame === frame;
    if (!isInvolved && activity && [changed, added, removed].some((lines) => lines.some(isIts)))
      watch.caveat({ kind: "changedUnasked", element: describe(frame) });
  }
}
