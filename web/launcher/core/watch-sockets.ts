// The app's WebSockets and event sources. aiti's own socket uses the constructor that natives.ts took before.

import { intercept } from "./natives.ts";
import { beginRequest } from "./request-rows.ts";
import { frameRecorder } from "./socket-frames.ts";

export function watchSockets(view: typeof window): void {
  const recorders = new WeakMap<object, ReturnType<typeof frameRecorder>>();

  function onEvent(this: EventTarget, { type, data, code, reason }: MessageEvent & CloseEvent) {
    recorders.get(this)?.(type, data ?? reason, code);
  }

  for (const name of ["WebSocket", "EventSource"] as const) {
    const kind = name.toLowerCase() as Lowercase<typeof name>;
    intercept(view, name, (proceed, [, protocols]) => {
      const socket = proceed() as EventSource;
      const request = beginRequest(view, kind, "GET", socket.url);
      if (protocols && kind === "websocket") request.sent("", `sec-websocket-protocol: ${protocols}`);
      recorders.set(socket, frameRecorder(request.id));
      for (const type of ["open", "message", "error", "close"]) socket.addEventListener(type, onEvent as never);
      return socket;
    });
    view[name].prototype.constructor = view[name];
  }
  // An event stream's named events reach only those who listen for that name.
  intercept(view.EventSource.prototype, "addEventListener", (proceed, [type]: [string], source) => {
    view.EventTarget.prototype.addEventListener.call(source, type, onEvent as never);
    return proceed();
  });
  intercept(view.WebSocket.prototype, "send", (proceed, [data], self) => {
    const socket = self as WebSocket;
    recorders.get(socket)?.(socket.readyState === 1 ? "send" : "unsent", data);
    return proceed();
  });
}
