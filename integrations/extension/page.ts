// The launcher with all of its parts, in the site's own world. What the site's CSP would block goes through the relay.

import { findBridge, normalise } from "../../web/launcher/core/address.ts";
import { type Socket, start } from "../../web/launcher/core/start.ts";
import { giveRefs } from "../../web/launcher/dom/refs.ts";
import { type Captured, toPage, toRelay } from "./channel.ts";

/** Bundled, and yet evaluated only on first use. */
const PARTS: Record<string, () => Promise<unknown>> = {
  engine: () => import("../../web/launcher/engine/index.ts"),
  commands: () => import("../../web/launcher/commands/index.ts"),
  window: () => import("../../web/launcher/window/index.ts"),
  picker: () => import("../../web/launcher/picker/index.ts"),
  sources: () => import("../../web/launcher/sources/index.ts"),
  redraw: () => import("../../web/launcher/redraw/index.ts"),
  steps: () => import("../../web/launcher/steps/index.ts"),
  obstacles: () => import("../../web/launcher/obstacles/index.ts"),
  inspect: () => import("../../web/launcher/inspect/index.ts"),
};

const sockets = new Map<number, Socket>();
const captures = new Map<number, (result: Captured) => void>();
let lastId = 0;

function openSocket(url: string): Socket {
  const id = ++lastId;
  const socket: Socket = {
    onopen: null,
    onmessage: null,
    onclose: null,
    send: (data) => toRelay.send({ type: "send", socket: id, data }),
    close() {
      sockets.delete(id);
      toRelay.send({ type: "close", socket: id });
    },
  };
  sockets.set(id, socket);
  toRelay.send({ type: "open", socket: id, url });
  return socket;
}

async function capture(): Promise<string> {
  const id = ++lastId;
  const result = await new Promise<Captured>((resolve) => {
    captures.set(id, resolve);
    toRelay.send({ type: "capture", id });
  });
  captures.delete(id);
  if ("error" in result) throw new Error(result.error);
  return result.dataUrl;
}

const bridge = Promise.withResolvers<string>();
const host = start({
  locate: (script, chosen) => bridge.promise.then((given) => findBridge(script, chosen ?? given)),
  load: (name) => PARTS[name]?.(),
  socket: openSocket,
});

// Without a host, the page has a launcher already: its own, or this one from when the site was enabled before.
if (host) {
  giveRefs(host);
  host.capture = capture;
  host.loadFrame = (frame, url) => toRelay.send({ type: "frame", url }, frame);
  const hiding = new CSSStyleSheet();
  host.ui.shadowRoot?.adoptedStyleSheets.push(hiding);
  toPage.listen((message) => {
    const socket = "socket" in message ? sockets.get(message.socket) : undefined;
    switch (message.type) {
      case "bridge":
        hiding.replaceSync("");
        return host.bridge && host.bridge !== message.url
          ? host.switchBridge(normalise(message.url) ?? null)
          : bridge.resolve(message.url);
      case "off":
        return hiding.replaceSync(":host > * { display: none !important }");
      case "open":
        return socket?.onopen?.(message as never);
      case "close":
        return socket?.onclose?.(message as never);
      case "message":
        return socket?.onmessage?.(new MessageEvent("message", { data: message.data }));
      case "captured":
        return captures.get(message.id)?.(message);
    }
  });
  toRelay.send({ type: "start" });
}
