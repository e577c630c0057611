import { afterAll, beforeAll, expect, test } from "vitest";
import { startBridge } from "../support/bridge.js";

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

test.each([
  ["invalid", 400, "push", { text: " " }],
  ["sign_in_link_spent", 401, "login", { code: "none" }],
  ["unknown_pairing_code", 403, "pair/confirm", { code: "AAAA-AAAA" }],
  ["page_gone", 404, "editor", { pageId: "none/host", file: "app.js" }],
  ["question_closed", 409, "questions/pause", { id: "none" }],
  ["message_not_waiting", 409, "push/cancel", { id: "none" }],
  ["text_too_long", 413, "push", { text: "x".repeat(2 ** 20 + 1) }],
])("a refusal has the code %s and the status %i", async (code, status, path, body) => {
  const response = await bridge.fetch(path, bridge.humanToken, body);
  expect([response.status, await response.json()]).toEqual([status, { ok: false, error: expect.any(String), code }]);
});
