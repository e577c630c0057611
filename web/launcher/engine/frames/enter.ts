// Runs a step in a frame of another origin. The frame's engine does the step, and this one what a frame cannot: it
// brings the frame into view, and passes on only the input that will land in it.

import type { FrameRefusal, RealInput, Step } from "../../../protocol/index.ts";
import { boundsOf } from "../../dom/clipping.ts";
import { elementAt, frameMatrix, isAlive, type Point, rectOf } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import { appFocus, focus } from "../input/focus.ts";
import { reachSurface } from "../input/reach.ts";
import { showWholeWidth } from "../input/screen.ts";
import { onScreen } from "../input/trusted/pointer.ts";
import { send } from "../input/trusted/send.ts";
import { NotYet, type Run, type SendInput } from "../run.ts";
import type { StepState } from "./answers.ts";
import { Closed, type Frame } from "./foreign-frames.ts";

/** Another process tells of a new focus a moment after it has moved. */
const FOCUS_MS = 500;

/** A point of the frame's viewport, in this document's. */
function outside(frame: Frame, point: Point): Point {
  const { x, y } = frameMatrix(frame).transformPoint({ x: point.x, y: point.y });
  return rectOf(frame, new DOMRect(x, y));
}

const showsAt = (frame: Frame, { x, y }: Point, run: Run) => elementAt(x, y, run.host.ui) === frame;

async function bringIntoView(frame: Frame, point: Point, run: Run): Promise<void> {
  const [{ x, y }, bounds] = [frameMatrix(frame).transformPoint(point), boundsOf(frame)];
  await reachSurface(frame, run, { x: x - bounds.x, y: y - bounds.y });
  await showWholeWidth(run, outside(frame, point));
}

async function awaitFocus(frame: Frame, run: Run): Promise<void> {
  for (const end = performance.now() + FOCUS_MS; appFocus(run.host) !== frame; await run.watch.pause(5)) {
    if (performance.now() > end)
      throw new Error(`The focus has left ${describe(frame, run.host)}, so the other keys were not sent.`);
  }
}

/** A release, or a move of a finger or with a button held. */
function followsPress(event: RealInput): boolean {
  if (event.type === "key") return !event.isDown;
  if (event.type === "touch") return event.action !== "down";
  return event.type === "mouse" && (event.action === "up" || (event.action === "move" && !!event.button));
}

/** A frame's scripts can speak in its engine's name, so no input may begin outside it. */
async function passInput(frame: Frame, events: RealInput[], run: Run): Promise<void> {
  for (const event of events.filter((each) => !followsPress(each))) {
    if (!("x" in event)) await awaitFocus(frame, run);
    else if (!showsAt(frame, outside(frame, event), run)) await bringIntoView(frame, event, run);
  }
  const moved = events.map((event) => ("x" in event ? { ...event, ...onScreen(outside(frame, event)) } : event));
  await send(moved, run);
}

/** Does what the step wants, until it wants to start or has ended. */
async function follow(frame: Frame, first: StepState | Closed, run: Run): Promise<StepState | Closed> {
  let state = first;
  while (!(state instanceof Closed) && (state.wants === "point" || state.wants === "input")) {
    let refusal: FrameRefusal | null = null;
    try {
      // An input of the step may have made the app remove the frame.
      if (!isAlive(frame)) return new Closed({ kind: "gone", cause: "has gone" });
      await (state.wants === "point" ? bringIntoView(frame, state.point, run) : passInput(frame, state.events, run));
    } catch (error) {
      run.watch.assertWanted();
      refusal = { message: (error as Error).message, mayPass: error instanceof NotYet };
    }
    state = await run.watch.foreign.ask(frame, { do: "resume", refusal });
  }
  return state;
}

const USES_KEYS = /^(fill|type|press|select)$/;

/** Safe to repeat, as `inputOn` is. */
export async function inputInFrame(frame: Frame, step: Step, run: Run): Promise<SendInput> {
  const { watch, host } = run;
  // A frame that is out of view gets no animation frames.
  await reachSurface(frame, run);
  const ready = await follow(
    frame,
    await watch.foreign.ask(frame, { do: "step", step, timeout: run.timeout, number: run.step ?? null }),
    run,
  );
  if (ready instanceof Closed) throw new NotYet(`${describe(frame, host)} ${ready.cause}.`);
  if (ready.wants !== "start") throw new NotYet(`${describe(frame, host)} keeps loading new documents.`);
  return async () => {
    watch.foreign.noteStepIn(frame);
    if ((USES_KEYS.test(step.do) || step.modifiers) && appFocus(host) !== frame) focus(frame);
    const last = await follow(frame, await watch.foreign.ask(frame, { do: "resume", refusal: null }), run);
    if (last instanceof Closed && last.kind !== "gone")
      throw new Error(`${describe(frame, host)} ${last.cause}, so the step's effect is unknown.`);
    return undefined;
  };
}
