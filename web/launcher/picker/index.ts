import type { PageArea, Picked } from "../../protocol/index.ts";
import type { OpsOf } from "../core/parts.ts";
import type { Host, Operations, WindowPart } from "../host.ts";
import { PICKED, PICKING } from "../ui/signals.ts";
import { chooseArea } from "./area.ts";
import { choose } from "./choose.ts";
import { describe, elementOf } from "./describe.ts";
import { describeArea } from "./describe-area.ts";
import { currentLines } from "./lines.ts";
import { showPins } from "./pins.ts";

let armed: AbortController | null = null;

const float = async (host: Host) => (await host.load<WindowPart>("window")).float(host);

/** Hides the window while the human chooses. Null if they cancel, `signal` aborts, or a later pick takes over. */
async function whileArmed<Choice>(
  host: Host,
  signal: AbortSignal,
  ask: (ended: AbortSignal) => Promise<Choice | null>,
): Promise<Choice | null> {
  armed?.abort();
  const mine = new AbortController();
  armed = mine;
  const mark = (picking: boolean) => {
    host.ui.toggleAttribute("data-picking", picking);
    host.ui.dispatchEvent(new Event(PICKING));
  };
  try {
    await float(host);
    const ended = AbortSignal.any([signal, mine.signal]);
    if (ended.aborted) return null;
    mark(true);
    return await ask(ended);
  } finally {
    if (armed === mine) {
      armed = null;
      mark(false);
    }
  }
}

export async function pick(host: Host, signal: AbortSignal, prompt = ""): Promise<Picked | null> {
  const element = await whileArmed(host, signal, (ended) =>
    choose(host, ended, prompt || (host.status.pick?.[1] ?? "")),
  );
  if (!element) return null;
  const picked = await describe(host, element);
  host.kept.selected = picked.ref;
  host.ui.dispatchEvent(new CustomEvent(PICKED, { detail: picked }));
  return picked;
}

async function pickArea(host: Host, signal: AbortSignal): Promise<PageArea | null> {
  const rect = await whileArmed(host, signal, (ended) => chooseArea(host, ended));
  return rect && describeArea(host, rect);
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
  async pick({ mode }, call, host) {
    if (!mode) return pick(host, call.signal);
    if (mode === "area") return pickArea(host, call.signal);
    await float(host);
    void showPins(host, mode.showPins);
    return null;
  },
  relocate: ({ picked }, _call, host) => currentLines(host, picked, elementOf(host, picked)),
};
