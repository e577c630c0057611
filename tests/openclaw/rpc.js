// A client of the gateway's own protocol. A turn takes a second this way, and several through its command line.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import WebSocket from "ws";

export async function connect(port, token) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const calls = new Map();
  const events = [];
  socket.on("message", (frame) => {
    const { id, ok, event, payload, error } = JSON.parse(frame);
    if (event) events.push({ event, ...payload });
    else if (ok) calls.get(id)?.resolve(payload);
    else calls.get(id)?.reject(new Error(error.message));
  });
  socket.on("close", () => {
    for (const call of calls.values()) call.reject(new Error("The gateway closed the connection."));
  });
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      calls.set(id, { resolve, reject });
      socket.send(JSON.stringify({ type: "req", id, method, params }), (error) => error && reject(error));
    });

  await once(socket, "message");
  socket.on("error", () => socket.terminate());
  await request("connect", {
    minProtocol: 4,
    maxProtocol: 4,
    client: { id: "gateway-client", mode: "backend", version: "1", platform: process.platform },
    role: "operator",
    scopes: ["operator.admin"],
    auth: { token },
  });
  return { request, events, close: () => socket.terminate() };
}
