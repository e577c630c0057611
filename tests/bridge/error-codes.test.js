import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBridge, tempDir } from "../support/bridge.js";
import { pagePeer } from "../support/peers.js";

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

test.each([
  ["not_found", "nothing", {}],
  ["invalid", "page_logs", { level: "loud" }],
  ["too_large", "page_act", { steps: Array(101).fill({ do: "wait" }) }],
])("a tool's refusal has the code %s", async (code, tool, args) => {
  expect(await bridge.call(tool, args)).toMatchObject({ isError: true, json: { error: expect.any(String), code } });
});

test("a task's refusal has the status of its cause", async () => {
  const root = tempDir();
  await bridge.owner("sites/project", { origin: "http://localhost:5173", root });
  const { pageId } = await pagePeer(bridge);
  const refusal = async (path, id) => {
    const response = await bridge.fetch(path, bridge.humanToken, { pageId, id });
    return [response.status, (await response.json()).code];
  };
  for (const path of ["tasks/cancel", "tasks/undo", "tasks/redo"]) {
    expect(await refusal(path, "none")).toEqual([404, "not_found"]);
  }
  expect(await refusal("tasks/cancel", "../up")).toEqual([400, "invalid"]);

  const queue = join(root, ".mosaic/orchestrator");
  mkdirSync(queue, { recursive: true });
  writeFileSync(join(queue, "tasks.json"), JSON.stringify({ tasks: [{ id: "waiting", command: "true" }] }));
  expect(await refusal("tasks/undo", "waiting")).toEqual([409, "conflict"]);

  await bridge.owner("sites/project", { origin: "http://localhost:5173", root: join(root, "gone") });
  expect(await refusal("tasks/cancel", "waiting")).toEqual([503, "unavailable"]);
});

test("aiti_hello says when it does not take a cwd", async () => {
  const cwd = tempDir();
  const hello = async (given) => (await bridge.call("aiti_hello", { agentId: "folders", cwd: given })).json;
  expect(await hello("app")).toMatchObject({ cwd: null, warning: expect.stringContaining("absolute path") });
  expect(await hello(cwd)).not.toHaveProperty("warning");
  for (const refused of ["app", join(cwd, ".."), join(cwd, "missing")]) {
    expect(await hello(refused)).toMatchObject({ cwd, warning: expect.stringContaining(`inside ${cwd}`) });
  }
});
