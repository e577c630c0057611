// @ts-check
// Gives the bridge the cookies of a tab that it is copying, HttpOnly ones too, as aiti's proxy does. It keeps no value.

const COOKIE_PATH = "/__aiti/cookies";
const KEPT_LINES = 200;
const ANSWER_MS = 4000;

/** @type {(line: string, requestPath: string) => string} */
function withoutValue(line, requestPath) {
  const [pair = "", ...attributes] = line.split(";").map((part) => part.trim());
  const name = pair.slice(0, Math.max(0, pair.indexOf("=")));
  const kept = attributes.filter((part) => /^(path *= *\/|domain|samesite|secure|httponly)/i.test(part));
  // Of two paths the last counts, so the default comes first.
  return [name, `Path=${requestPath.replace(/\/[^/]*$/, "") || "/"}`, ...kept].join("; ");
}

/** @type {(bridgeUrl: () => Promise<string> | undefined) => import("vite").Connect.NextHandleFunction} */
export function reportCookies(bridgeUrl) {
  /** The server's latest `Set-Cookie` lines, since a request does not tell a cookie's attributes. */
  const attributes = new Set();

  /** @type {(headers: import("node:http").IncomingHttpHeaders, folder: string) => Promise<string>} */
  async function report(headers, folder) {
    const answer = await fetch(`${await bridgeUrl()}/bridge/browser/cookies`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        ticket: headers["x-aiti-ticket"],
        host: headers[":authority"] ?? headers.host,
        folder,
        cookies: Buffer.from(headers.cookie ?? "", "latin1").toString(),
        attributes: [...attributes],
      }),
      redirect: "error",
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    if (!answer.ok) throw new Error("refused");
    return answer.text();
  }

  return (request, response, next) => {
    const [path = "/"] = (request.originalUrl ?? request.url ?? "/").split("?");
    if (request.method === "POST" && path.endsWith(COOKIE_PATH)) {
      report(request.headers, path.slice(0, -COOKIE_PATH.length)).then(
        (folders) => response.writeHead(200, { "content-type": "application/json" }).end(folders),
        () => response.writeHead(403).end("The aiti bridge is copying no tab with this ticket."),
      );
      return;
    }
    response.once("finish", () => {
      for (const line of [response.getHeader("set-cookie") ?? []].flat()) {
        const kept = withoutValue(String(line), path);
        attributes.delete(kept);
        attributes.add(kept);
        if (attributes.size > KEPT_LINES) attributes.delete(attributes.values().next().value);
      }
    });
    next();
  };
}
