// The proxy holds little of a document at a time, and passes on whole what it cannot rewrite.

import { deflateRawSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { LAUNCHER_TAG, NAVIGATION, open, request, startProxy, startUpstream } from "./support.js";

const LONG = 3 << 20;

let bridge, upstream, proxy;
beforeAll(async () => {
  [bridge, upstream] = await Promise.all([startBridge(), startUpstream()]);
  proxy = await startProxy(bridge, upstream.url);
});
afterAll(() => Promise.all([proxy?.stop(), upstream?.stop(), bridge?.stop()]));

test.each([
  ["a comment", "utf8", "<!doctype html>[aiti]<p>Hi<!--", "x", "--><p>End"],
  ["an attribute", "utf8", '<!doctype html>[aiti]<p>Hi<img src="data:,', "x", '"><p>End'],
  ["a comment before any element", "utf8", "<!doctype html><!--", "x", "--><p>End[aiti]"],
  ["UTF-16", "utf16le", "\ufeff<!doctype html>[aiti]<p>", "x😀", "<p>End"],
])("%s of megabytes streams before it ends, and arrives whole", async (_, encoding, start, filler, end) => {
  const middle = filler.repeat(LONG / Buffer.byteLength(filler));
  const sent = (text) => Buffer.from(text.replace("[aiti]", ""), encoding);
  let finish;
  const path = upstream.handle((_, response) => {
    response.writeHead(200, { "content-type": "text/html" }).write(sent(start + middle));
    finish = () => response.writableEnded || response.end(sent(end));
  });
  let html = "";
  for await (const text of (await open(proxy.url + path, { headers: NAVIGATION })).setEncoding("utf8")) {
    html += text;
    if (html.length >= middle.length) finish();
  }
  expect(html.replace(LAUNCHER_TAG, "[aiti]").replace(middle, "…").slice(0, 500)).toBe(`${start}…${end}`);
});

test.each([
  ["deflate without zlib's header", "deflate", deflateRawSync("<p>Hi"), "[aiti]<p>Hi"],
  ["an empty body", "gzip", "", "[aiti]"],
  ["more layers of compression than the proxy undoes", "br, ".repeat(1000).slice(0, -2), "as sent", "as sent"],
])("%s arrives", async (_, coding, body, expected) => {
  const { text } = await request(proxy.url + upstream.serve({ "content-encoding": coding }, body), {
    headers: NAVIGATION,
  });
  expect(text.replace(LAUNCHER_TAG, "[aiti]")).toBe(expected);
});
