// A hidden tab throttles timers and stops animation frames, but not messages.

const SLICE_MS = 20;

const channel = new MessageChannel();
const waiting: (() => void)[] = [];
let sliceStart = 0;

channel.port1.onmessage = () => {
  sliceStart = performance.now();
  waiting.shift()?.();
};

export const isOwnPort = (port: MessagePort) => port === channel.port2;

/** Lets the page run the tasks that it has queued. */
export function tick(): Promise<void> {
  return new Promise((resolve) => {
    waiting.push(resolve);
    channel.port2.postMessage(null);
  });
}

let asked = 0;

/** For long loops: `if (sliceIsOver()) await tick()`. It reads the clock only now and then, or after a costly round. */
export const sliceIsOver = (costly = false) =>
  (costly || ++asked % 32 === 0) && performance.now() - sliceStart > SLICE_MS;

export async function each<Item>(items: Iterable<Item>, visit: (item: Item, index: number) => void): Promise<void> {
  let index = 0;
  for (const item of items) {
    visit(item, index++);
    if (sliceIsOver()) await tick();
  }
}

export async function filter<Item>(items: Iterable<Item>, test: (item: Item) => unknown): Promise<Item[]> {
  const kept: Item[] = [];
  await each(items, (item) => test(item) && kept.push(item));
  return kept;
}
