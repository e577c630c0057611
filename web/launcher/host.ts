// The launcher's core is small and loads its other parts on first use. Each part is a bundle of its own and shares
// no module state with the core: all that it needs comes through `Host`. A tab keeps its core while aiti is upgraded
// and then loads the new parts, so the members of `Host` and `Call` keep their names.

import type { Op, RequestOf, ResponseOf } from "../protocol/calls.ts";
import type { BegunStep, BrowserRequest, LogRow, Picked, RequestRow, StepRow, Target } from "../protocol/index.ts";

export interface Call {
  /** Aborted when nobody waits for the result any more. */
  signal: AbortSignal;
  /** What the bridge reports if the tab leaves during this call and never comes back. */
  progress(text: string): void;
  /**
   * Lets the call outlive this document. `save` runs at `pagehide` and returns JSON; the next document's
   * launcher runs the same operation again with that as `carried`.
   */
  carry(save: () => unknown): void;
  carried: unknown;
}

/** A part's handlers of the bridge's requests. A thrown error's message is the agent's: the cause, then the next step. */
export type Operations<Names extends Op> = {
  [Name in Names]: (args: RequestOf<Name>, call: Call, host: Host) => ResponseOf<Name> | Promise<ResponseOf<Name>>;
};

/** What the core and the picker call in the `window` part. */
export type WindowPart = Record<"open" | "toggle" | "float", (host: Host) => void>;

export type Recorded = { log: LogRow } | { request: RequestRow };

export interface Dialogs {
  /**
   * Answers `alert`, `confirm` and `prompt` with "accept", "dismiss" or a text; `null` leaves them to the human.
   * Returns the answer that stood before.
   */
  answerWith(answer: string | null): string | null;
  /** A sentence for each dialog answered since the last take, those of earlier documents of this call included. */
  take(): string[];
}

export interface Frames {
  /** While the tab is hidden: each document's animation frame callbacks that have not run, by id. */
  held: Map<Document, Map<number, FrameRequestCallback>>;
  /** Extends that to a same-origin frame. */
  watch(view: Window): void;
}

export type StepEntry = StepRow & { type: "step" };

export interface Sketch {
  description: string;
  /** How many elements of its kind have the same words, itself included. */
  alike: number;
  /** Only for a plain button or link that its words, or those and its row's, tell from all others. */
  target?: Target;
}

/** An event that came before the recorder, with its element as that was then. */
export interface MissedInput {
  event: Event;
  element: Element;
  ts: number;
  sketch: Sketch;
  value?: string;
  checked?: boolean;
  /** What the app changed from then until the next event. */
  changes: MutationRecord[];
  /** The `alert`, `confirm` or `prompt` that it raised: the message, and the human's answer. */
  dialog?: [unknown, unknown];
}

export interface Steps {
  /** Adds a step to the timeline, or sends it again after it has gone on. */
  add(row: StepEntry): void;
  /** Sends a step again, which may be an earlier one. */
  update(row: StepEntry): void;
  /** This document's latest step, the human's or an agent's. */
  latest?: StepEntry;
  /** The timeline's clock, which the app's fake timers do not stop. */
  now(): number;
  /** Set by the `steps` part. It gets the human's input before the app does. */
  hear?(event: Event): void;
  /** Set once a step may come. It gets each response whose body is recorded only if the app reads it. */
  offerBody?(response: Response, startedAt: number, record: () => void): void;
  missed: MissedInput[];
  /** Settles when that part has taken the missed input, or has failed to load. */
  loading?: Promise<void>;
}

export type Connection = "connecting" | "unadmitted" | "connected" | "unreachable";

export interface Status {
  connection: Connection;
  pageId: string | null;
  /** The web agent that the human saved for this origin. */
  aiUrl: string | null;
  cards: number;
  /** The id and prompt of a question that wants a pick. */
  pick: [string, string] | null;
}

/** What only aiti's browser can do for a page. The bridge honours it only while a call acts in the tab. */
export interface OwnBrowser {
  /** The tab has a window on the human's screen. */
  visible: boolean;
  /** In a frame of another origin, its name, such as `f2`. Empty in the tab's own document. */
  frame: string;
  /** Rejects with the bridge's words. */
  ask(request: BrowserRequest): Promise<unknown>;
  /** While set, the app hears no scroll event. */
  hideScrolling(hidden: boolean): void;
  /** While the document is leaving, gives the bridge its present state for the next. */
  refreshHandover(): void;
  /** The same, for a request that also gives nodes. One that has gone is `undefined`. */
  askForNodes(op: "foreignFrames" | "closedRoots"): Promise<{ answer: unknown; nodes: (Node | undefined)[] }>;
  /** Sends the timeline's entries that wait. */
  flush(): void;
  /** A frame of another origin takes real input only during this. */
  takingInput<Result>(during: () => Promise<Result>): Promise<Result>;
  /** Makes a function from its source, whatever the page's policy. */
  compile(source: string): Promise<() => unknown>;
  /** The tab's own, which it shares only with its opener and popups. */
  clipboard: { read(): Promise<Record<string, string>>; write(content: Record<string, string>): void };
  /** Call just before a step sends its input. */
  beginStep(step: BegunStep): void;
  /** This document's latest requests, each as far as it has come, and its first errors. */
  recordedSinceLoad(): Recorded[];
}

export interface ClosedRoots {
  /** There is none before the first root. */
  byHost: WeakMap<Element, ShadowRoot> | undefined;
  /** Set while those that the HTML declares are being looked for. */
  declared: Promise<void> | undefined;
}

export interface Host {
  /** The bridge, without a trailing slash; it ends in `/aiti`. */
  bridge: string;
  /** The launcher's script element: its `src`, `nonce` and `data-` attributes. */
  script: HTMLScriptElement | null;
  /** The element that holds aiti's own UI. Snapshots, hit tests and picks leave it out. */
  ui: HTMLElement;
  /** Handles an event of aiti's UI. The app's listeners never see those events. */
  on(target: Element, type: string, handler: (event: never) => void): void;
  /** Hears an event of the window, in the capture phase, also after the app has rewritten its document. */
  always(type: string, handler: (event: never) => void): void;
  /** Sees pointer, touch, key, focus and error events of the whole page before the app does. Returns the function to stop. */
  intercept(listener: (event: Event) => void): () => void;
  /** These hear the same events of each frame that has the launcher's tag, before the frame's own scripts do. */
  frameListeners: Set<(event: Event) => void>;
  status: Status;
  /** `show` is set when a new card should open the window. Returns a function that ends the subscription. */
  onStatus(listener: (show: boolean) => void): () => void;
  /**
   * Hears each console row, and each fetch, XHR or failed document when it starts and when it ends. In a document that a carried call
   * reached, the first listener also gets the rows from before it subscribed.
   */
  onRecord(listener: (row: Recorded) => void): () => void;
  /** Records a same-origin frame, and its secret fields. Each frame gets this by itself once it has loaded. */
  watchWindow(view: Window): void;
  dialogs: Dialogs;
  frames: Frames;
  steps: Steps;
  /** The browser's own `fetch`: what goes through it is not recorded as the app's request. */
  fetch: typeof fetch;
  /** Hiding the tab does not slow it. */
  sleep(ms: number): Promise<void>;
  /** Small JSON values that outlive a reload of this tab. */
  kept: Record<string, unknown>;
  /** The lowest number of a ref that this document gave out, and the next. */
  refRange: { first: number; next: number };
  /** The ref of an element, for as long as it lives. Numbers are never used twice in one tab. */
  refOf(element: Element): string;
  /** `"earlier"`: the ref is from a document before this one. `"collected"`: its element is long gone. */
  byRef(ref: string): Element | "earlier" | "collected" | "unknown";
  /** The page's one registry of secrets. `dom/secrets.ts` reaches it without a host. */
  mask: {
    url(url: string): string;
    text(text: string): string;
    /** Masks as much as a text needs before it is cut at `length`. */
    start(text: string, length: number): string;
    all<Data>(data: Data): Data;
    isSecret(element: Element): boolean;
  };
  /** Tells the bridge that an agent's text went into a field that is not secret. Its history keeps no other. */
  allowInHistory(text: string): void;
  /** Answers the question that `status.pick` names. */
  sendPick(questionId: string, element: Picked): void;
  /** Remembers another bridge for this origin, or forgets it, and connects again. */
  switchBridge(url: string | null): void;
  /** Loads `aiti-<name>.js` from beside the launcher, once. */
  load<Part>(name: string): Promise<Part>;
  /** Set in aiti's browser. There the page's scripts must never get hold of the host. */
  browser?: OwnBrowser;
  /** Set in aiti's browser. */
  closedRoots?: ClosedRoots;
  /** Set by the browser extension: the tab's real pixels as a data URL. */
  capture?: () => Promise<string>;
  /** Set by the browser extension: loads `url` in the frame, past the page's own policy. */
  loadFrame?(frame: HTMLIFrameElement, url: string): void;
}
