import { afterEach, expect, test, vi } from "vitest";
import { Backend } from "../../integrations/openclaw-macp/backend.ts";

// OpenClaw gives this module to the plugins that it loads. tests/openclaw runs the backend in a real gateway.
vi.mock("openclaw/plugin-sdk/acp-runtime-backend", () => ({ AcpRuntimeError: Error }));
afterEach(() => vi.useRealTimers());

const SWEEP = "orphaned-parent-task-cleanup";

async function spawned() {
  const backend = new Backend({}, "aiti", "logs", () => "workspace");
  const handle = await backend.ensureSession({ sessionKey: "agent:codex:acp:1", agent: "codex", mode: "oneshot" });
  return { handle, close: (reason) => backend.close({ handle, reason }) };
}

test("OpenClaw's sweep for orphans cannot close a session that was just spawned", async () => {
  const { handle, close } = await spawned();
  expect(handle.backendSessionId).toBe("agent:codex:acp:1");
  await expect(close(SWEEP)).rejects.toThrow("just spawned");
  await expect(close("session-delete")).resolves.toBeUndefined();
});

test("the sweep closes a session whose turn never came", async () => {
  vi.useFakeTimers();
  const { close } = await spawned();
  vi.advanceTimersByTime(60_000);
  await expect(close(SWEEP)).resolves.toBeUndefined();
});
