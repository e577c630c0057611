// Bare clients of the bridge's sockets and streams, for tests that need no browser.

import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import WebSocket from "ws";
import { until } from "./bridge.js";

/** A request whose Host and Origin the test chooses. An accepted upgrade gives status 101. */
export function raw(base, path, { method = "GET", headers = {}, body } = {}) {
  const { hostname, port } = new URL(base);
  return new Promise((resolve, reject) => {
    const sent = request({ hostname, port, path, method, headers, agent: false }, async (response) => {
      const endless = response.headers["content-type"]?.includes("event-stream");
      resolve({ status: response.statusCode, headers: response.headers, text: endless ? "" : await text(response) });
      sent.destroy();
    });
    sent.on("upgrade", (response, socket) => {
      socket.destroy();
      resolve({ status: 101, headers: response.headers, text: "" });
    });
    sent.on("error", reject).end(body);
  });
}

export const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

async function socketTo(bridge, path, protocols, options) {
  const socket = new WebSocket(`${bridge.url.replace("http", "ws")}/bridge/${path}`, protocols, options);
  const frames = [];
  const peer = {
    socket,
    frames,
    closed: new Promise((resolve) => socket.on("close", resolve)),
    send: (frame) => socket.send(JSON.stringify(frame)),
    /** Takes the first frame of that type, when there is one. */
    async take(type) {
      const found = await until(() => frames.find((frame) => frame.type === type), `a ${type} frame`);
      return frames.splice(frames.indexOf(found), 1)[0];
    },
    latest: (type) => frames.findLast((frame) => frame.type === type),
    close() {
      socket.close();
      return peer.closed;
    },
  };
  socket.on("error", () => {});
  socket.on("message", (data) => {
    const frame = JSON.parse(data);
    if (!peer.handle?.(frame)) frames.push(frame);
  });
  await once(socket, "open");
  return peer;
}

export const cockpitPeer = (bridge, token = bridge.humanToken) =>
  socketTo(bridge, "cockpit", ["aiti", `bearer.${token}`]);

/** Speaks the launcher's protocol. `answer(call)` gives each call's value; without it, calls wait in `frames`. */
export async function pagePeer(
  bridge,
  { origin = "http://localhost:5173", headers, answer, title = "App", ...hello } = {},
) {
  const peer = await socketTo(bridge, "page", [], { origin, headers });
  peer.handle = (frame) => {
    if (frame.type === "welcome") Object.assign(peer, { claim: frame.claim, pageId: frame.claim.pageId });
    if (frame.type !== "call" || !(answer || frame.op === "flush")) return false;
    peer.send({ type: "started", id: frame.id });
    peer.send({ type: "done", id: frame.id, value: frame.op === "flush" ? null : answer(frame) });
    return true;
  };
  peer.send({
    type: "hello",
    claim: null,
    epoch: 1,
    lastCall: 0,
    running: [],
    facts: { url: `${origin}/`, title },
    ...hello,
  });
  await until(() => peer.frames.length > 0, "the bridge greets the page");
  return peer;
}

/** An agent's event stream. */
export async function streamPeer(bridge, agentKey, query = "") {
  const abort = new AbortController();
  const response = await bridge.fetch(`agent/sse?agentKey=${agentKey}${query}`, bridge.agentToken, undefined, {
    signal: abort.signal,
  });
  const events = [];
  const read = async () => {
    let rest = "";
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop();
      events.push(...lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5))));
    }
  };
  return { response, events, ended: read().catch(() => {}), close: () => abort.abort() };
}

/** The human's side of questions. */
export async function humanPeer(bridge) {
  const cockpit = await cockpitPeer(bridge);
  const open = () => cockpit.latest("questions")?.questions ?? [];
  return {
    ...cockpit,
    open,
    card: (wanted = () => true) => until(() => open().find(wanted), "a card shows"),
    async reply(card, reply) {
      await bridge.human("questions/reply", {
        id: card.id,
        reply: reply.status ? reply : { status: "answered", value: reply },
      });
      await until(() => !open().some(({ id }) => id === card.id), "the card closes");
    },
  };
}

/** A seeded source of numbers in [0, 1), with `below(n)` and `pick(list)`. */
export function seeded(seed) {
  let state = seed * 7919 + 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const below = (count) => Math.floor(next() * count);
  return { next, below, pick: (list) => list[below(list.length)] };
}
