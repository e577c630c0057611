import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { FETCH, LAUNCHER_TAG, NAVIGATION, open, request, startProxy, startUpstream } from "./support.js";

const PAGE = "<!doctype html><html><head><title>é 页</title><script>app()</script></head><body>Hi</body></html>";
const INJECTED = PAGE.replace("<title>", "[aiti]<title>");

let bridge, upstream, proxy;
beforeAll(async () => {
  [bridge, upstream] = await Promise.all([startBridge(), startUpstream()]);
  proxy = await startProxy(bridge, upstream.url);
});
afterAll(async () => {
  await proxy?.stop();
  await Promise.all([upstream?.stop(), bridge?.stop()]);
});

const visit = (path, headers = NAVIGATION) => request(proxy.url + path, { headers });
const marked = (html) => html.replace(LAUNCHER_TAG, "[aiti]");

describe("the launcher's place", () => {
  test.each([
    ["an ordinary page", INJECTED],
    ["after the charset", '<!DOCTYPE html><HTML><HEAD>\r\n<META CHARSET="utf-8">[aiti]<TITLE>x</TITLE>'],
    ["no head", "<!doctype html><html>[aiti]<body><header>x</header></body></html>"],
    ["no html, head or body", "<!doctype html>[aiti]<p>x"],
    ["no doctype", "[aiti]<h1>x</h1>"],
    ["a BOM", "\ufeff<!doctype html>[aiti]<p>x"],
    ["a head in a comment", "<!-- <head> --><!doctype html>[aiti]<script>'<head>'</script>"],
    ["no element", "just text[aiti]"],
    ["nothing", "[aiti]"],
  ])("%s", async (_, expected) => {
    const { text } = await visit(upstream.serve({}, expected.replace("[aiti]", "")));
    expect(marked(text)).toBe(expected);
  });

  test("an error page gets it too, and keeps its status", async () => {
    const { status, text } = await visit(upstream.serve({}, PAGE, 500));
    expect([status, marked(text)]).toEqual([500, INJECTED]);
  });

  test("the start of a page arrives while the server still writes", async () => {
    let finish;
    const path = upstream.handle((_, response) => {
      response.writeHead(200, { "content-type": "text/html" }).write("<!doctype html><head><title>x</title>");
      finish = () => response.end("<p>the end");
    });
    let html = "";
    for await (const chunk of await open(proxy.url + path, { headers: NAVIGATION })) {
      html += chunk;
      if (html.endsWith("</title>")) finish();
    }
    expect(marked(html)).toBe("<!doctype html><head>[aiti]<title>x</title><p>the end");
  });
});

describe("encodings", () => {
  // A Zstandard frame with one raw block; Node 20 has no compressor for it.
  const zstd = (text) => {
    const bytes = Buffer.from(text);
    const block = (bytes.length << 3) | 1;
    return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, block & 255, block >> 8, 0, ...bytes]);
  };

  test.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
    ["deflate", deflateSync],
    ["zstd", (text) => Buffer.concat([zstd(text.slice(0, 30)), zstd(text.slice(30))])],
    ["gzip, br", (text) => brotliCompressSync(gzipSync(text))],
  ])("a page compressed with %s", async (coding, pack) => {
    const body = pack(PAGE);
    const { headers, text } = await visit(
      upstream.serve({ "content-encoding": coding, "content-length": body.length }, body),
    );
    expect([headers["content-encoding"], marked(text)]).toEqual([undefined, INJECTED]);
  });

  test.each([
    ["windows-1252", "\xe9\x80\x81"],
    ["shift_jis", "\x95\x5c\x8e\xa6"],
    ["gbk", "\xd2\xb3\xc3\xe6"],
  ])("%s keeps its bytes", async (charset, letters) => {
    const html = `<meta charset=${charset}>[aiti]<p title="${letters}">${letters}<!--${letters}-->`;
    const { bytes } = await visit(upstream.serve({}, Buffer.from(html.replace("[aiti]", ""), "latin1")));
    expect(marked(bytes.toString("latin1"))).toBe(html);
  });

  test.each([
    ["little-endian with a BOM", {}, Buffer.from(`\ufeff${PAGE}`, "utf16le")],
    ["big-endian with a BOM", {}, Buffer.from(`\ufeff${PAGE}`, "utf16le").swap16()],
    ["declared in the header", { "content-type": "text/html; charset=UTF-16LE" }, Buffer.from(PAGE, "utf16le")],
  ])("UTF-16, %s, becomes UTF-8 with a BOM", async (_, headers, body) => {
    expect(marked((await visit(upstream.serve(headers, body))).text)).toBe(`\ufeff${INJECTED}`);
  });
});

describe("only documents change", () => {
  const plainHttp = { "user-agent": "Mozilla/5.0", accept: "*/*" };

  test.each([
    ["a fetch", FETCH, {}, PAGE],
    ["a fetch outside a secure context", plainHttp, {}, PAGE],
    ["a fragment for htmx", { "hx-request": "true", accept: "text/html" }, {}, "<li>x</li>"],
    ["a fragment for curl", { accept: "*/*" }, {}, "<li>x</li>"],
    ["a download", NAVIGATION, { "content-disposition": "attachment" }, PAGE],
    ["plain text", NAVIGATION, { "content-type": "text/plain" }, PAGE],
    ["an unknown compression", NAVIGATION, { "content-encoding": "future" }, PAGE],
  ])("%s is left alone", async (_, asked, headers, body) => {
    expect((await visit(upstream.serve(headers, body), asked)).text).toBe(body);
  });

  test.each([
    ["a navigation outside a secure context", { ...plainHttp, "upgrade-insecure-requests": "1" }],
    ["a navigation through a service worker", { ...FETCH, "upgrade-insecure-requests": "1" }],
    ["a whole page for curl", { accept: "*/*" }],
  ])("%s is a document", async (_, asked) => {
    expect(marked((await visit(upstream.serve({}, PAGE), asked)).text)).toBe(INJECTED);
  });

  test("a document is never taken from the cache, and other files are", async () => {
    const path = upstream.handle(({ headers }, response) => {
      const cached = { "content-type": "text/html", etag: '"1"', "cache-control": "max-age=600" };
      response.writeHead(headers["if-none-match"] ? 304 : 200, cached).end(PAGE);
    });
    const { status, headers } = await visit(path, { ...NAVIGATION, "if-none-match": '"1"' });
    expect([status, headers.etag, headers["cache-control"]]).toEqual([200, undefined, "no-cache"]);
    expect((await visit(path, { ...FETCH, "if-none-match": '"1"' })).status).toBe(304);
  });
});

describe("a Content Security Policy", () => {
  const abstract = (policy, html) =>
    policy
      .replaceAll(`'nonce-${html.match(/nonce="(\w+)"/)[1]}'`, "NONCE")
      .replaceAll(`${bridge.url} ${bridge.url.replace("http", "ws")}`, "BRIDGE SOCKET")
      .replaceAll(`${bridge.url}`, "BRIDGE")
      .replaceAll(proxy.url, "PROXY");

  test.each([
    [
      "default-src 'none'",
      "default-src 'none'; script-src NONCE; connect-src BRIDGE SOCKET; frame-src BRIDGE; img-src data:",
    ],
    ["script-src 'nonce-a' 'strict-dynamic'", "script-src 'nonce-a' 'strict-dynamic' NONCE"],
    ["script-src 'unsafe-inline'", "script-src 'unsafe-inline' PROXY/__aiti/"],
    ["script-src 'none'; script-src-elem 'self'", "script-src 'none'; script-src-elem 'self' NONCE"],
    ["child-src 'self'", "child-src 'self'; frame-src 'self' BRIDGE"],
    ["connect-src 'self', frame-src 'none'", "connect-src 'self' BRIDGE SOCKET, frame-src BRIDGE"],
    ["style-src 'self'; frame-ancestors 'none'", "style-src 'self'; frame-ancestors 'none'"],
  ])("%s gains only what aiti needs", async (policy, expected) => {
    const { headers, text } = await visit(upstream.serve({ "content-security-policy": policy }, PAGE));
    expect(abstract(headers["content-security-policy"], text)).toBe(expected);
  });

  test("in a meta tag, with its quotes escaped, is widened too", async () => {
    const meta =
      '<meta http-equiv="Content-Security-Policy" content="script-src &#x27;self&#39;; font-src &apos;none&apos;">';
    const { text } = await visit(upstream.serve({}, `<!doctype html>${meta}`));
    expect(abstract(text.match(/content="([^"]*)"/)[1], text)).toBe("script-src 'self' NONCE; font-src 'none'");
  });

  test("that names the dev server allows the proxy as well", async () => {
    const { headers } = await visit(upstream.serve({ "content-security-policy": `font-src ${upstream.url}/a/` }, PAGE));
    expect(headers["content-security-policy"]).toBe(`font-src ${upstream.url}/a/ ${proxy.url}/a/`);
  });
});
