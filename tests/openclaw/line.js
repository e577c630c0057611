// Stands between the plugin and its own gateway, so that a test can cut the connection in the middle of a call.

import { once } from "node:events";
import WebSocket, { WebSocketServer } from "ws";

/** `cut(cue, when)` ends the next connection that sends `cue`, "before" or "after" the gateway takes that call. */
export async function startLine(port) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const plans = [];
  server.on("connection", (near) => {
    const far = new WebSocket(`ws://127.0.0.1:${port}`);
    const hangUp = () => {
      near.terminate();
      far.terminate();
    };
    let doomedCall;
    near.pause();
    far.on("open", () => near.resume());
    near.on("message", (frame) => {
      const { id, method, params } = JSON.parse(frame);
      const plan = method === "chat.send" && plans.find(({ cue }) => params.message.includes(cue));
      if (plan && ++plan.sends === 1) {
        if (plan.when === "before") return plan.meanwhile().then(hangUp);
        doomedCall = id;
      }
      far.send(String(frame));
    });
    far.on("message", (frame) =>
      doomedCall && JSON.parse(frame).id === doomedCall ? hangUp() : near.send(String(frame)),
    );
    near.on("error", hangUp).on("close", hangUp);
    // A gateway that is still starting says so with its close code. 1005 and 1006 stand for none.
    far
      .on("error", hangUp)
      .on("close", (code, reason) => ([1005, 1006].includes(code) ? hangUp() : near.close(code, reason)));
  });
  await once(server, "listening");
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    cut(cue, when, meanwhile = async () => {}) {
      plans.push({ cue, when, meanwhile, sends: 0 });
      return plans.at(-1);
    },
    stop: () => server.close(),
  };
}
