// What `aiti call` does for a person at a terminal.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { aiti, BIN, cleanEnv, run, startBridge, tempDir, until } from "../support/bridge.js";
import { cockpitPeer, pagePeer } from "../support/peers.js";

test.each([
  [["page_logs", "--help"], /limit \(integer\)\n +The newest N.*\$ aiti call page_logs .*"logs":/s],
  [["-h", "page_exec"], /Runtime\.evaluate\n +expression: An expression/],
  [["--help"], /Usage: aiti call .*--data-dir/s],
])("aiti call %j explains itself, and starts no bridge", async (words, expected) => {
  const env = cleanEnv({ AITI_BRIDGE_PORT: "0" });
  expect(await aiti(["call", ...words], { env })).toMatchObject({ code: 0, stdout: expect.stringMatching(expected) });
  expect(existsSync(join(env.HOME, ".aiti/bridge.json"))).toBe(false);
});

test("help for an unknown tool lists the tools", async () => {
  const { code, stderr } = await aiti(["call", "page_log", "--help"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no tool `page_log`.*page_logs/)]);
});

test("a screenshot goes to a private file in a terminal, and stays in the result in a pipe", async () => {
  const bridge = await startBridge();
  onTestFinished(() => bridge.stop());
  const picture = Buffer.from("the picture's bytes");
  const dataUrl = `data:image/jpeg;base64,${picture.toString("base64")}`;
  await pagePeer(bridge);
  const cockpit = await cockpitPeer(bridge);
  const folder = tempDir("pictures");
  const options = { env: { ...bridge.env, TMPDIR: folder } };
  const command = `'${BIN}' call page_exec '{"cmd":"Page.captureScreenshot"}'`;
  const answered = new Set();
  async function approved(running) {
    const question = await until(() => cockpit.latest("questions")?.questions.find(({ id }) => !answered.has(id)));
    answered.add(question.id);
    const value = { dataUrl, width: 4, height: 3, mode: "capture" };
    await bridge.human("questions/reply", { id: question.id, reply: { status: "answered", value } });
    return (await running).stdout;
  }

  expect(JSON.parse(await approved(run("sh", ["-c", command], options)))).toMatchObject({ dataUrl });
  expect(readdirSync(folder)).toEqual([]);

  const shown = await approved(run("script", ["-qec", command, "/dev/null"], options));
  const [, file] = shown.match(/Saved the picture as (\S+\.jpg)/);
  expect(shown).toContain('"width":4');
  expect(shown).not.toContain("base64");
  expect(readFileSync(file)).toEqual(picture);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});
