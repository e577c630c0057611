// The tab's one socket to the bridge. It connects again for as long as the document is shown.

import type { Claim, FromPage, ToPage } from "../../protocol/index.ts";
import { NativeSocket, parse, stringify } from "./natives.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

/** The part of a WebSocket that the launcher uses. */
export interface Socket {
  send(text: string): void;
  close(): void;
  onopen: ((event: never) => void) | null;
  onclose: ((event: never) => void) | null;
  onmessage: ((event: MessageEvent<string>) => void) | null;
}

export interface Identity {
  /** The bridge that issued the claim; no other gets to see it. */
  issuer?: string;
  claim?: Claim;
  epoch: number;
}

export interface Peer {
  url(): string;
  open?: (url: string) => Socket;
  hello(): FromPage;
  receive(frame: ToPage): void;
  /** `refused`: the browser would not even try. */
  lost(refused: boolean): void;
}

/** JSON allows half a surrogate pair, and the bridge's strings do not. */
export function encode(frame: FromPage): string {
  const text = stringify(frame);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? "\\ufffd" : found));
}

let peer: Peer;
let socket: Socket | undefined;
let welcomed = false;
let retry: ReturnType<typeof setTimeout> | undefined;
let wait = FIRST_RETRY_MS;

/** Call before the first `connect`. */
export function setPeer(given: Peer) {
  peer = given;
}

export function close() {
  clearTimeout(retry);
  welcomed = false;
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
  socket = undefined;
}

export function connect() {
  close();
  if (!peer.url()) return;
  const url = `${peer.url().replace("http", "ws")}/bridge/page`;
  try {
    socket = peer.open ? peer.open(url) : new NativeSocket(url);
  } catch {
    return peer.lost(true);
  }
  socket.onopen = () => socket?.send(encode(peer.hello()));
  socket.onmessage = ({ data }) => {
    const frame: ToPage = parse(data);
    if (frame.type === "welcome") {
      welcomed = true;
      wait = FIRST_RETRY_MS;
    }
    peer.receive(frame);
  };
  socket.onclose = () => {
    close();
    retry = setTimeout(connect, wait);
    wait = Math.min(wait * 2, LONGEST_RETRY_MS);
    peer.lost(false);
  };
}

export const ready = () => welcomed;
/** Drops the frame while there is no connection; what must arrive is kept by its sender. */
export function send(frame: FromPage | string) {
  if (welcomed) socket?.send(typeof frame === "string" ? frame : encode(frame));
}
