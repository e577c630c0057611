// Exported checks, under the real Playwright Test.

import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanEnv, ROOT, run } from "../support/bridge.js";
import { CHROMIUM_FLAGS, chromiumPath } from "../support/chromium.js";
import { check, FORMAT_1, heading, newProject, noteCheck, PASSWORD, SIGN_IN, startNotes } from "./support.js";

let site;
beforeAll(async () => {
  site = await startNotes();
});
afterAll(() => site.stop());

const CODE_LIKE = `"); throw 1; // \${x} \`a\` \\ */ /.*/`;

function everyStep() {
  const path = site.add(
    `<h1 id="out"></h1><input aria-label="Words"><input type="file" onchange="say(this.files[0].name)">
    <div class="card"><b>One</b> <button>Drop</button></div>
    <div class="card"><b>Two</b> <button onclick="confirm('Sure?') ? this.parentNode.remove() : say('Kept')">Drop</button></div>
    <p data-testid="menu" oncontextmenu="say(event.shiftKey && 'Menu'); return false">Right</p>
    <p id="grip" onmousedown="from = event.x; onmouseup = (up) => { say('Moved ' + Math.round(up.x - from)); onmouseup = null }">Grip</p>
    <iframe srcdoc="<button onclick=&quot;parent.say('Framed')&quot;>Inner</button>"></iframe>
    <script>function say(words) { out.textContent = words }</script>`,
    { head: "" },
  );
  const drop = { role: "button", name: "Drop", row: "Two" };
  const steps = [
    { do: "type", role: "textbox", name: "Words", value: CODE_LIKE },
    { do: "expect", selector: "input[aria-label]", value: CODE_LIKE },
    { do: "expect", role: "textbox", name: "Words", contains: CODE_LIKE, state: "focused" },
    { do: "upload", selector: "[type=file]", value: "a.txt" },
    heading("a.txt"),
    { do: "click", ...drop, dialog: "dismiss" },
    { do: "expect", role: "heading", value: "Kept" },
    { do: "click", ...drop },
    { do: "expect", role: "button", name: "Drop", count: 1, state: "enabled" },
    { do: "click", selector: '[data-testid="menu"]', button: "right", modifiers: "Shift", at: "4,4" },
    heading("Menu"),
    { do: "drag", selector: "#grip", value: "40,0" },
    heading("Moved 40"),
    { do: "click", selector: "iframe >>> button" },
    { do: "wait", text: "Framed" },
    { do: "resize", value: "900x700" },
    { do: "navigate", value: "/account" },
    { do: "expect", url: "/acc*" },
  ];
  return check(path, steps, { title: CODE_LIKE });
}

test("an export passes on the fix, and fails on the bug and on fixes that only look right", async () => {
  const failing = ["broken", "saved-over-a-failure", "hidden-error"];
  const passing = {
    fixed: FORMAT_1,
    steps: everyStep(),
    account: check("/account", [heading("Ann")], { signIn: "sign-in" }),
  };
  const project = newProject({
    ...passing,
    "sign-in": SIGN_IN,
    ...Object.fromEntries(failing.map((name) => [name, noteCheck(name)])),
  });
  project.write("a.txt", "A");
  symlinkSync(join(ROOT, "node_modules"), join(project.root, "node_modules"));
  const use = { baseURL: site.url, launchOptions: { executablePath: chromiumPath(), args: CHROMIUM_FLAGS } };
  // A failure starts a new worker and a new browser, so those come last.
  project.write(
    "playwright.config.cjs",
    `module.exports = ${JSON.stringify({ testDir: "e2e", timeout: 90_000, workers: 1, use })}`,
  );
  const files = [
    ...Object.keys(passing).map((name) => [name, `e2e/a-${name}.spec.ts`]),
    ...failing.map((name) => [name, `e2e/b-${name}.spec.js`]),
  ];
  for (const [name, file] of files)
    expect(await project.command(["export", name, "--out", file])).toMatchObject({ code: 0 });
  const code = readFileSync(join(project.root, "e2e/a-fixed.spec.ts"), "utf8");
  expect(code).toContain('await page.getByRole("button", { name: "Save", exact: true }).click();');
  expect(code).not.toMatch(/waitForTimeout|127\.0\.0\.1/);

  const env = cleanEnv({ AITI_SECRET_PASSWORD: PASSWORD });
  const node = (program, ...words) =>
    run(process.execPath, [join(ROOT, "node_modules", program), ...words], { cwd: project.root, env });
  const { stdout, stderr } = await node("@playwright/test/cli.js", "test", "--reporter", "json");
  expect(stdout, stderr).toContain("suites");
  const results = JSON.parse(stdout).suites.map(({ file, specs }) => [
    file,
    specs[0].tests[0].results[0].error?.message ?? "passed",
  ]);
  expect(Object.fromEntries(results)).toEqual({
    "a-account.spec.ts": "passed",
    "a-fixed.spec.ts": "passed",
    "a-steps.spec.ts": "passed",
    "b-broken.spec.js": expect.stringContaining("toBeVisible"),
    "b-hidden-error.spec.js": expect.stringContaining("reading 'count'"),
    "b-saved-over-a-failure.spec.js": expect.stringContaining("500"),
  });
  project.write(
    "tsconfig.json",
    JSON.stringify({
      compilerOptions: { strict: true, noEmit: true, skipLibCheck: true, types: ["node"] },
      include: ["e2e"],
    }),
  );
  expect(await node("typescript/bin/tsc")).toMatchObject({ code: 0, stdout: "" });
  expect((await project.command(["run", "steps", "--url", site.url])).stdout).toContain("1 passed");
});
