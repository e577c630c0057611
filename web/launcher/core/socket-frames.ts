// Makes the timeline's frames: what happens on a WebSocket or an event stream, and the chunks of a streamed response.

import { describe } from "./describe.ts";
import { now } from "./natives.ts";
import { excerpt } from "./request-rows.ts";
import { add, defer, deferred } from "./timeline.ts";

const FRAME_CHARS = 4000;
/** With room to recognise a secret that the cut would halve. */
export const FRAME_READ_BYTES = 8000;
/** Of the frames that begin alike, a batch takes only the latest, so a ticker costs little and hides no other frame. */
const ALIKE_PER_BATCH = 20;
const ALIKE_CHARS = 24;
const GROUPS_PER_BATCH = 30;

function frameText(words: string): string {
  const { text, cut } = excerpt(words, FRAME_CHARS);
  // A slice would keep a large message in memory for as long as its frame waits.
  return cut ? structuredClone(`${text}… [cut]`) : text;
}

/** Returns the function that adds a frame of this request. `code` is that of a socket's close. */
export function frameRecorder(request: string) {
  let count = 0;
  return (event: string, data: unknown, code?: number) => {
    const [ts, number] = [now(), ++count];
    const words = data === undefined ? data : describe(data);
    const start = deferred.size < GROUPS_PER_BATCH && words?.slice(0, ALIKE_CHARS).replace(/\d/g, "");
    const waiting = defer(request + event + start, () => {
      const text = words && frameText(words);
      add({ type: "frame", ts, request, number, event, text, code });
    });
    if (waiting.length > ALIKE_PER_BATCH) waiting.shift();
  };
}
