// The requests that the app's scripts make: fetch, XHR and beacons.

import { isText, readStart, recordBody, watchWholeReads } from "./bodies.ts";
import { describe } from "./describe.ts";
import { maskAndClip } from "./mask.ts";
import { attempt, intercept, now, stringify } from "./natives.ts";
import { beginRequest, type RecordedRequest, URL_CHARS } from "./request-rows.ts";
import { disown } from "./stacks.ts";

const linesOf = (headers?: HeadersInit) => [...new Headers(headers)].map((pair) => pair.join(": ")).join("\n");

function recordSent(request: RecordedRequest, body: unknown, headers?: string) {
  request.sent(body, headers);
  const blob = body as Blob | undefined;
  if (blob?.stream && isText(blob.type)) readStart(blob.stream(), (text) => request.sent(text, headers));
}

function watchFetch(view: typeof window): void {
  intercept(view, "fetch", (proceed, [input, init]: Parameters<typeof fetch>) => {
    const given = (input as Request)?.clone ? (input as Request) : undefined;
    // Sending a `Request` uses its body up.
    const copy = attempt(() => given && !init?.body && isText(given.headers.get("content-type")) && given.clone());
    // The server may print its lines before `fetch` returns.
    const startedAt = now();
    const response = proceed() as Promise<Response>;
    const recorded = attempt(() => {
      const request = beginRequest(
        view,
        "fetch",
        `${init?.method ?? given?.method ?? "GET"}`,
        given?.url ?? input,
        true,
        startedAt,
      );
      const headers = attempt(() => linesOf(init?.headers ?? given?.headers));
      attempt(() => recordSent(request, init?.body, headers));
      if (copy) readStart(copy.body, (text) => request.sent(text, headers));
      // The app gets the derived promise, so a rejection that it ignores is still reported as unhandled.
      return response.then(
        (answer) => {
          attempt(() => {
            if (answer.redirected) request.change({ redirectedTo: maskAndClip(answer.url, URL_CHARS) });
            request.answered(answer.status, answer.status ? answer.statusText : answer.type, linesOf(answer.headers));
            recordBody(answer, request);
          });
          return answer;
        },
        (error) => {
          disown(error);
          request.failed(describe(error));
          throw error;
        },
      );
    });
    return recorded ?? response;
  });
}

function watchXhr(view: typeof window): void {
  const { prototype } = view.XMLHttpRequest;
  const opened = new WeakMap<object, { method: string; url: unknown; headers: string }>();
  const inFlight = new WeakMap<object, RecordedRequest>();
  function takeInFlight(xhr: object) {
    const request = inFlight.get(xhr);
    inFlight.delete(xhr);
    return request;
  }
  function onEvent(this: XMLHttpRequest, { type }: Event) {
    if (type !== "readystatechange") takeInFlight(this)?.failed(type === "error" ? "network error" : type);
    else if (this.readyState === 4 && this.status) {
      const request = takeInFlight(this);
      request?.answered(this.status, this.statusText, this.getAllResponseHeaders());
      if (this.responseType === "json") request?.received(stringify(this.response));
      else if (typeof this.response === "string") request?.received(this.response);
    }
  }

  intercept(prototype, "open", (proceed, [method, url], self) => {
    proceed();
    takeInFlight(self as object)?.failed("abort");
    opened.set(self as object, { method: `${method}`, url, headers: "" });
  });
  intercept(prototype, "setRequestHeader", (proceed, [name, value], self) => {
    proceed();
    const target = opened.get(self as object);
    if (target) target.headers += `${name}: ${value}\n`;
  });
  intercept(prototype, "send", (proceed, [body], self) => {
    const xhr = self as XMLHttpRequest;
    const target = opened.get(xhr);
    if (!target) return proceed();
    opened.delete(xhr);
    const request = beginRequest(view, "xhr", target.method, target.url, true);
    attempt(() => recordSent(request, body, target.headers));
    inFlight.set(xhr, request);
    // Capturing listeners run before the app's, which may reuse the object.
    for (const type of ["readystatechange", "error", "abort", "timeout"]) xhr.addEventListener(type, onEvent, true);
    try {
      return proceed();
    } catch (error) {
      takeInFlight(xhr)?.failed(describe(error));
      throw error;
    }
  });
}

export function watchRequests(view: typeof window): void {
  watchWholeReads(view);
  watchFetch(view);
  watchXhr(view);
  intercept(view.Navigator.prototype, "sendBeacon", (proceed, [url, body]) => {
    const isQueued = proceed();
    attempt(() => {
      const request = beginRequest(view, "beacon", "POST", url);
      recordSent(request, body);
      if (!isQueued) request.failed("the browser refused it");
    });
    return isQueued;
  });
}
