// Downloads and uploads in aiti's browser.

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { useOwnBrowser } from "../support/own-browser.js";

const stage = useOwnBrowser();
const click = (text) => ({ do: "click", text });
const ATTACHMENT = { "content-disposition": 'attachment; filename="my report.csv"' };

function pathIn(text) {
  const saved = /Downloaded \d+ bytes to "(.*?)"/;
  expect(text).toMatch(saved);
  return text.match(saved)[1];
}

// This comes first, since the folders are swept when the browser starts.
test("only the downloads that are a week old are removed", async () => {
  const folders = { "tab-old": 8, "tab-recent": 6, mine: 8 };
  const pathOf = (name) => join(stage.bridge.dataDir, "downloads", name);
  for (const [name, days] of Object.entries(folders)) {
    const time = new Date(Date.now() - days * 86_400_000);
    mkdirSync(pathOf(name), { recursive: true });
    utimesSync(pathOf(name), time, time);
  }
  await stage.open("Shop");
  expect(Object.keys(folders).filter((name) => existsSync(pathOf(name)))).toEqual(["tab-recent", "mine"]);
});

test("a download is saved under a safe name of its own, is named in its step's report, and outlasts the tab", async () => {
  const file = stage.site.serve("/export", "a,b", "text/csv", ATTACHMENT);
  const tab = await stage.open(`<a href="${file}">Export</a><a href="${file}" target="_blank">Apart</a>
    <a id="made" download="../.notes.txt">Notes</a><script>made.href = URL.createObjectURL(new Blob(["é"]))</script>`);
  const paths = [];
  for (const text of ["Export", "Apart", "Notes"]) {
    const report = await tab.act(click(text));
    expect(report).not.toMatch(/popup|no effect/i);
    paths.push(pathIn(report));
  }
  expect(await tab.snapshot()).not.toContain("Downloaded");
  await tab.close();
  expect(paths.map((path) => [basename(path), readFileSync(path, "utf8")])).toEqual([
    ["my_report.csv", "a,b"],
    ["my_report-2.csv", "a,b"],
    ["notes.txt", "é"],
  ]);
  expect(dirname(dirname(paths[0]))).toBe(join(stage.bridge.dataDir, "downloads"));
  expect(statSync(dirname(paths[0])).mode & 0o777).toBe(0o700);
  const { error } = (await stage.bridge.call("page_open", { url: stage.site.url + file })).json;
  expect(readFileSync(pathIn(error), "utf8")).toBe("a,b");
});

test("a slow download is told when it ends, and a broken or oversized one as failed", async () => {
  const begin = (response, length) =>
    response
      .writeHead(200, { ...ATTACHMENT, "content-type": "text/csv", "content-length": length })
      .write("a".repeat(2000));
  const slow = new Promise((resolve) =>
    stage.site.route("/slow", (_, response) => {
      begin(response, 2001);
      resolve(response);
    }),
  );
  stage.site.route("/huge", (_, response) => begin(response, 501 * 2 ** 20));
  const tab = await stage.open(
    `<a href="/slow">Slow</a><a href="/huge">Huge</a><a href="/missing" download="gone.csv">Gone</a>`,
  );
  expect(await tab.act(click("Slow"))).toContain("The download of my_report.csv is under way");
  (await slow).end("z");
  let told;
  await expect.poll(async () => (told = await tab.snapshot())).toContain("Downloaded 2001 bytes");
  expect(await tab.act(click("Huge"))).toMatch(/my_report.csv failed, since a tab saves at most .*500 MiB/);
  expect(await tab.act(click("Gone"))).toMatch(/The download of gone.\w+ failed/);
  await expect.poll(() => readdirSync(dirname(pathIn(told)))).toEqual(["my_report.csv"]);
});

test("an upload's events are trusted, and the page reads a copy that goes with its tab", async () => {
  const cwd = tempDir("project");
  writeFileSync(join(cwd, "a b.txt"), "first");
  const url = stage.site.add(
    `<input type="file" aria-label="Photo"><button onclick="hidden_.click()">Attach</button><script>
    seen = [];
    hidden_ = Object.assign(document.createElement("input"), { type: "file" });
    onchange = hidden_.onchange = ({ isTrusted, target: { files: [file] } }) => seen.push([isTrusted, file]);
  </script>`,
    { head: "" },
  );
  const tab = await stage.visit(stage.site.url + url, {}, { agentId: "uploader", cwd });
  const upload = (name) => ({ do: "upload", role: "button", name, value: "a b.txt" });
  await tab.act(upload("Photo"), upload("Attach"));
  writeFileSync(join(cwd, "a b.txt"), "changed since");
  const read = "Promise.all(seen.map(async ([trusted, file]) => [trusted, file.name, file.type, await file.text()]))";
  expect(await tab.evaluate(read)).toEqual(Array(2).fill([true, "a b.txt", "text/plain", "first"]));
  await tab.close();
  expect(readdirSync(join(stage.bridge.dataDir, "uploads"))).toEqual([]);
});
