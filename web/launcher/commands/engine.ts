// Input goes through the engine of `page_act`, so that both wait for the same things and fail for the same reasons.

import type { InputStep } from "../engine/step-handlers.ts";
import type { Call, Host } from "../host.ts";

export const loadEngine = (host: Host) => host.load<typeof import("../engine/index.ts")>("engine");

/**
 * Performs one input and returns the dialogs that were accepted for it, and the engine's notes. If it leads to
 * another document, the call goes on there with `onward` as `carried`, but only once the app has had the input.
 */
export async function perform(element: Element | null, step: InputStep, call: Call, host: Host, onward?: unknown) {
  const engine = await loadEngine(host);
  const stopListening = host.intercept((event) => {
    const isAgents = !event.isTrusted || host.browser;
    if (onward && isAgents && /^(click|keydown|input)$/.test(event.type)) call.carry(() => onward);
  });
  try {
    return await engine.perform(host, element, step, call.signal);
  } finally {
    stopListening();
  }
}
