// In a frame of another origin: how the running step asks the document around it for what only that can do.

import type { FrameRefusal } from "../../../protocol/index.ts";
import { NotYet } from "../run.ts";
import type { StepState } from "./answers.ts";

/** Each state answers one request of the parent's, and the step waits for the next. */
let state: PromiseWithResolvers<StepState> | undefined;
let resumed: PromiseWithResolvers<void> | undefined;

export function askParent(wanted: StepState): Promise<void> {
  if (!state) throw new Error("In a frame of another origin, only a step of page_act can send input.");
  resumed = Promise.withResolvers();
  state.resolve(wanted);
  return resumed.promise;
}

/** Gives the step's first state. A step that the parent has left unfinished ends here. */
export function startStep(step: () => Promise<StepState>): Promise<StepState> {
  abandonStep();
  const id = ++lastId;
  state = Promise.withResolvers();
  const first = state.promise;
  const end = (tell: (last: PromiseWithResolvers<StepState>) => void) => {
    if (id !== lastId || !state) return;
    tell(state);
    state = resumed = undefined;
  };
  step().then(
    (value) => end((last) => last.resolve(value)),
    (error) => end((last) => last.reject(error)),
  );
  return first;
}

let lastId = 0;

/** Gives the step's next state, or `undefined` if it was an earlier document's. */
export function resumeStep(refusal: FrameRefusal | null): Promise<StepState> | undefined {
  if (!resumed) return undefined;
  state = Promise.withResolvers();
  if (refusal) resumed.reject(new (refusal.mayPass ? NotYet : Error)(refusal.message));
  else resumed.resolve();
  return state.promise;
}

export function abandonStep(): void {
  lastId++;
  resumed?.reject(new Error("The call was cancelled."));
  state = resumed = undefined;
}
