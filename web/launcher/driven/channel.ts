// The way to the bridge and back, over the DevTools protocol. `src/browser/launcher.rs` is its other end.

import type { BrowserRequest, FromDriven, ToDriven } from "../../protocol/index.ts";
import { parse, stringify } from "../core/natives.ts";

/** The bridge wraps this bundle in a function that has the tab's key as its argument. */
declare const KEY: string;

const BINDING = "__aitiToBridge";
const RECEIVER = "__aitiFromBridge";

const binding: (text: string) => void = Reflect.get(window, BINDING);
Reflect.deleteProperty(window, BINDING);

/** Takes a `FromDriven` that is JSON already. */
export const postJson = (json: string) => binding(KEY + json);
export const post = (message: FromDriven) => postJson(stringify(message));

// With no prototype, whose setters the page could define.
const awaited: Record<number, PromiseWithResolvers<unknown>> = Object.create(null);
const withResolvers = Promise.withResolvers.bind(Promise);
let lastId = 0;

function expect(send: (id: number) => void): Promise<unknown> {
  const answer = withResolvers<unknown>();
  awaited[++lastId] = answer;
  send(lastId);
  return answer.promise;
}

export const ask = (request: BrowserRequest) => expect((id) => post({ ask: { id, request } }));

export const compile = (source: string) =>
  expect((valueId) => {
    const failed = (error: Error) => settle({ type: "failure", id: valueId, error: error.message });
    ask({ op: "compile", valueId, function: source }).catch(failed);
  }) as Promise<() => unknown>;

export async function askForNodes(op: "foreignFrames" | "closedRoots") {
  let valueId = 0;
  const handed = expect((id) => {
    valueId = id;
  });
  try {
    // The bridge hands the nodes over before it answers.
    const answer = await ask({ op, valueId });
    settle({ type: "value", id: valueId }, []);
    return { answer, nodes: (await handed) as (Node | undefined)[] };
  } finally {
    delete awaited[valueId];
  }
}

export async function loadPart(part: string): Promise<unknown> {
  const exports = await expect((id) => post({ load: { id, part } }));
  if (!exports) throw new Error(`aiti's browser has no ${part}, since nobody in it is the human.`);
  return exports;
}

function settle(message: Extract<ToDriven, { id: number }>, value?: unknown) {
  const answer = awaited[message.id];
  delete awaited[message.id];
  if (message.type === "failure") answer?.reject(new Error(message.error));
  else answer?.resolve(message.type === "answer" ? message.value : value);
}

/** Call before the page's scripts run. They can neither replace the receiver nor, without the key, use it. */
export function listen(hear: (message: Exclude<ToDriven, { id: number }>) => void): void {
  function receive(key: string, json: string, value: unknown) {
    if (key !== KEY) return;
    const message: ToDriven = parse(json);
    if (message.type === "value" || message.type === "answer" || message.type === "failure") settle(message, value);
    else hear(message);
  }
  Object.defineProperty(window, RECEIVER, { value: receive });
}
