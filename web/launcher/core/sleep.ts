// Waits that keep their length in a hidden tab, whose timers the browser throttles and whose messages it does not.

import * as link from "./link.ts";

const sleepers = new Map<number, () => void>();
export const wake = (id: number) => sleepers.get(id)?.();
let lastId = 0;
let channel: MessageChannel | undefined;

export function sleep(ms: number): Promise<void> {
  const id = ++lastId;
  return new Promise((resolve) => {
    const timer = ms > 0 ? setTimeout(() => wake(id), ms) : undefined;
    sleepers.set(id, () => {
      sleepers.delete(id);
      clearTimeout(timer);
      resolve();
    });
    if (timer === undefined) {
      channel ??= new MessageChannel();
      channel.port1.onmessage ??= ({ data }) => wake(data);
      channel.port2.postMessage(id);
    } else if (document.hidden) {
      link.send({ type: "alarm", id, ms: Math.min(Math.ceil(ms), 2 ** 31) });
    }
  });
}

export const wakeAll = () => [...sleepers.keys()].forEach(wake);
