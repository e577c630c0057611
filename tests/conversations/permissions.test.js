import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { tempDir, until } from "../support/bridge.js";
import { humanPeer } from "../support/peers.js";
import { newProject, scripted, startAgentBridge, wordsOf } from "./support.js";

let bridge;
let human;
let project;
let outside;

const change = (kind, ...paths) => ({ title: kind, kind, locations: paths.map((path) => ({ path })) });
const command = (line) => ({ title: "Run", kind: "execute", rawInput: { command: line } });
const asking = (...calls) => scripted("go", ...calls.map((ask) => ({ ask })));
const REJECT = { status: "rejected" };

beforeAll(async () => {
  bridge = await startAgentBridge();
  human = await humanPeer(bridge);
  const dependencies = Array.from({ length: 210 }, (_, index) => [`node_modules/${index}.js`, ""]);
  const files = { ".gitignore": ".env\nnode_modules\n", ".env": "A=1\n", "src/app.js": "one\n" };
  project = await newProject(bridge, { files: { ...files, ...Object.fromEntries(dependencies) } });
  outside = tempDir("outside");
  symlinkSync(outside, join(project.root, "out"));
  symlinkSync(join(outside, "new"), join(project.root, "dangling"));
  mkdirSync(join(project.root, ".claude"));
  symlinkSync(".claude", join(project.root, "harmless"));
});
afterAll(() => bridge.kill());

test("aiti's tools, and edits that Undo can take back, pass without a card", async () => {
  const calls = [
    { title: "aiti_page_page_snapshot", kind: "other" },
    change("edit", "src/app.js"),
    change("edit", join(project.root, "src/new/file.js"), ".env"),
    change("delete", "src"),
    change("move", "src/app.js", "main.js"),
  ];
  expect(wordsOf(await project.ask(asking(...calls)))).toBe("allowed".repeat(calls.length));
});

test("anything else is a card that says what and why", async () => {
  const cautioned = (caution, more) => ({
    paths: expect.arrayContaining([expect.objectContaining({ caution, ...more })]),
  });
  const cases = [
    [command("ls"), { action: "run", command: "ls" }],
    [{ ...command("rm x"), title: "aiti_page_page_snapshot" }, { command: "rm x" }],
    [{ title: "aiti_page_no_such_tool", kind: "other", rawInput: { a: 1 } }, { details: "a: 1" }],
    [{ ...change("edit", "src/app.js"), rawInput: { command: "rm x" } }, { action: "run" }],
    [change("read", ".env"), { action: "read" }],
    [change("edit"), { action: "edit", paths: [] }],
    [change("move", "src/app.js"), { action: "move" }],
    [{ ...change("edit", "src/app.js"), offers: ["allow_always", "reject_once"] }, { isLasting: true }],
    [change("edit", "src/app.js", "../x"), cautioned("outsideProject")],
    [change("move", "src/app.js", join(outside, "x")), cautioned("outsideProject")],
    [change("edit", "out/x"), cautioned("outsideProject", { leadsTo: join(outside, "x") })],
    [change("edit", "dangling"), cautioned("outsideProject", { leadsTo: join(outside, "new") })],
    [change("edit", ".git/hooks/pre-commit"), cautioned("settings")],
    [change("edit", "harmless/settings.json"), cautioned("settings")],
    [change("edit", "opencode.json"), cautioned("settings")],
    [change("edit", "node_modules/1.js"), cautioned("notRecorded")],
    [change("delete", project.root), cautioned("notRecorded")],
  ];
  const message = await project.send(asking(...cases.map(([call]) => call)));
  for (const [call, shown] of cases) {
    const question = await human.card();
    expect(question.card.call, JSON.stringify(call)).toMatchObject(shown);
    await human.reply(question, REJECT);
  }
  expect(wordsOf(await project.ended(message))).toBe("rejected".repeat(cases.length));
});

test("Approve allows one call, only the human can give it, and a secret in the command is not stored", async () => {
  const secret = "k7Qw2Zr9Lm4Xv8Tb";
  const line = `API_TOKEN=${secret} deploy ${"x".repeat(3000)}`;
  const message = await project.send(asking(command(line), command(line)));
  const question = await human.card();
  expect(question.card.call.command).toBe(line);
  const reply = (approved) => ({ id: question.id, reply: { status: "answered", value: { approved } } });
  await expect(bridge.agent("questions/reply", reply(true))).rejects.toMatchObject({ status: 403 });
  await expect(bridge.human("questions/reply", reply(false))).rejects.toMatchObject({ status: 400 });
  await human.reply(question, { approved: true });
  await human.reply(await human.card(), REJECT);
  expect(wordsOf(await project.ended(message))).toBe("allowedrejected");
  // The script in the human's own message holds the secret too, so only the card's rows are looked at.
  const answers = (await bridge.human("history")).messages.filter(({ ref }) => ref === question.id);
  expect(answers).toMatchObject([{ status: "consumed", detail: expect.stringContaining("API_TOKEN=*** deploy") }]);
  const stored = readdirSync(bridge.dataDir).filter((name) => name.startsWith("aiti.db"));
  const bytes = stored.map((name) => readFileSync(join(bridge.dataDir, name), "latin1")).join("");
  expect(bytes).toContain('"card":{"kind":"permission"}');
  expect(bytes).not.toContain('"isLasting"');
});

test("Stop and a restart close a card unapproved, and its reply never becomes a prompt", async () => {
  const stopped = await project.send(asking(command("one")));
  await human.card();
  await project.post("stop");
  expect(wordsOf(await project.ended(stopped))).toBe("cancelled");
  await until(() => !human.open().length, "the card closes");

  await project.send(asking(command("two")));
  const question = await human.card();
  const prompts = project.prompts();
  await bridge.restart();
  await project.connect();
  const late = { id: question.id, reply: { status: "answered", value: { approved: true } } };
  await expect(bridge.human("questions/reply", late)).rejects.toMatchObject({ status: 409 });
  await project.ask("next");
  expect(project.prompts()).toEqual([...prompts, "next"]);
});
