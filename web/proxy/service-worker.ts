// The proxy appends this to an app's service worker. A document that the worker takes from a cache, or makes itself,
// never passes the proxy, so it is sent there for the launcher. The worker's caches keep the app's own bytes.

interface FetchEvent {
  request: Request;
  respondWith(response: Response | Promise<Response>): void;
}
declare const FetchEvent: { prototype: FetchEvent };

const OWN_FILES = `${location.origin}/__aiti/`;
/** The headers that the proxy reads, and may change. */
const DOCUMENT_HEADERS = ["content-type", "content-security-policy", "content-security-policy-report-only"];
/** The proxy sets this on a document that has the launcher, and requires it on a request for one. */
const MARK = "x-aiti-launcher";

function copyDocumentHeaders(from: Headers, to: Headers): Headers {
  for (const name of DOCUMENT_HEADERS) {
    const value = from.get(name);
    if (value) to.set(name, value);
  }
  return to;
}

async function withLauncher(response: Response): Promise<Response> {
  const { headers, status, statusText } = response;
  const isDocument = /^\s*text\/html/i.test(headers.get("content-type") ?? "");
  const isDownload = /^\s*attachment/i.test(headers.get("content-disposition") ?? "");
  if (!isDocument || isDownload || !response.body || headers.has(MARK)) return response;
  const asked = copyDocumentHeaders(headers, new Headers({ [MARK]: "wanted" }));
  const body = await response.clone().arrayBuffer();
  // With the proxy out of reach, an app that works offline must still open.
  const injected = await fetch(`${OWN_FILES}document`, { method: "POST", headers: asked, body }).catch(() => null);
  if (!injected?.ok) return response;
  const merged = copyDocumentHeaders(injected.headers, new Headers(headers));
  for (const stale of ["content-length", "content-encoding"]) merged.delete(stale);
  return new Response(injected.body, { status, statusText, headers: merged });
}

FetchEvent.prototype.respondWith = new Proxy(FetchEvent.prototype.respondWith, {
  apply(respondWith, event: FetchEvent, [response]) {
    const { request } = event;
    if (request.url.startsWith(OWN_FILES)) {
      // The worker does not know aiti's files: it may refuse them, or keep old ones for good.
      Promise.resolve(response).catch(() => {});
      respondWith.call(event, fetch(request));
    } else {
      respondWith.call(event, request.mode === "navigate" ? Promise.resolve(response).then(withLauncher) : response);
    }
  },
});

export {};
