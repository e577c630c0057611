// Every later format keeps these tests, and their fixtures as they are. Each format's database has the same contents.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { aiti, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { humanPeer } from "../support/peers.js";

const FIXTURE = join(ROOT, "tests/fixtures/format-1/bridge");

function copyOfFixture(format = 1) {
  const dataDir = tempDir("data");
  copyFileSync(join(ROOT, `tests/fixtures/format-${format}/bridge/aiti.db`), join(dataDir, "aiti.db"));
  return dataDir;
}

test.each([1, 2, 3])("a database of format %i opens whole", async (format) => {
  const held = JSON.parse(readFileSync(join(FIXTURE, "contents.json"), "utf8"));
  const bridge = await startBridge({ dataDir: copyOfFixture(format) });
  onTestFinished(bridge.stop);
  bridge.humanToken = held.signInToken;
  expect((await bridge.human("history?after=0&tools=true&limit=1000")).messages).toMatchObject(held.messages);
  expect((await bridge.human("messages?agentKey=codex/shop")).total).toBe(held.total);

  const human = await humanPeer(bridge);
  await expect.poll(human.open).toMatchObject(held.questions);
  await expect.poll(() => human.latest("roster")?.sites).toMatchObject(held.sites);

  const call = async (tool, args) => (await bridge.call(tool, args, { agentKey: "codex/shop" })).json;
  expect(await call("aiti_hello")).toMatchObject({ subEvents: ["page_error"] });
  expect((await call("aiti_inbox")).messages.map(({ id }) => id)).toEqual(held.inbox);
  await human.reply(held.questions[0], { approved: true });
  expect((await call("user_confirm", { questionId: held.questions[0].id })).value).toEqual({ approved: true });
});

test("the conversations and images of format 3 open whole", async () => {
  const [dataDir, folder] = [tempDir("data"), join(ROOT, "tests/fixtures/format-3/conversations")];
  copyFileSync(join(folder, "aiti.db"), join(dataDir, "aiti.db"));
  const bridge = await startBridge({ dataDir });
  onTestFinished(bridge.stop);
  for (const [route, answer] of Object.entries(JSON.parse(readFileSync(join(folder, "answers.json"), "utf8")))) {
    expect(await bridge.human(route)).toMatchObject(answer);
  }
});

test.each([
  [
    "from a newer release",
    (bytes) => bytes.writeUInt32BE(999, 60),
    /a newer aiti wrote it \(format 999\)\. Upgrade aiti/,
  ],
  ["that is damaged", (bytes) => bytes.fill("?", 0, 100), /not a database\. If it is damaged, move it away/],
])("a database %s is refused untouched", async (_, change, message) => {
  const dataDir = copyOfFixture();
  const bytes = readFileSync(join(dataDir, "aiti.db"));
  change(bytes);
  writeFileSync(join(dataDir, "aiti.db"), bytes);
  const refused = await aiti(["serve", "--port", "0", "--data-dir", dataDir]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readFileSync(join(dataDir, "aiti.db")).equals(bytes)).toBe(true);
});
