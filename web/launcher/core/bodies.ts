// Reads along with the app's fetch, without changing what the app gets or when.
//
// Chromium drains a cloned body with no regard for the app's pace, and a clone keeps a stream open that the app has
// cancelled. So only a body that is short, has failed or is being read whole anyway is cloned. Of any other, the
// timeline gets the chunks that the app itself reads.

import { describe } from "./describe.ts";
import { log } from "./log-rows.ts";
import { attempt, intercept } from "./natives.ts";
import { READ_LIMIT, type RecordedRequest } from "./request-rows.ts";
import { FRAME_READ_BYTES, frameRecorder } from "./socket-frames.ts";
import { steps } from "./watch-input.ts";

const LINE_CHARS = 2000;

export const isText = (contentType: string | null) => /^text|json|xml\b|urlenc|graphql/i.test(contentType ?? "");

/** Gives the start of a stream that is aiti's own. A pipe is out of sight of a call, which waits for the app's reads. */
export function readStart(stream: ReadableStream<Uint8Array> | null, done: (text: string) => void): void {
  const decoder = new TextDecoder();
  let text = "";
  const close = () => done(text);
  const write = (chunk: Uint8Array) => {
    text += decoder.decode(chunk.subarray(0, READ_LIMIT), { stream: true });
    if (text.length < READ_LIMIT / 4) return;
    close();
    throw new Error("Enough");
  };
  stream?.pipeTo(new WritableStream({ write, close })).catch(() => {});
}

/** Hears what the app reads from a stream, or from what it gets from that, and `undefined` at the end. */
function overhear(source: Record<PropertyKey, unknown>, heard: (chunk?: unknown) => void) {
  for (const name of ["getReader", "pipeThrough", "values", Symbol.asyncIterator]) {
    intercept(source, name, (proceed) => overhear(proceed() as typeof source, heard));
  }
  for (const name of ["read", "next"]) {
    intercept(source, name, (proceed) =>
      (proceed() as Promise<IteratorResult<unknown>>).then(
        (result) => {
          attempt(() => heard(result.value));
          return result;
        },
        (error) => {
          heard();
          throw error;
        },
      ),
    );
  }
  return source;
}

/** The responses whose bodies are recorded only if the app reads them whole. */
const unread = new WeakMap<object, () => void>();

export function watchWholeReads(view: typeof window): void {
  for (const name of ["json", "text", "clone"] as const) {
    intercept(view.Response.prototype, name, (proceed, _args, response) => {
      attempt(() => unread.get(response as object)?.());
      return proceed();
    });
  }
  // Chromium reports no unhandled rejection for this error. The app may catch it, so it is only a warning.
  intercept(view.Response.prototype, "json", (proceed) =>
    (proceed() as Promise<unknown>).catch((error) => {
      if (error?.name === "SyntaxError") log("warn", describe(error));
      throw error;
    }),
  );
}

export function recordBody(response: Response, request: RecordedRequest): void {
  const type = response.headers.get("content-type");
  const length = Number(response.headers.get("content-length"));
  const copy = () => {
    unread.delete(response);
    readStart(response.clone().body, request.received);
  };
  const failed = response.status >= 400;
  const isEndless = type?.includes("event-stream");
  if (!isText(type) && (type || !failed)) return;
  if (!isEndless && (failed || (length && length < READ_LIMIT))) {
    copy();
    return;
  }
  const addFrame = frameRecorder(request.id);
  const decoder = new TextDecoder();
  /** An unfinished line waits for the next chunk, since half a secret would not be recognised. */
  let waiting = "";
  const decode = (bytes: Uint8Array) => decoder.decode(bytes, { stream: true });
  overhear(response.body as never, (chunk = "") => {
    const bytes = chunk as Uint8Array;
    if (!bytes.subarray && typeof chunk !== "string") return addFrame("chunk", chunk);
    // Of a long chunk, the middle lies past a frame's cut.
    const text =
      waiting +
      (bytes.subarray
        ? decode(bytes.subarray(0, FRAME_READ_BYTES)) + decode(bytes.subarray(FRAME_READ_BYTES).subarray(-LINE_CHARS))
        : chunk);
    const ended = ["\n", ","].map((mark) => text.lastIndexOf(mark) + 1).find((at) => text.length - at < LINE_CHARS);
    const end = chunk ? (ended ?? text.length) : text.length;
    waiting = text.slice(end);
    if (end) addFrame("chunk", text.slice(0, end));
  });
  if (isEndless) return;
  unread.set(response, copy);
  steps.offerBody?.(response, request.ts, copy);
}
