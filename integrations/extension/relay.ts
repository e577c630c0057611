// Runs in the extension's isolated world, where the site's CSP does not apply. It opens the page socket and loads the
// cockpit's frame for the launcher, and nothing but those two.

import type { ToPage as FromBridge } from "../../web/protocol/index.ts";
import { type Captured, toPage, toRelay } from "./channel.ts";
import { readSettings } from "./settings.ts";

const PERMIT_MS = 30_000;

/** Unset while this site is not enabled. */
let bridge: URL | undefined;
let current: { id: number; socket: WebSocket } | undefined;
/** Each screenshot that the bridge asks for allows one capture, for a short while. The site cannot forge that. */
let permits: number[] = [];

async function followSettings() {
  const settings = await readSettings();
  const wanted = settings.sites.includes(location.origin) ? new URL(settings.bridge) : undefined;
  if (wanted?.href !== bridge?.href) current?.socket.close();
  bridge = wanted;
  announce();
}

function announce() {
  toPage.send(bridge ? { type: "bridge", url: `${bridge.origin}/aiti` } : { type: "off" });
}

/** The address as a URL, if it is that path of the bridge, under either of its loopback names. */
function atBridge(address: string, path: string): URL | undefined {
  const url = new URL(address);
  const place = ({ origin }: URL) => origin.replace(/^ws/, "http").replace("//localhost:", "//127.0.0.1:");
  return bridge && place(url) === place(bridge) && url.pathname === path ? url : undefined;
}

function open(id: number, address: string) {
  const url = atBridge(address, "/aiti/bridge/page");
  if (!url) return queueMicrotask(() => toPage.send({ type: "close", socket: id, code: 1006 }));
  current?.socket.close();
  const socket = new WebSocket(url);
  current = { id, socket };
  socket.onopen = () => toPage.send({ type: "open", socket: id });
  socket.onclose = ({ code }) => toPage.send({ type: "close", socket: id, code });
  socket.onmessage = ({ data }) => {
    const message: FromBridge = JSON.parse(data);
    if (message.type === "call" && message.op === "redraw") permits.push(Date.now() + PERMIT_MS);
    toPage.send({ type: "message", socket: id, data });
  };
}

async function capture(): Promise<Captured> {
  permits = permits.filter((expires) => expires > Date.now());
  if (!permits.shift()) return { error: "The bridge has not asked for a screenshot." };
  return chrome.runtime.sendMessage("capture").catch((error) => ({ error: String(error) }));
}

function serve() {
  toRelay.listen(async (message, target) => {
    const socket = "socket" in message && message.socket === current?.id ? current.socket : undefined;
    switch (message.type) {
      case "start":
        return bridge && announce();
      case "open":
        return open(message.socket, message.url);
      case "send":
        return socket?.readyState === WebSocket.OPEN && socket.send(message.data);
      case "close":
        return socket?.close();
      case "frame": {
        const url = atBridge(message.url, "/aiti/cockpit.html");
        if (url && target instanceof HTMLIFrameElement) target.src = url.href;
        return;
      }
      case "capture":
        return toPage.send({ type: "captured", id: message.id, ...(await capture()) });
    }
  });
  chrome.storage.local.onChanged.addListener(followSettings);
  followSettings();
}

// Enabling a site injects this into its open tabs, which may have it already.
if (!Reflect.has(globalThis, "aitiRelay")) {
  Reflect.set(globalThis, "aitiRelay", true);
  serve();
}
