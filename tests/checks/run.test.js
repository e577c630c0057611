// `aiti check run`, with no bridge.

import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startSite } from "../support/chromium.js";
import { check, FORMAT_1, heading, newProject, noteCheck, PASSWORD, SIGN_IN, startNotes } from "./support.js";

let site;
beforeAll(async () => {
  site = await startNotes();
});
afterAll(() => site.stop());

const run = (project, words = [], env = {}) => project.command(["run", ...words, "--url", site.url, "--json"], env);
const page = (body) => site.add(body, { head: "" });
/** So that what cannot come true does not take the default time. */
const hurried = ({ steps, ...rest }) => ({ ...rest, steps: steps.map((step) => ({ ...step, timeout: 1500 })) });

test("only the real fix passes, and a failure brings its evidence and a picture", async () => {
  const versions = ["broken", "saved-over-a-failure", "hidden-error", "renamed"];
  const project = newProject({
    fixed: FORMAT_1,
    ...Object.fromEntries(versions.map((name) => [name, hurried(noteCheck(name))])),
  });
  const { code, json, byName } = await run(project, ["--junit", "out/report.xml"]);
  expect(byName).toMatchObject({
    fixed: { verdict: "pass", writes: true },
    broken: { verdict: "fail", step: 5, reason: expect.stringContaining('"Not Saved"') },
    "saved-over-a-failure": { verdict: "fail", step: 6, reason: expect.stringContaining("→ 500") },
    "hidden-error": { verdict: "fail", step: 13, reason: expect.stringContaining("reading 'count'") },
    renamed: { verdict: "unknown", step: 4, nearest: 'button "Save draft"', writes: false },
  });
  expect([code, json.verdict, json.passed, json.failed, json.unknown]).toEqual([1, "fail", 1, 3, 1]);
  expect(byName.broken.evidence.join("\n")).toContain("the notes table is locked");
  expect(PNG.sync.read(readFileSync(byName.broken.picture))).toMatchObject({ width: 800, height: 600 });
  expect(byName.fixed.picture).toBeUndefined();
  const report = readFileSync(join(project.root, "out/report.xml"), "utf8");
  expect(report).toContain('tests="5" failures="3" errors="1"');
  expect(report).toMatch(/name="broken".*\n *<failure message="Step 5 .*&quot;Not Saved&quot;/);
});

test("the load counts, nothing is healed, and what could not run is unknown", async () => {
  const noErrors = { do: "expect", errors: 0 };
  const calm = page("<h1>Calm</h1><button>Save all</button><input type='file'>");
  const project = newProject({
    "error-at-load": check(page("<h1>Hi</h1><script>null.early</script>"), [noErrors]),
    "error-before-redirect": check(page(`<script>location.replace("${calm}"); null.lost</script>`), [
      heading("Calm"),
      noErrors,
    ]),
    "request-at-load": check(page("<script>fetch('/api/slow')</script>"), [
      { do: "expect", request: "GET /api/slow 200" },
    ]),
    "wrong-start": check("/nowhere", [{ do: "expect", text: "Oops", gone: true, timeout: 100 }]),
    part: check(calm, [{ do: "click", text: "Save", timeout: 100 }, heading("Calm")]),
    "part-in-frame": check(page(`<h1>Outer</h1><iframe src="http://localhost:${site.port}${calm}"></iframe>`), [
      { do: "wait", text: "Calm" },
      { do: "click", text: "Save", timeout: 100 },
      heading("Outer"),
    ]),
    upload: check(
      page(`<input type="file" onchange="this.files[0].text().then((text) => out.append(text))"><h1 id="out"></h1>`),
      [{ do: "upload", selector: "input", value: "files/a.txt" }, heading("Hello")],
    ),
    "linked-upload": check(calm, [{ do: "upload", selector: "input", value: "link.json" }, heading("Calm")]),
    broken: "{",
  });
  project.write("files/a.txt", "Hello");
  symlinkSync(join(newProject({ far: "{}" }).root, ".aiti/checks/far.json"), join(project.root, "link.json"));
  const because = (verdict, words) => ({ verdict, reason: expect.stringContaining(words) });
  expect((await run(project)).byName).toMatchObject({
    "error-at-load": because("fail", "reading 'early'"),
    "error-before-redirect": because("fail", "reading 'lost'"),
    "request-at-load": { verdict: "pass", writes: false },
    "wrong-start": { verdict: "unknown" },
    part: because("unknown", 'only a part of button "Save all"'),
    "part-in-frame": because("unknown", 'only a part of button "Save all"'),
    upload: { verdict: "pass" },
    "linked-upload": because("unknown", "is not a file inside"),
    broken: because("unknown", "broken.json:1:"),
  });
});

test("a server that is down, or goes down, gives unknown", async () => {
  const dying = await startSite();
  dying.route("/die", () => dying.stop());
  const path = dying.add(`<button onclick="fetch('/die').catch(() => {})">Go</button>`, { head: "" });
  const steps = [{ do: "click", text: "Go" }, heading("Done", 100)];
  const project = newProject({ first: check(path, steps), second: check(path, steps) });
  const { code, stdout } = await project.command(["run", "--url", dying.url, "--jobs", "1"]);
  expect(stdout).toMatch(/\[1\/2\] unknown first.*\n +The server of .* is down/);
  expect(stdout).toMatch(/\[2\/2\] unknown second.*\n.*did not load/);
  expect(code).toBe(2);
});

test("a sign-in takes its secret from the environment, shows it nowhere, and reaches no other check", async () => {
  const project = newProject({
    "sign-in": SIGN_IN,
    account: check("/account", [heading("Ann")], { signIn: "sign-in" }),
    stranger: check("/account", [heading("Nobody")]),
  });
  const good = await run(project, ["account", "stranger", "--jobs", "1"], { AITI_SECRET_PASSWORD: PASSWORD });
  expect([good.code, good.json.passed, good.byName.account.writes], good.stdout).toEqual([0, 2, false]);
  const bad = await run(project, ["account", "--junit", "report.xml"], { AITI_SECRET_PASSWORD: "wrong-guess-9" });
  expect(bad.byName.account).toMatchObject({
    verdict: "unknown",
    reason: expect.stringContaining("sign-in, did not pass"),
  });
  expect(bad.byName.account.picture).toBeUndefined();
  expect(bad.stdout + bad.stderr + readFileSync(join(project.root, "report.xml"))).not.toContain("wrong-guess");
  expect((await run(project, ["account"], { PASSWORD })).byName.account.reason).toContain("AITI_SECRET_PASSWORD");
});

test("it starts the app, finds its address and ends it", async () => {
  const project = newProject({ home: check("/", [heading("Home")]) });
  project.write(
    "server.cjs",
    `const server = require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end("<h1>Home</h1>"));
    server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port + "/"));
    require("fs").writeFileSync("pid", String(process.pid));
    process.stdin.on("end", process.exit).resume();`,
  );
  const { code, stdout } = await project.command(["run", "--", process.execPath, "server.cjs"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("1 passed, 0 failed, 0 unknown")]);
  expect(() => process.kill(Number(readFileSync(join(project.root, "pid"), "utf8")), 0)).toThrow("ESRCH");
  const crashed = await project.command(["run", "--", "sh", "-c", "echo no database; exit 1"]);
  expect([crashed.code, crashed.stderr]).toEqual([2, expect.stringMatching(/no database.*ended with status 1/s)]);
});
