// The requests and errors of a call, over all its documents, and the expectations about them.

import type { RequestRow } from "../../../protocol/index.ts";
import { documentLoad } from "../../core/document-load.ts";
import { squeeze } from "../../dom/aria.ts";
import { clip, count } from "../../dom/text.ts";
import { navigationOf } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { shortUrl } from "../report-text.ts";
import type { Watch } from "../watch/watch.ts";
import type { Mismatch } from "./mismatch.ts";
import { fitsAddress, fitsStatus, parseRequest, type RequestPattern } from "./patterns.ts";

const CARRIED_REQUESTS = 300;
const LISTED = 4;

interface Sent extends Pick<RequestRow, "method" | "url" | "status" | "error" | "redirectedTo"> {
  /** How many inputs the call had sent when it began. */
  inputs: number;
  /** Its document left before the response came. */
  isAbandoned?: boolean;
}

export interface CarriedTraffic {
  inputs: number;
  requests: Sent[];
  errors: string[];
  /** The request for the next document, which only that one sees the end of. */
  heading?: Sent;
  /** The id of the history entry that was left. */
  entry?: string;
  /** For each pattern that held, how many inputs had been sent by then. */
  met: [RequestPattern, number][];
}

const print = ({ method, url, status, error, isAbandoned }: Sent) => {
  const unanswered = isAbandoned ? "the page left before the response" : "pending";
  return `${method} ${shortUrl(url)} → ${status === null ? unanswered : status || (error ? `failed (${error})` : "status hidden")}`;
};

const SIGN_IN = /\b(log[-_]?in|sign[-_]?in|sso|authorize|sessions?\/new)\b/i;
/** Such a request may rightly lead to the sign-in. */
const OF_ACCOUNT = /(log|sign)[-_]?(in|out|off|up)|auth|session|register|password/i;

/** A server that turns a request away may answer with its sign-in page, whose status is 200. */
const endsAtSignIn = ({ url, redirectedTo }: Sent) =>
  SIGN_IN.test(redirectedTo?.replace(/^\w+:\/\/[^/]*|[?#].*/g, "") ?? "") && !OF_ACCOUNT.test(new URL(url).pathname);

const isAsked = ({ method, address }: RequestPattern, sent: Sent) =>
  (!method || method === sent.method) && URL.canParse(sent.url) && fitsAddress(address, sent.url);

/** Gives the watch what came before it: the requests under way, and with `countsLoad` all requests and errors. */
export function takeOverLoad(watch: Watch, host: Host, countsLoad: boolean): void {
  for (const row of host.browser?.recordedSinceLoad() ?? []) {
    if (!("request" in row)) {
      if (countsLoad) watch.errors.add(row.log.text);
    } else if (!watch.requests.has(row.request.id) && (countsLoad || row.request.status === null)) {
      watch.record({ request: { ...row.request, status: null } });
      watch.record(row);
    }
  }
}

/** Whether another document came between that history entry and this one, and redirected before the call reached it. */
function isAfterUnseenDocument(entry: string | undefined): boolean {
  const from = navigationOf(window)?.activation?.from;
  return !!entry && !!from && from.id !== entry;
}

export class Traffic {
  /** When the call last sent input to this document; 0 if it has not. */
  lastInputAt = 0;
  private watch: Watch;
  private carried: CarriedTraffic;
  /** For each request of this document, how many inputs came before it; -1 if it began before the call. */
  private inputsBefore = new Map<string, number>();

  /** `countsLoad`: this document was loaded within the call, or for it. */
  constructor(watch: Watch, host: Host, carried: CarriedTraffic | undefined, countsLoad: boolean) {
    this.watch = watch;
    const { heading, entry, ...earlier } = carried ?? { inputs: 0, requests: [], errors: [], met: [] };
    this.carried = { ...earlier, requests: [...earlier.requests], met: [...earlier.met] };
    watch.countsSince = performance.timeOrigin + (countsLoad ? 0 : performance.now());
    takeOverLoad(watch, host, countsLoad);
    if (countsLoad) {
      const unseen = isAfterUnseenDocument(entry) ? heading : undefined;
      // This document's status is not that request's.
      if (unseen) this.carried.requests.push({ ...unseen, status: 0 });
      const asked = (!unseen && heading) || {
        method: "GET",
        url: host.mask.url(location.href),
        inputs: earlier.inputs,
      };
      const error = location.protocol.startsWith("http") ? undefined : "the page did not load";
      const redirectedTo = host.mask.url(location.href);
      this.carried.requests.push({
        ...asked,
        status: error ? 0 : (documentLoad()?.responseStatus ?? 0),
        error,
        redirectedTo,
      });
    } else for (const id of watch.requests.keys()) this.inputsBefore.set(id, -1);
    watch.listen(navigationOf(window), "navigate", ({ destination, formData }: NavigateEvent) => {
      const [method, url] = [formData ? "POST" : "GET", host.mask.url(destination.url)];
      if (!destination.sameDocument) this.carried.heading = { method, url, status: null, inputs: this.carried.inputs };
    });
  }

  beforeInput(): void {
    this.ofThisDocument();
    this.carried.inputs++;
    this.carried.heading = undefined;
    this.lastInputAt = performance.now();
  }

  private ofThisDocument(): Sent[] {
    return [...this.watch.requests.values()].flatMap(({ id, kind, method, url, status, error, redirectedTo }) => {
      const inputs = this.inputsBefore.get(id) ?? this.carried.inputs;
      this.inputsBefore.set(id, inputs);
      return inputs < 0 || kind === "document" ? [] : { method, url, status, error, redirectedTo, inputs };
    });
  }

  get errors(): string[] {
    return [...new Set([...this.carried.errors, ...this.watch.errors])];
  }

  handOver(): CarriedTraffic {
    const left = this.ofThisDocument().map((sent) => ({ ...sent, isAbandoned: sent.status === null }));
    const all = [...this.carried.requests, ...left];
    // Only reads that went well make room, so that no cut hides a failure.
    const isDispensable = ({ method, status }: Sent) => method === "GET" && !!status && status < 400;
    const requests = all.filter((sent, index) => index >= all.length - CARRIED_REQUESTS || !isDispensable(sent));
    const entry = navigationOf(window)?.currentEntry?.id;
    return { ...this.carried, entry, requests, errors: this.errors.slice(0, LISTED).map((text) => clip(text, 400)) };
  }

  judgeErrors(): Mismatch | undefined {
    const { errors } = this;
    const texts = errors.slice(0, LISTED).map((text) => `\n  ${clip(squeeze(text), 300)}`);
    if (errors.length)
      return {
        found: `Expected no errors, but the page had ${count(errors.length, "error")}:${texts.join("")}`,
        isFinal: true,
      };
  }

  /** The latest input that led to such a request decides, and each request of that input must have the status. */
  judgeRequest(text: string): Mismatch | undefined {
    const pattern = parseRequest(text);
    const all = [...this.carried.requests, ...this.ofThisDocument()];
    // What has met an expectation proves nothing of a later input.
    const isUsed = (sent: Sent) =>
      this.carried.met.some(
        ([met, inputs]) => inputs < this.carried.inputs && sent.inputs <= inputs && isAsked(met, sent),
      );
    const asked = all.filter((sent) => isAsked(pattern, sent) && !isUsed(sent));
    const last = asked.at(-1);
    if (!last) {
      const others = all.filter((sent) => sent.inputs === this.carried.inputs).slice(-LISTED);
      const instead = others.length
        ? `The last step led to ${others.map(print).join(", ")}.`
        : "Only a request that begins within the call counts.";
      return { found: `Expected ${text}, but the steps sent no such request. ${instead}` };
    }
    // An app cancels a request that it sends anew.
    const isSuperseded = (sent: Sent) => sent !== last && /abort/i.test(sent.error ?? "");
    const deciding = asked.filter((sent) => sent.inputs === last.inputs && !isSuperseded(sent));
    const wrong = deciding.filter(({ status }) => !status || !fitsStatus(pattern.status, status));
    if (!wrong.length) {
      const turnedAway = deciding.find(endsAtSignIn);
      if (!turnedAway) return;
      const end = shortUrl(turnedAway.redirectedTo ?? "");
      return { found: `Expected ${text}, but its status is that of a sign-in page, ${end}.`, isUnknown: true };
    }
    const isUnknown = wrong.every(({ status, error }) => !status && !error);
    const isFinal = wrong.some(({ status, inputs }) => status && inputs === this.carried.inputs);
    return { found: `Expected ${text}, but got ${wrong.slice(0, LISTED).map(print).join(", ")}.`, isUnknown, isFinal };
  }

  noteMet(text: string): void {
    this.carried.met.push([parseRequest(text), this.carried.inputs]);
  }
}
