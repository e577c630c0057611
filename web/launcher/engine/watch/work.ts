// The work that the page has scheduled since the call began: what there is to wait for.

import { finishAnimation } from "./hidden.ts";
import type { Patches } from "./patches.ts";
import type { Input, Reactions } from "./reactions.ts";
import type { Traces } from "./traces.ts";

export interface PendingWork {
  kind: "timer" | "frame" | "request" | "reply" | "task";
  /** When a timer should fire; when to give up on a reply. */
  due: number;
  /** When it was scheduled. */
  since: number;
  label: string;
  /** Scheduled while input was dispatched, so surely an effect of it. */
  caused: boolean;
  /** The input in whose very task it was scheduled, or in that of another job of that input. */
  input: Input | undefined;
  /** The same callback has run before and keeps scheduling itself. */
  repeats: boolean;
  /** Runs a timer that a hidden tab holds back. */
  fire?: () => void;
  /** A step has already waited for it as long as steps do. */
  overdue?: boolean;
  /** An interval such as that of a clock or a blinking cursor, which is not waited for. */
  slow?: boolean;
}

const SLOW_INTERVAL_MS = 400;
const REPLY_MS = 250;
const BODY_READERS = ["json", "text", "blob", "arrayBuffer", "formData", "bytes"];

export class Work {
  readonly jobs = new Set<PendingWork>();
  /** Input is being dispatched. */
  acting = false;
  /** Real input is on its way. Until it arrives, the page does what it would do without it. */
  awaitsInput = false;
  /** How many frames the top document has asked for through the wrapper. */
  framesAsked = 0;
  /** How many requests and messages the app has sent in answer to input. */
  sentForInput = 0;
  private runs = new Map<string, number>();
  private caused = new Set<string>();
  private changed: () => void;
  private traces: Traces;
  private reactions: Reactions;

  constructor(changed: () => void, traces: Traces, reactions: Reactions) {
    this.reactions = reactions;
    this.traces = traces;
    this.changed = changed;
  }

  private get isInInput(): boolean {
    return this.acting && (!this.awaitsInput || this.reactions.isDirect);
  }

  add(kind: PendingWork["kind"], label: string, delay = 0, key = label): PendingWork {
    // A frame may come between the events of an input, and a spinner then asks for its next one.
    if (this.isInInput && (kind !== "frame" || this.reactions.isDirect)) {
      this.caused.add(key);
      this.runs.delete(key);
    }
    const repeats = (this.runs.get(key) ?? 0) >= (kind === "frame" ? 3 : 2);
    const input = this.reactions.noteScheduled(kind === "timer" || kind === "frame");
    const since = performance.now();
    const job = { kind, label, since, due: since + delay, caused: this.caused.has(key), input, repeats };
    if (job.caused && (kind === "request" || kind === "reply")) this.sentForInput++;
    this.jobs.add(job);
    return job;
  }

  end(job: PendingWork, key?: string): void {
    if (!this.jobs.delete(job)) return;
    if (key) this.runs.set(key, (this.runs.get(key) ?? 0) + 1);
    this.changed();
  }

  /** Returns a promise to hand on in its place, so that an unhandled rejection stays unhandled. */
  private follow<Value>(promise: Promise<Value>, label: string): Promise<Value> {
    const job = this.add("task", label);
    return promise.finally(() => this.end(job));
  }

  track(view: typeof window, patches: Patches, isOwnSocket: (url: string) => boolean): void {
    const timers = new Map<unknown, PendingWork>();
    this.trackCallbacks(view, patches, "setTimeout", "clearTimeout", timers);
    this.trackCallbacks(view, patches, "setInterval", "clearInterval", timers);
    this.trackCallbacks(view, patches, "requestAnimationFrame", "cancelAnimationFrame", new Map());
    const work = this;
    for (const reader of BODY_READERS) {
      patches.wrap(view.Response.prototype, reader, (read) => {
        return function () {
          return work.follow(read.call(this), "a response body");
        };
      });
    }
    // A stream that was opened before the call is none of its effects.
    const readers = new WeakSet<object>();
    patches.after(view.ReadableStream.prototype, "getReader", (reader) => readers.add(reader));
    patches.wrap(view.ReadableStreamDefaultReader.prototype, "read", (read) => {
      return function () {
        return readers.has(this) ? work.follow(read.call(this), "a stream") : read.call(this);
      };
    });
    const untilEvent = (job: PendingWork, target: EventTarget, ...types: string[]) => {
      for (const type of types) patches.listen(target, type, () => this.end(job));
    };
    const awaitReply = (peer: EventTarget, sideEffect = "sent a message") => {
      this.traces.add(sideEffect);
      if (this.isInInput) untilEvent(this.add("reply", "a reply", REPLY_MS), peer, "message");
    };
    patches.after(view.WebSocket.prototype, "send", (_, socket) => isOwnSocket(socket.url) || awaitReply(socket));
    patches.after(view.Worker.prototype, "postMessage", (_, worker) => awaitReply(worker));
    for (const kind of ["EventSource", "WebSocket"]) {
      patches.afterNew(
        view,
        kind,
        (peer) => isOwnSocket((peer as WebSocket).url) || awaitReply(peer, "opened a connection"),
      );
    }
    patches.wrap(Reflect.get(view, "Scheduler")?.prototype, "postTask", (post) => {
      return function (...args) {
        return work.isInInput ? work.follow(post.apply(this, args), "a task") : post.apply(this, args);
      };
    });
    patches.after(view.IDBDatabase.prototype, "transaction", (transaction) => {
      if (transaction.mode === "readwrite") this.traces.add("wrote to IndexedDB");
      untilEvent(this.add("task", "an IndexedDB transaction"), transaction, "complete", "abort");
    });
    patches.after(view.IDBFactory.prototype, "open", (request) => {
      untilEvent(this.add("task", "opening IndexedDB"), request, "success", "error");
    });
    for (const reader of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
      patches.after(view.FileReader.prototype, reader, (_, self) => {
        untilEvent(this.add("task", "reading a file"), self, "loadend");
      });
    }
    for (const reader of ["text", "arrayBuffer"]) {
      patches.wrap(view.Blob.prototype, reader, (read) => {
        return function () {
          return work.follow(read.call(this), "reading a file");
        };
      });
    }
    // An animation of no length is over at once, but the app hears so, and goes on, only with the next frame.
    patches.after(view.Element.prototype, "animate", (animation: Animation) => {
      if (animation.playState !== "finished") return;
      if (document.hidden) view.requestAnimationFrame(() => finishAnimation(animation));
      else untilEvent(this.add("reply", "an animation", REPLY_MS), animation, "finish", "cancel");
    });
    patches.after(view.Document.prototype, "startViewTransition", (transition: ViewTransition) => {
      this.follow(transition.updateCallbackDone, "a view transition").catch(() => {});
    });
  }

  /** aiti's own timers and frames use the built-ins that core/globals.ts keeps, so they never come here. */
  private trackCallbacks(
    view: typeof window,
    patches: Patches,
    set: string,
    clear: string,
    ids: Map<unknown, PendingWork>,
  ) {
    const isFrame = set === "requestAnimationFrame";
    patches.wrap(view, set, (schedule) => (callback, ...rest) => {
      if (isFrame && view === window) this.framesAsked++;
      // The launcher's core keeps the frames of a hidden tab.
      if (typeof callback !== "function" || (isFrame && document.hidden)) {
        this.reactions.noteScheduled();
        return schedule.call(view, callback, ...rest);
      }
      const delay = Number(rest[0]) || 0;
      const key = `${set} ${delay} ${callback}`;
      const label = isFrame ? "an animation frame" : `a ${Math.round(delay)} ms timer`;
      const arm = () => {
        const job = this.add(isFrame ? "frame" : "timer", label, delay, key);
        job.slow = set === "setInterval" && delay >= SLOW_INTERVAL_MS;
        ids.set(id, job);
        if (isFrame) return;
        job.fire = () => {
          if (set === "setTimeout") view.clearTimeout(id);
          try {
            run(...rest.slice(1));
          } catch (error) {
            view.reportError(error);
          }
        };
      };
      const run = (...args: unknown[]) => {
        const job = ids.get(id);
        if (job?.input && job.input === this.reactions.awaitingAnswer) this.reactions.enterDirectTask();
        if (job) this.end(job, key);
        if (job && set === "setInterval") arm();
        callback.apply(view, args);
      };
      const id = schedule.call(view, run, ...rest);
      arm();
      return id;
    });
    patches.after(view, clear, (_, __, [id]) => {
      const job = ids.get(id);
      if (job) this.end(job);
    });
    // An interval outlives the call, and must then be left alone.
    patches.onRestore(() => ids.clear());
  }
}
