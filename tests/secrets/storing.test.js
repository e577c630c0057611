import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { aiti, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { humanPeer, pagePeer } from "../support/peers.js";
import { historyOf, onDisk } from "./disk.js";
import { CASES } from "./text-cases.js";

const AT_ONCE = { maxWaitSeconds: 0 };

let bridge;
let page;
let answer;
const connectPage = async () => {
  page = await pagePeer(bridge, { answer: () => answer });
};
const call = (tool, args, extra) => bridge.call(tool, { pageId: page.pageId, ...args }, extra);
const answerWith = (id, value) => bridge.human("questions/reply", { id, reply: { status: "answered", value } });
const lastDetail = async () => (await historyOf(bridge)).findLast(({ kind }) => kind === "agent_tool").detail;
const pictureOf = (mark) => ({
  dataUrl: `data:image/png;base64,${mark.repeat(20_000)}`,
  width: 9,
  height: 9,
  mode: "capture",
});

beforeAll(async () => {
  bridge = await startBridge();
  await connectPage();
});
afterAll(() => bridge.stop());

test("the bridge masks the same texts as the page, and no others", async () => {
  for (const [given] of CASES) {
    answer = given;
    expect((await call("page_snapshot")).text).toContain(given);
  }
  const stored = (await historyOf(bridge)).map(({ detail }) => detail.split("untrusted content]\n")[1]);
  expect(stored).toEqual(CASES.map(([, masked]) => masked));
});

const exec = (cmd, args) => ["page_exec", { cmd, args }];
const step = (fields) => ["page_act", { steps: [{ ref: "e1", ...fields }] }];

/** Each gives the tool and arguments, then what the page answers. */
const CALLS = {
  "a filled field": (secret) => [...step({ do: "fill", value: secret }), `logged ${secret}`],
  "typed text": (secret) => [...step({ do: "type", value: secret }), "done"],
  "a prompt's answer": (secret) => [...step({ do: "click", dialog: secret }), `answered with "${secret}"`],
  "a refused step": (secret) => [...step({ do: "fill", text: secret, wrong: 1 }), "done"],
  "steps as JSON text": (secret) => ["page_act", { steps: `[{"do":"fill","ref":"e1","value":"${secret}"}]` }, "done"],
  "steps as broken JSON": (secret) => ["page_act", { steps: `[{"do":"fill","value":"${secret}"` }, "done"],
  "a form": (secret) => ["form_fill", { fields: [{ selector: "#a", value: secret }] }, {}],
  "an address": (secret) => [...step({ do: "navigate", ref: undefined, value: `/in?token=${secret}` }), "done"],
  "Input.type": (secret) => [...exec("Input.type", { selector: "#a", text: secret }), {}],
  "a value attribute": (secret) => [...exec("DOM.setAttribute", { ref: "e1", name: "value", value: secret }), true],
  "a header": (secret) => [...exec("Runtime.fetch", { url: "/", init: { headers: { "X-Who": secret } } }), {}],
  "a header in a pair": (secret) => [...exec("Runtime.fetch", { url: "/", init: { headers: [["a", secret]] } }), {}],
  "a body": (secret) => [...exec("Runtime.fetch", { url: "/", init: { body: `{"password":"${secret}"}` } }), {}],
  "a response": (secret) => [...exec("Runtime.fetch", { url: "/" }), { text: `{"access_token":"${secret}"}` }],
  cookies: (secret) => [...exec("storage.cookies"), `a=${secret}`],
  "cookies by another spelling": (secret) => ["page_exec", { args: '{"command":"Storage.cookies"}' }, `a=${secret}`],
  "storage that is read": (secret) => [...exec("Storage.sessionStorageGet", { key: "who" }), { value: secret }],
  "storage that is set": (secret) => [...exec("Storage.localStorageSet", { key: "who", value: { a: secret } }), true],
  "a copy": (secret) => [...exec("Browser.copy", { text: secret }), {}],
  "a script that reads": (secret) => [...exec("Runtime.evaluate", { expression: "document.cookie" }), [secret]],
  "a script that writes": (secret) => [...exec("Runtime.evaluate", { expression: `a.value = '${secret}'` }), {}],
  "a secret at the cut": (secret) => ["page_snapshot", {}, `${"x ".repeat(1190)}//${secret}${"y".repeat(99)}@host`],
};

test.each(Object.keys(CALLS).map((name, index) => [name, `hidden${index}value`]))(
  "kept off the disk: %s",
  async (name, secret) => {
    const [tool, args, result] = CALLS[name](secret);
    answer = result;
    await call(tool, args);
    expect(await lastDetail()).toMatch(/\*\*\*|not stored/);
    expect(onDisk(bridge, secret)).toEqual([]);
  },
);

test("the agent gets a secret that it asked for, and a later call that repeats it is stored without", async () => {
  answer = { value: "opaque77value" };
  expect((await call(...exec("Storage.localStorageGet", { key: "who" }))).json.value).toBe("opaque77value");
  answer = { status: 200 };
  await call(...exec("Runtime.fetch", { url: "/of/opaque77value" }));
  expect(await lastDetail()).toContain('"url":"/of/***"');
});

test("a cancelled call is redacted too, and still says that it was cancelled", async () => {
  const [silent, leave] = [await pagePeer(bridge), new AbortController()];
  const args = { pageId: silent.pageId, cmd: "Runtime.evaluate", args: { expression: "a.value = 'left9behind'" } };
  const running = bridge.call("page_exec", args, {}, { signal: leave.signal });
  await silent.take("call");
  leave.abort();
  await expect(running).rejects.toThrow();
  await expect.poll(lastDetail).toMatch(/a\.value = .*\*\*\*.*\nThe call was cancelled/);
  expect(onDisk(bridge, "left9behind")).toEqual([]);
});

test("a script that reads a field keeps its selector", async () => {
  answer = { value: "x" };
  await call(...exec("Runtime.evaluate", { expression: "document.querySelector('#name').value = 'ada'" }));
  expect(await lastDetail()).toContain(String.raw`querySelector('#name').value = \"***\"`);
});

test("calls without secrets are stored as they were", async () => {
  answer = { value: "Shop" };
  const calls = [
    exec("Runtime.evaluate", { expression: 'document.querySelector("h1").textContent' }),
    exec("DOM.setAttribute", { selector: "p", name: "class", value: "active" }),
    step({ do: "drag", to: { text: "Basket" } }),
    step({ do: "press", value: "Enter" }),
    step({ do: "select", value: "Germany" }),
  ];
  for (const [tool, args] of calls) {
    const { text } = await call(tool, args);
    expect(await lastDetail()).toBe(`${JSON.stringify({ pageId: page.pageId, ...args })}\n${text}`);
  }
});

test("a screenshot leaves the disk with its delivery, and a repeated call still gets it", async () => {
  const { questionId } = (await call(...exec("Page.captureScreenshot"), AT_ONCE)).json;
  await answerWith(questionId, pictureOf("SHOTONE1"));
  for (const _ of ["first", "repeated"]) {
    expect((await bridge.call("page_exec", { questionId })).json.dataUrl).toBe(pictureOf("SHOTONE1").dataUrl);
    expect(onDisk(bridge, "SHOTONE1")).toEqual([]);
  }
});

test("the clipboard, a chosen file and an answer that is a secret leave the disk with their delivery", async () => {
  for (const cmd of ["Browser.paste", "Browser.pickFile"]) {
    answer = { text: "private words" };
    const { questionId } = (await call(...exec(cmd), AT_ONCE)).json;
    await bridge.human("questions/perform", { id: questionId });
    expect((await bridge.call("page_exec", { questionId })).json.text).toBe("private words");
  }
  for (const [prompt, text] of [
    ["The admin's password?", "open-sesame"],
    ["What should the password field say?", "Try a longer one"],
  ]) {
    const { questionId } = (await call("user_input", { prompt }, AT_ONCE)).json;
    await answerWith(questionId, { text });
    expect((await bridge.call("user_input", { questionId })).json.value.text).toBe(text);
  }
  await historyOf(bridge);
  expect(onDisk(bridge, "private words", "open-sesame", "Try a longer one")).toEqual(["Try a longer one"]);
});

test("a restart loses no picture and no waiting call, unless the call shows a secret", async () => {
  const human = await humanPeer(bridge);
  const measure = ({ args }) => `${args.steps[0].value.length} characters`;
  const claims = {};
  const holdFill = async (origin, selector, value) => {
    const remote = await pagePeer(bridge, { origin, answer: measure });
    await human.reply(await human.card((card) => card.origin === origin), { approved: true });
    claims[origin] = (await remote.take("welcome")).claim;
    const steps = [{ do: "fill", selector, value }];
    return (await call("page_act", { pageId: remote.pageId, steps }, AT_ONCE)).json.questionId;
  };
  const ran = await holdFill("https://one.test", "#password", "held-one");
  const lost = await holdFill("https://two.test", "#password", "held-two");
  const kept = await holdFill("https://three.test", "#name", "held-three");
  await answerWith(ran, { approved: true });
  expect((await bridge.call("page_act", { questionId: ran })).text).toMatch(/8 characters$/);
  const { questionId } = (await call(...exec("Page.captureScreenshot"), AT_ONCE)).json;
  await answerWith(questionId, pictureOf("SHOTTWO2"));
  const download = (await call(...exec("Browser.download", { text: "held-file" }), AT_ONCE)).json.questionId;
  await historyOf(bridge);
  expect(onDisk(bridge, "held-one", "held-two")).toEqual([]);

  await bridge.restart();
  const card = await (await humanPeer(bridge)).card(({ id }) => id === download);
  expect(JSON.stringify(card)).toContain('"args":{"text":"held-file"}');
  await bridge.human("questions/reply", { id: download, reply: { status: "rejected" } });
  await bridge.call("page_exec", { questionId: download });
  const origin = "https://three.test";
  await pagePeer(bridge, { origin, answer: measure, claim: claims[origin], epoch: 2 });
  for (const id of [lost, kept]) await answerWith(id, { approved: true });
  expect((await bridge.call("page_act", { questionId: lost })).json.error).toMatch(/^Nothing ran\..*again/);
  expect((await bridge.call("page_act", { questionId: kept })).text).toMatch(/10 characters$/);
  expect((await bridge.call("page_exec", { questionId })).json.dataUrl).toBe(pictureOf("SHOTTWO2").dataUrl);
  await bridge.restart();
  expect((await bridge.call("page_exec", { questionId })).json.error).toMatch(/only until it is delivered/);
  expect(onDisk(bridge, "SHOTTWO2", "held-three", "held-file")).toEqual([]);
});

test("a database of format 1 opens whole, and the owner can delete its calls and keep its messages", async () => {
  const old = { dataDir: tempDir("data") };
  copyFileSync(join(ROOT, "tests/fixtures/format-1/secrets/aiti.db"), join(old.dataDir, "aiti.db"));
  const upgraded = await startBridge(old);
  onTestFinished(upgraded.stop);
  const history = await historyOf(upgraded);
  expect(history).toHaveLength(18);
  expect(history[1].detail).toContain('{"do":"fill","ref":"e1","value":"old-filled-1"}');

  const secrets = ["filled", "long", "address", "header", "cookie", "clipboard"];
  const marks = [...secrets.map((name) => `old-${name}-1`), "OLDSHOT1"];
  expect(onDisk(old, ...marks)).toEqual(marks);
  await aiti(["history", "--delete", "--all", "--keep-messages"], { env: upgraded.env });
  expect(onDisk(old, ...marks)).toEqual([]);
  expect(await historyOf(upgraded)).toEqual(history.filter(({ kind }) => kind !== "agent_tool"));
});

test("file_stat tells nothing of what is outside the project, not even whether it exists", async () => {
  const outer = tempDir();
  const cwd = join(outer, "project");
  for (const folder of ["project/src", "project-2"]) mkdirSync(join(outer, folder), { recursive: true });
  writeFileSync(join(cwd, "src/a.js"), "abc");
  writeFileSync(join(outer, "there"), "no");
  const links = { up: "..", out: "../there", dangling: "../absent", loop: "loop", inner: "src/a.js" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  symlinkSync(cwd, join(outer, "alias"));
  const stat = async (path, agent = { cwd }) => (await bridge.call("file_stat", { path }, agent)).json;

  const outside = ["../there", "../absent", "../project-2", "out", "dangling", "loop", "up/there", "none/../../there"];
  for (const path of [...outside, join(outer, "there"), join(bridge.dataDir, "owner.key")]) {
    expect((await stat(path)).error).toBe(
      `${path} does not lead to a place inside ${cwd}. file_stat looks only there.`,
    );
  }
  for (const path of ["src/a.js", "inner", "src/../src/a.js", join(cwd, "src/a.js"), join(outer, "alias/src/a.js")]) {
    expect(await stat(path)).toMatchObject({ exists: true, isFile: true, size: 3 });
  }
  expect(await stat(".")).toMatchObject({ isDirectory: true });
  for (const path of ["src/none/b.js", "src/a.js/b"]) expect(await stat(path)).toMatchObject({ exists: false });
  expect((await stat(join(outer, "there"), { agentId: "homeless" })).error).toMatch(/project's folder is unknown/);
  const around = { agentId: "wide", cwd: join(bridge.dataDir, "..") };
  expect((await stat(join(bridge.dataDir, "owner.key"), around)).error).toMatch(/does not lead/);
});
