// `page_check`: from the human's steps to a check that fails before the fix and passes after it.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { chromiumWithTestNames } from "../own-browser/support.js";
import { startProxy } from "../reach/support.js";
import { until } from "../support/bridge.js";
import { useStage } from "../support/browser.js";
import { openOwnTab } from "../support/own-browser.js";
import { humanPeer } from "../support/peers.js";
import { heading, newProject, PASSWORD, startNotes } from "./support.js";

const stage = useStage({
  bridge: { env: { AITI_BROWSER: chromiumWithTestNames(), AITI_SECRET_USER: "ann-the-user" } },
  browser: { args: ["--host-resolver-rules=MAP *.test 127.0.0.1"] },
});
const project = newProject({ newer: '{"format": 2}' });
const fileOf = (name) => join(project.root, `.aiti/checks/${name}.json`);
const pageCheck = (args, caller) => stage.bridge.call("page_check", args, { cwd: project.root, ...caller });
let site;
let proxy;

beforeAll(async () => {
  site = await startNotes();
  proxy = await startProxy(stage.bridge, site.url, { cwd: project.root, args: ["--allow-host", "notes.test"] });
  await stage.bridge.call("aiti_hello", {}, { cwd: project.root });
});
afterAll(async () => {
  await proxy?.stop();
  site?.stop();
});

test("the human's steps become a check that fails, and passes unchanged once the app is fixed", async () => {
  site.version = "saved-over-a-failure";
  const { page, pageId, call } = await stage.visit(`${proxy.url}/notes`);
  await page.getByLabel("Note").click();
  await page.keyboard.type("Call Ann");
  await page.getByRole("button", { name: "Save" }).click();
  await until(async () => (await call("page_logs", { source: "steps" })).text.includes('"name":"Save"'));
  await stage.bridge.human("push", { text: "It says Saved, and the note is lost", pageId });
  const [{ id }] = (await stage.bridge.call("aiti_inbox")).json.messages;

  const steps = [{ do: "expect", request: "POST /api/notes 2xx" }];
  const before = await pageCheck({ name: "save", from: id, steps });
  expect(before.json).toMatchObject({
    verdict: "fail",
    step: 3,
    writes: true,
    saved: { file: ".aiti/checks/save.json" },
  });
  expect(before.text).toContain("the notes table is locked");
  expect(before.json.dataUrl).toMatch(/^data:image\/png/);
  expect(JSON.parse(readFileSync(fileOf("save"), "utf8"))).toMatchObject({
    format: 1,
    path: "/notes",
    viewport: "1280x720",
    steps: [{ do: "fill", value: "Call Ann" }, { do: "click", name: "Save" }, ...steps],
  });

  site.version = "fixed";
  expect((await pageCheck({ name: "save" })).json).toMatchObject({ verdict: "pass", digest: before.json.digest });
  const weakened = await pageCheck({ name: "save", from: "latest", steps: [{ do: "expect", text: "Saved" }] });
  expect(weakened.json.saved.replacedDigest).toBe(before.json.digest);
  expect((await pageCheck({ name: "theirs", from: id, steps }, { agentId: "other" })).json.error).toContain(
    "no message",
  );
});

test("it runs signed in as the human is, and saves no password and over no newer file", async () => {
  const { page, pageId } = await stage.visit(`${proxy.url}/login`);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await page.getByText("Ann").waitFor();
  const account = { pageId, path: "/account", steps: [heading("Ann")] };
  expect((await pageCheck({ name: "account", ...account })).json.verdict).toBe("pass");

  const typed = [
    { do: "fill", selector: "input", value: PASSWORD },
    { do: "expect", url: "/login" },
  ];
  expect((await pageCheck({ name: "typed", pageId, path: "/login", steps: typed })).json.error).toContain("`secret`");
  const form = site.add(`<input id="a"><input id="b" type="password">`, { head: "" });
  const beside = [
    { do: "fill", selector: "#a", secret: "USER" },
    { ...typed[0], selector: "#b" },
    { do: "expect", url: form },
  ];
  expect((await pageCheck({ name: "typed", pageId, path: form, steps: beside })).json.error).toContain("`secret`");
  expect(existsSync(fileOf("typed"))).toBe(false);
  expect((await pageCheck({ name: "newer", ...account })).json.error).toContain("Its format is 2");
  expect(readFileSync(fileOf("newer"), "utf8")).toBe('{"format": 2}');
  expect((await pageCheck({ name: "../up", ...account })).json.error).toContain("A name is not a path");
});

const nobody = { name: "nobody", path: "/account", steps: [heading("Nobody")] };

test("with no tab it runs signed out, on its own project's app and on no other", async () => {
  const alone = await pageCheck(nobody, { agentId: "alone" });
  expect(alone.json).toMatchObject({ verdict: "pass", origin: expect.stringContaining(`:${proxy.port}`) });
  expect(alone.json.evidence.join()).toContain("signed out");

  const stranger = { agentId: "stranger", cwd: newProject().root };
  const { pageId } = await stage.visit(`${proxy.url}/account`);
  const own = await openOwnTab(stage.bridge, `${proxy.url}/account`, {}, stranger);
  expect((await pageCheck(nobody, stranger)).json.error).toContain("another project's app");
  await own.close();
  expect((await pageCheck({ ...nobody, pageId }, stranger)).json.error).toContain("not of this project");
  expect((await pageCheck(nobody, stranger)).isError).toBe(true);
  expect(existsSync(join(stranger.cwd, ".aiti"))).toBe(false);
});

test("it does not pass off the real server for a tab's mock or lost network", async () => {
  const tab = await openOwnTab(stage.bridge, `${proxy.url}/account`, {}, { cwd: project.root });
  onTestFinished(tab.close);
  const run = async () => (await pageCheck({ ...nobody, pageId: tab.opened.pageId })).json;
  await tab.exec("Network.mock", { url: "/api/notes", status: 500 });
  expect((await run()).error).toContain("reaches the real server");
  await tab.exec("Network.unmock");
  await tab.exec("Emulation.set", { network: "offline" });
  expect((await run()).error).toContain("reaches the real server");
  await tab.exec("Emulation.set", { network: "online", colorScheme: "dark" });
  expect(await run()).toMatchObject({ verdict: "pass", evidence: [expect.stringContaining("Emulation.set")] });
});

test("a tab that is not loopback needs the human's grant, which the agent cannot give itself", async () => {
  const origin = `http://notes.test:${proxy.port}`;
  await stage.bridge.owner("sites/admit", { origin });
  const [{ pageId }, cockpit] = [await stage.visit(`${origin}/account`), await humanPeer(stage.bridge)];
  onTestFinished(cockpit.close);
  const wanted = { ...nobody, name: "granted", pageId };
  expect((await pageCheck({ ...wanted, origins: [origin] })).json.error).toContain("origins");
  const refused = pageCheck(wanted);
  const card = await cockpit.card();
  expect(card).toMatchObject({ origin, prompt: expect.stringContaining("with its storage and cookies") });
  await cockpit.reply(card, { status: "rejected", reason: "" });
  expect([(await refused).json.status, existsSync(fileOf("granted"))]).toEqual(["rejected", false]);

  const allowed = pageCheck(wanted);
  await cockpit.reply(await cockpit.card(), { approved: true });
  expect((await allowed).json.verdict).toBe("pass");
});
