// A window's connection to the bridge. `base` is the bridge's address, ending in `/aiti`.

import type { ErrorCode, FromCockpit, ToCockpit } from "../protocol/index.ts";

const PROBE_MS = 4000;
const REVOKED = 4401;

export class BridgeError extends Error {
  /** 0 when no response came. */
  readonly status: number;
  readonly code?: ErrorCode;

  constructor(message: string, status: number, code?: ErrorCode) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export interface Health {
  id: string;
  version: string;
}

/** The base for an address in any form that a person may have at hand; `null` if it is not an HTTP address. */
export function baseOf(address: string): string | null {
  const url = httpUrl(address);
  if (!url) return null;
  const mount = url.pathname.replace(/\/(aiti|t|mcp|bridge|cockpit\.html)(\/.*)?$|\/$/, "");
  return `${url.origin}${mount}/aiti`;
}

export function httpUrl(address: string): URL | null {
  const typed = address.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(typed);
  try {
    const url = new URL(hasScheme ? typed : `http://${typed}`);
    return /^https?:$/.test(url.protocol) && !url.username && !/\s/.test(typed) ? url : null;
  } catch {
    return null;
  }
}

/** Whether a bridge answers there. It sends no credential. */
export async function probe(base: string): Promise<Health | null> {
  try {
    const response = await fetch(`${base}/healthz`, {
      credentials: "same-origin",
      signal: AbortSignal.timeout(PROBE_MS),
    });
    const health = await response.json();
    return health.name === "aiti" ? health : null;
  } catch {
    return null;
  }
}

export interface Request {
  token?: string | null;
  /** With a body the request is a POST. */
  body?: unknown;
  signal?: AbortSignal;
}

export async function request<Result>(
  base: string,
  path: string,
  { token, body, signal }: Request = {},
): Promise<Result> {
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  if (body !== undefined) headers.set("content-type", "application/json");
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`${base}/bridge/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new BridgeError("The bridge does not answer.", 0);
    },
  );
  const result = await response.json().catch(() => null);
  if (response.ok && result && result.ok !== false) return result;
  const message = result?.error ?? `The bridge answered with status ${response.status}.`;
  throw new BridgeError(message, response.status, result?.code);
}

export interface Listener {
  opened(): void;
  frame(frame: ToCockpit): void;
  /** The connection will be tried again. */
  lost(): void;
  revoked(): void;
}

export interface CockpitSocket {
  /** Drops the frame while there is no connection. */
  send(frame: FromCockpit): void;
  close(): void;
}

export function connect(base: string, token: string, listener: Listener): CockpitSocket {
  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  const open = () => {
    socket = new WebSocket(`${base.replace(/^http/, "ws")}/bridge/cockpit`, ["aiti", `bearer.${token}`]);
    socket.onopen = () => {
      failures = 0;
      listener.opened();
    };
    socket.onmessage = (event) => listener.frame(JSON.parse(event.data));
    socket.onclose = (event) => {
      if (event.code === REVOKED) return listener.revoked();
      retry = setTimeout(open, Math.min(200 * 2 ** failures++, 3000));
      listener.lost();
    };
  };
  open();
  return {
    send(frame) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
    },
    close() {
      clearTimeout(retry);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
