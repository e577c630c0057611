// What the bridge says and records of a page call that is slow, late or given up.

import { afterAll, beforeAll, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";
import { pagePeer } from "../support/peers.js";

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

const act = ({ pageId }, steps, init) => bridge.call("page_act", { pageId, steps }, {}, init);
const CLICK = [{ do: "click", ref: "e1" }];

/** A page whose connection delivers nothing to the bridge, until `flow` is called. */
async function stalledPage() {
  const page = await pagePeer(bridge);
  const { _socket: connection } = page.socket;
  connection.cork();
  return {
    ...page,
    pinged: new Promise((resolve) => page.socket.once("ping", resolve)),
    flow: () => connection.uncork(),
  };
}

test.concurrent("a call whose confirmation is late gives its result", async ({ expect }) => {
  const page = await stalledPage();
  const result = act(page, CLICK);
  const { id } = await page.take("call");
  page.send({ type: "started", id });
  page.send({ type: "done", id, value: "clicked" });
  await Promise.race([page.pinged, result]);
  page.flow();
  expect(await result).toMatchObject({ isError: false, text: expect.stringContaining("clicked") });
});

test.concurrent("a call on a connection that stays stalled has an unknown effect", async ({ expect }) => {
  const { isError, text } = await act(await stalledPage(), CLICK);
  expect([isError, text]).toEqual([true, expect.stringContaining("Its effect is unknown")]);
  expect(text).not.toContain("nothing ran");
});

test("a call is given the time that its waits ask for", async () => {
  const page = await pagePeer(bridge, { answer: ({ limitMs }) => limitMs });
  const limitOf = async (...steps) => Number((await act(page, steps)).text.split("\n").at(-1));
  expect(await limitOf({ do: "wait", value: 60_000 })).toBeGreaterThan(60_000);
  expect(await limitOf({ do: "wait", value: "90000" }, { do: "wait", text: "x", timeout: 70_000 })).toBeGreaterThan(
    160_000,
  );
});

test("a call that is given up is in the history", async () => {
  const [page, abort] = [await pagePeer(bridge), new AbortController()];
  act(page, [{ do: "click", text: "Delete all" }], { signal: abort.signal }).catch(() => {});
  page.send({ type: "started", id: (await page.take("call")).id });
  abort.abort();
  const entries = async () =>
    (await bridge.human("history")).messages.filter(({ detail }) => detail?.includes("Delete all"));
  await expect
    .poll(entries)
    .toMatchObject([{ text: "page_act", status: "error", detail: expect.stringContaining("cancelled") }]);
});
