import type { Picked } from "../../protocol/index.ts";
import type { OpsOf } from "../core/parts.ts";
import type { Host, Operations, WindowPart } from "../host.ts";
import { PICKED, PICKING } from "../ui/signals.ts";
import { choose } from "./choose.ts";
import { describe, elementOf } from "./describe.ts";
import { currentLines } from "./lines.ts";

let armed: AbortController | null = null;

/** Null if the human cancels, `signal` aborts, or a later pick takes over. */
export async function pick(host: Host, signal: AbortSignal, prompt = ""): Promise<Picked | null> {
  armed?.abort();
  const mine = new AbortController();
  armed = mine;
  const mark = (picking: boolean) => {
    host.ui.toggleAttribute("data-picking", picking);
    host.ui.dispatchEvent(new Event(PICKING));
  };
  try {
    (await host.load<WindowPart>("window")).float(host);
    const ended = AbortSignal.any([signal, mine.signal]);
    if (ended.aborted) return null;
    mark(true);
    const element = await choose(host, ended, prompt || (host.status.pick?.[1] ?? ""));
    if (!element) return null;
    if (armed === mine) mark(false);
    const picked = await describe(host, element);
    host.kept.selected = picked.ref;
    host.ui.dispatchEvent(new CustomEvent(PICKED, { detail: picked }));
    return picked;
  } finally {
    if (armed === mine) {
      armed = null;
      mark(false);
    }
  }
}

/** Arms the picker for each question that wants a pick. Cancelling leaves the question open. */
export function follow(host: Host): void {
  let current: { id: string; stop: AbortController } | null = null;
  const update = async () => {
    const [id, prompt] = host.status.pick ?? [];
    if (id === current?.id) return;
    current?.stop.abort();
    current = id ? { id, stop: new AbortController() } : null;
    if (!id || !current) return;
    const picked = await pick(host, current.stop.signal, prompt);
    if (picked) host.sendPick(id, picked);
  };
  host.onStatus(update);
  void update();
}

export const operations: Operations<OpsOf<"picker">> = {
  pick: (_args, call, host) => pick(host, call.signal),
  relocate: ({ picked }, _call, host) => currentLines(host, picked, elementOf(host, picked)),
};
