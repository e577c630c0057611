import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, BIN, ROOT, start, tempDir, until } from "../support/bridge.js";
import { humanPeer, pagePeer } from "../support/peers.js";
import { isAlive, newProject, scripted, startAgentBridge, wordsOf } from "./support.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge();
});
afterAll(() => bridge.kill());

const write = (path, text) => ({ write: { path, text } });
const changesOf = ({ turn }) => bridge.human(`turns/changes?id=${turn.id}`);
const undo = ({ turn }, choice) => bridge.human("turns/undo", { id: turn.id, ...choice });
const redo = ({ turn }) => bridge.human("turns/redo", { id: turn.id });
const lastPrompt = (project) => JSON.stringify(project.received("session/prompt").at(-1).params.prompt);

async function projectWith(files) {
  const project = await newProject(bridge, { files });
  const path = (name) => join(project.root, name);
  return Object.assign(project, {
    read: (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : null),
    save: (name, text) => writeFileSync(path(name), text),
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@localhost", ...args], {
        cwd: project.root,
        env: bridge.env,
        encoding: "utf8",
      }),
  });
}

/** Steps at which the agent stands still. `reached` waits until the bridge has heard all that came before them. */
function pause(project) {
  const file = join(tempDir("pause"), "go");
  const frames = humanPeer(bridge);
  return {
    steps: [{ say: file }, { waitFor: file }],
    async reached() {
      const human = await frames;
      await until(() => JSON.stringify(human.frames).includes(`"text":"${file}"`), `${project.root} pauses`);
      await human.close();
    },
    release: () => writeFileSync(file, ""),
  };
}

test("a turn's diff has its edits and its commands' work; Undo and Redo leave the human's saves", async () => {
  const project = await projectWith({ "app.js": "1\n2\n3\n4\n5\n", "gen.js": "old\n", "notes.md": "a\n" });
  project.git("add", "--all");
  project.git("commit", "-qm", "Start");
  const held = pause(project);
  const steps = [write("app.js", "one\n2\n3\n4\n5\n"), { run: "echo new > gen.js; echo made > made.txt" }];
  const message = await project.send(scripted("fix", ...steps, ...held.steps));
  await held.reached();
  // The file system's clock ticks every few milliseconds, and a save in the command's last tick could be the command's.
  const changedAt = () => statSync(join(project.root, "notes.md")).ctimeMs;
  const heardAt = Date.now();
  await until(() => project.save("notes.md", "during\n") || changedAt() > heardAt, "the clock ticks");
  project.save("app.js", "one\n2\nduring\n4\n5\n");
  held.release();
  const turn = await project.ended(message);
  project.save("app.js", "one\n2\nduring\n4\nafter\n");

  const { diff, ownFiles, otherFiles } = await changesOf(turn);
  expect([turn.turn.hasChanges, ownFiles, otherFiles]).toEqual([true, 3, 1]);
  expect(diff.match(/^[+-]\w+$/gm)).toEqual(["-1", "+one", "-old", "+new", "+made"]);
  const files = () => ["app.js", "gen.js", "made.txt", "notes.md"].map(project.read);
  const before = files();
  await undo(turn);
  expect(files()).toEqual(["1\n2\nduring\n4\nafter\n", "old\n", null, "during\n"]);
  expect((await changesOf(turn)).undone).toBe("wholly");
  await redo(turn);
  expect(files()).toEqual(before);
  expect(project.git("for-each-ref", "refs/aiti")).toBe("");
});

test("lines that the human saves before an edit and between two edits of one file stay", async () => {
  const project = await projectWith({ "app.js": "1\n2\n3\n4\n" });
  const [first, second] = [pause(project), pause(project)];
  const edit = (toolCallId, text) => [
    { ask: { toolCallId, title: "Edit", kind: "edit", locations: [{ path: "app.js" }] } },
    { unreported: { path: "app.js", text } },
    { update: { sessionUpdate: "tool_call_update", toolCallId, status: "completed" } },
  ];
  const steps = [...first.steps, ...edit("a", "mine\ntwo\n3\n4\n"), { think: "…" }, ...second.steps];
  const message = await project.send(scripted("fix", ...steps, ...edit("b", "mine\ntwo\nmine too\nfour\n")));
  await until(() => project.prompts().length, "the turn begins");
  project.save("app.js", "mine\n2\n3\n4\n");
  first.release();
  await second.reached();
  project.save("app.js", "mine\ntwo\nmine too\n4\n");
  second.release();
  await undo(await project.ended(message));
  expect(project.read("app.js")).toBe("mine\n2\nmine too\n4\n");
});

test("a save during a turn whose command was rejected, or that only talks, has no tick", async () => {
  const project = await projectWith({ "app.js": "1\n" });
  const human = await humanPeer(bridge);
  const ask = { title: "Run", kind: "execute", rawInput: { command: "rm app.js" } };
  const refused = await project.send(scripted("go", { ask }));
  const card = await human.card();
  project.save("app.js", "2\n");
  await human.reply(card, { status: "rejected" });
  const turns = [await project.ended(refused)];
  await project.ask(scripted("show that you report edits", write("other.js", "1\n")));
  const held = pause(project);
  const talking = await project.send(scripted("why?", ...held.steps));
  await held.reached();
  project.save("app.js", "3\n");
  held.release();
  turns.push(await project.ended(talking));
  for (const turn of turns) {
    expect((await changesOf(turn)).offer.undo.files).toMatchObject([{ path: "app.js", chosen: false }]);
    await expect(undo(turn)).rejects.toThrow("no file is chosen");
  }
  expect((await project.ask("and now?")).turn.hasChanges).toBe(false);
});

const reportDone = (call) => ({
  update: { sessionUpdate: "tool_call", toolCallId: "a", title: "Work", status: "completed", ...call },
});

test.each([
  ["no call", []],
  ["an edit without a path, before it is made", [reportDone({ kind: "edit" })]],
  ["a command, before it is run", [reportDone({ kind: "execute", rawInput: { command: "fix" } })]],
  ["a read", [reportDone({ kind: "read" })]],
])("Undo restores the work of a custom agent that reports %s, and leaves saves around the turn", async (_, reports) => {
  const project = await projectWith({ "app.js": "1\n2\n3\n", "notes.md": "a\n", ".gitignore": "*.log\n" });
  project.save("notes.md", "before\n");
  const held = pause(project);
  const writes = Object.entries({ "app.js": "one\n2\n3\n", "new.js": "" });
  const steps = [...reports, ...held.steps, ...writes.map(([path, text]) => ({ unreported: { path, text } }))];
  const message = await project.send(scripted("fix", ...steps));
  await held.reached();
  project.save("server.log", "GET /\n");
  held.release();
  const turn = await project.ended(message);
  project.save("app.js", "one\n2\nafter\n");
  expect((await changesOf(turn)).diff).toContain("-1\n+one\n");
  await undo(turn);
  const files = ["app.js", "new.js", "notes.md", "server.log"].map(project.read);
  expect(files).toEqual(["1\n2\nafter\n", null, "before\n", "GET /\n"]);
});

test("edits that are reported as done before they are made are undone whole", async () => {
  const project = await projectWith({ "app.js": "1\n2\n3\n" });
  const holds = [pause(project), pause(project)];
  const steps = ["one\n2\n3\n", "one\n2\nthree\n"].flatMap((text, at) => [
    reportDone({ toolCallId: `${at}`, kind: "edit", content: [{ type: "diff", path: "app.js", newText: text }] }),
    ...holds[at].steps,
    { unreported: { path: "app.js", text } },
    { think: "…" },
  ]);
  const message = await project.send(scripted("fix", ...steps));
  for (const held of holds) await held.reached().then(held.release);
  await undo(await project.ended(message));
  expect(project.read("app.js")).toBe("1\n2\n3\n");
});

test("an earlier turn is undone around later ones, and the agent is told once", async () => {
  const project = await projectWith({ "app.js": "1\n2\n3\n" });
  const first = await project.ask(scripted("a", write("app.js", "one\n2\n3\n")));
  const second = await project.ask(scripted("b", write("app.js", "one\n2\nthree\n")));
  await project.ask(scripted("c", write("app.js", "one\n2\nTHREE\n")));
  await expect(undo(second)).rejects.toThrow("app.js changed since");
  await undo(first);
  expect(project.read("app.js")).toBe("1\n2\nTHREE\n");
  await project.ask("next");
  expect(lastPrompt(project)).toContain('undid your earlier changes to \\"app.js\\"');
  await redo(first);
  await undo(first);
  await project.ask("again");
  expect(lastPrompt(project)).not.toContain("[aiti]");
  await expect(undo({ turn: { id: "../bridge" } })).rejects.toMatchObject({ status: 404 });
});

test("in a tree too large to copy, each turn is undone to the bytes that it found", async () => {
  const project = await projectWith(Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`${n}.js`, `${n}\n`])));
  project.git("add", "--all");
  project.git("commit", "-qm", "Start");
  const names = ["0.js", "1.js", "empty/new.js"];
  mkdirSync(join(project.root, "empty"));
  const overwriteAndUndo = async () => {
    const before = names.map(project.read);
    const turn = await project.ask(scripted("go", { run: names.map((name) => `echo x > ${name}`).join(";") }));
    const changes = await changesOf(turn);
    await undo(turn);
    expect([names.map(project.read), changes.hasHeadMoved]).toEqual([before, false]);
    await project.ask("look");
    return changes.diff;
  };
  await project.ask("look");
  for (const between of [
    () => project.save("0.js", "a\n"),
    () => project.git("commit", "-qam", "Mine"),
    () => project.git("checkout", "-qb", "other"),
    () => rmSync(join(project.root, "1.js")),
    () => project.save("empty/new.js", "mine\n"),
  ]) {
    between();
    await overwriteAndUndo();
  }
  writeFileSync(join(project.root, ".git/info/exclude"), "empty\n");
  expect(await overwriteAndUndo()).not.toContain("mine");
});

test("a folder that is no repository has diff and undo, gains no file, and its .env stays out of the diff", async () => {
  const project = await projectWith({ "app.js": "1\n", ".env": "OLD=value-one\n" });
  rmSync(join(project.root, ".git"), { recursive: true });
  const ask = { title: "Edit", kind: "edit", locations: [{ path: "big.txt" }] };
  const big = { run: "node -e 'fs.writeFileSync(`big.txt`, `line\\n`.repeat(1e5))'" };
  const turn = await project.ask(
    scripted("go", { ask }, write("app.js", "2\n"), write(".env", "NEW=value-two\n"), big),
  );
  expect(wordsOf(turn)).toBe("allowed");
  const { diff, isDiffCut } = await changesOf(turn);
  expect(diff).toContain("-1\n+2\n");
  expect(diff + JSON.stringify(turn.items)).not.toMatch(/value-(one|two)/);
  expect([isDiffCut, diff.length]).toEqual([true, 200_000]);
  await undo(turn);
  expect(readdirSync(project.root).sort()).toEqual([".env", "app.js"]);
  expect(["app.js", ".env"].map(project.read)).toEqual(["1\n", "OLD=value-one\n"]);
  project.git("init", "-q");
  const inRepository = await project.ask(scripted("go", write("app.js", "3\n")));
  expect(readdirSync(join(project.root, ".git/aiti/records"))).toEqual([inRepository.turn.id]);
});

test.each(["a repository", "a plain folder"])("in %s, a turn, a task and an undo never write at once", async (kind) => {
  const project = await projectWith({ "log.txt": "" });
  if (kind === "a plain folder") rmSync(join(project.root, ".git"), { recursive: true });
  const options = { cwd: project.root, env: bridge.env };
  const earlier = await project.ask(scripted("a", write("app.js", "1\n")));
  const go = join(tempDir("pause"), "go");
  const wait = `echo task >> log.txt; until [ -e ${go} ]; do node -e ''; done; echo task-end >> log.txt`;
  await aiti(["task", "add", "--dispatch", "exec", "--command", wait], options);
  const controller = start(BIN, ["task", "run"], options);
  await until(() => project.read("log.txt"), "the task runs");
  await expect(undo(earlier)).rejects.toThrow("a task is working");
  const held = pause(project);
  const steps = [{ run: "echo turn >> log.txt" }, ...held.steps, { run: "echo turn-end >> log.txt" }];
  const message = await project.send(scripted("b", ...steps));
  await project.state("waiting_for_tree");
  writeFileSync(go, "");
  await controller.ended;
  await held.reached();
  await aiti(["task", "add", "--dispatch", "exec", "--command", "echo second >> log.txt"], options);
  const second = start(BIN, ["task", "run"], options);
  await expect(undo(earlier)).rejects.toMatchObject({ status: 409 });
  await aiti(["task", "list"], options);
  held.release();
  const turn = await project.ended(message);
  await second.ended;
  expect(project.read("log.txt")).toBe("task\ntask-end\nturn\nturn-end\nsecond\n");
  expect((await changesOf(turn)).diff.match(/^\+\S+$/gm)).toEqual(["+turn", "+turn-end"]);
});

test("two projects of one repository take turns, and an edit of the other one asks", async () => {
  const whole = await projectWith({ "a/app.js": "1\n", "b/app.js": "1\n" });
  const human = await humanPeer(bridge);
  const [a, b] = ["a", "b"].map((name) => ({ root: join(whole.root, name), origin: `http://${name}.localhost` }));
  const send = async ({ root, origin }, ...steps) => {
    await bridge.owner("sites/project", { origin, root });
    await aiti(["agent", "use", "--command", whole.command], { cwd: root, env: bridge.env });
    const { pageId } = await pagePeer(bridge, { origin });
    return (await bridge.human("push", { text: scripted("go", ...steps), origin, payload: { pageId } })).messages[0];
  };
  const ask = { title: "Edit", kind: "edit", locations: [{ path: join(b.root, "app.js") }] };
  const inA = await send(a, write("app.js", "a\n"), { ask });
  const card = await human.card();
  const inB = await send(b, write("app.js", "b\n"));
  const stateOfB = async () =>
    (await bridge.owner("conversations")).conversations.find((one) => one.project === b.root);
  await until(async () => (await stateOfB())?.state.kind === "waiting_for_tree", "the second project waits");
  await human.reply(card, { status: "rejected" });
  await whole.ended(inB);
  expect((await undo(await whole.ended(inA))).files).toEqual(["a/app.js"]);
  expect(["a/app.js", "b/app.js"].map(whole.read)).toEqual(["1\n", "b\n"]);
});

test("a turn that a killed bridge cut off is shown and undone, without what was saved afterwards", async () => {
  const project = await projectWith({ "app.js": "1\n2\n3\n", "notes.md": "a\n" });
  const held = pause(project);
  const steps = [write("app.js", "one\n2\n3\n"), { run: "echo made > made.txt" }, ...held.steps];
  const message = await project.send(scripted("fix", ...steps));
  await held.reached();
  await bridge.kill();
  await until(() => !isAlive(project.received("start")[0].pid), "the agent ends");
  project.save("app.js", "one\n2\nmine\n");
  project.save("notes.md", "mine\n");
  await bridge.restart();
  const turn = await project.ended(message);
  expect(turn.turn).toMatchObject({ outcome: { kind: "cut_off" }, hasChanges: true });
  await undo(turn);
  expect(["app.js", "made.txt", "notes.md"].map(project.read)).toEqual(["1\n2\nmine\n", null, "mine\n"]);
});

test("the records of format 3 are shown and undone: of a repository, of a plain folder, and of a cut-off turn", async () => {
  const home = tempDir("home");
  execFileSync("tar", ["--no-same-owner", "-xzf", join(ROOT, "tests/fixtures/format-3/turns.tar.gz"), "-C", home]);
  for (const name of readdirSync(home, { recursive: true }).filter((name) => name.endsWith("json"))) {
    writeFileSync(join(home, name), readFileSync(join(home, name), "utf8").replaceAll("/home/you", home));
  }
  cpSync(join(home, ".aiti/turns"), join(bridge.dataDir, "turns"), { recursive: true });
  const turns = JSON.parse(readFileSync(join(home, "turns.json"), "utf8"));
  expect(turns).toHaveLength(3);
  for (const { id, folder, file } of turns) {
    expect((await changesOf({ turn: { id } })).diff).toContain("-old\n+new\n");
    await undo({ turn: { id } }, { only: [file] });
    expect(readFileSync(join(home, folder, file), "utf8")).toBe("old\n");
  }
});

test("deleting a turn from the history deletes its record, and at last the copy of a plain folder", async () => {
  const [project, plain] = [await projectWith({ "app.js": "1\n" }), await projectWith({ "app.js": "1\n" })];
  rmSync(join(plain.root, ".git"), { recursive: true });
  const kept = await project.ask(scripted("keep", write("app.js", "2\n")));
  await project.ask(scripted("forget-me", write("other.js", "2\n")));
  const inPlain = await plain.ask(scripted("keep", write("app.js", "2\n")));
  await bridge.owner("history/delete", { text: "forget-me" });
  expect(readdirSync(join(project.root, ".git/aiti/records"))).toEqual([kept.turn.id]);
  await undo(inPlain);
  await bridge.owner("history/delete", { all: true });
  expect(readdirSync(join(project.root, ".git/aiti/records"))).toEqual([]);
  expect(readdirSync(join(bridge.dataDir, "turns")).filter((name) => /^folder-|json$/.test(name))).toEqual([]);
  await undo(await plain.ask(scripted("again", write("app.js", "3\n"))));
  expect(plain.read("app.js")).toBe("1\n");
});
