// A check's file as people save it, and the rules that keep it mere data. No browser is needed.

import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, FORMAT_1, heading, newProject } from "./support.js";

/** A proof that was stored must still fit its check after an upgrade. */
const FORMAT_1_DIGEST = "462a0f935cc62efb80011d31b5acd9b57d0412794fcc8e2408f40902c083ec23";

const list = async (checks) => (await newProject(checks).command(["list", "--json"])).byName;

test("the layout, encoding, comments and title of a file do not change its meaning, and a step does", async () => {
  const commented = FORMAT_1.replace("{", "// A note\n{ /* first */").replace('"errors": 0 }', '"errors": 0, },');
  const reordered = JSON.parse(FORMAT_1);
  reordered.steps = reordered.steps.map((step) => Object.fromEntries(Object.entries(step).reverse()));
  const { weakened, ...same } = await list({
    plain: FORMAT_1,
    windows: `\ufeff${FORMAT_1.replaceAll("\n", "\r\n")}`,
    wide: Buffer.from(`\ufeff${FORMAT_1}`, "utf16le"),
    commented,
    reordered: { ...reordered, title: "Other words" },
    weakened: FORMAT_1.replace("2xx", "5xx"),
  });
  expect(Object.values(same).map(({ digest }) => digest)).toEqual(Array(5).fill(FORMAT_1_DIGEST));
  expect(weakened.digest).toMatch(/^[\da-f]{64}$/);
  expect(weakened.digest).not.toBe(same.plain.digest);
});

test("a broken file names its line and column, and a check is mere data", async () => {
  const step = (fields) => check("/", [fields, heading("Done")]);
  const cases = [
    [FORMAT_1.replace('"/notes",', '"/notes"').replaceAll("\n", "\r\n"), /json:4:\d+: Expected comma/],
    [FORMAT_1.replace('"viewport"', '"viewPort"'), 'json:5:3: A check has no "viewPort". Did you mean `viewport`?'],
    [FORMAT_1.replace('"contains"', '"contain"'), 'json:14:52: A step has no "contain"'],
    [FORMAT_1.replace('"select"', '"evaluate"'), "json:8:13: `do`: unknown variant `evaluate`"],
    [FORMAT_1.replace('"count": 3', '"count": "3"'), "json:13:52: `count`: invalid type"],
    [FORMAT_1.replace('"count": 3', '"count": 3, "count": 4'), "`count` is given twice"],
    [FORMAT_1.replace('"count": 3', '"count": null'), "`count` is null"],
    [FORMAT_1.replace('"800x600"', "null"), "json:5:15: `viewport` is null"],
    [Buffer.from(FORMAT_1, "latin1"), /json:7:\d+: This is not UTF-8/],
    ['{"format": 2, "script": 1}', "json:1:2: Its format is 2, and this aiti reads format 1"],
    ["", "json:1:1: A check is an object"],
    [check("/", [{ do: "click", text: "Go" }]), "no `expect` step proves nothing"],
    [check("/", [heading("Done")], { viewport: "phone" }), "is no viewport"],
    [check("/", [heading("Done")], { signIn: "../other" }), "A name is not a path"],
    [check("/", [heading("Done")], { signIn: "missing" }), "There is no .aiti/checks/missing.json"],
    ...["http://localhost:1/", "//localhost:1/", "/\\localhost:1", "/\t/localhost:1", "cart"].map((path) => [
      check(path, [heading("Done")]),
      "is not a path on the app's own origin",
    ]),
    [step({ do: "navigate", value: "javascript:alert(1)" }), 'Step 1: "javascript:alert(1)" is not a path'],
    [step({ do: "upload", selector: "input", value: ["a.txt", "../b.txt"] }), "is outside the project"],
    [step({ do: "upload", selector: "input", value: "/tmp/a.txt" }), "is outside the project"],
    [step({ do: "drag", text: "A", to: { ref: "e1" } }), "A `ref` lasts only"],
    [step({ do: "drag", text: "A", to: { txt: "B" } }), '`to` has no "txt"'],
    [step({ do: "fill", text: "Pin", value: "••••••" }), "Its value is masked"],
    [step({ do: "fill", text: "Pin", secret: "hunter2" }), /^(?!.*hunter2).*never the secret itself/],
  ];
  const listed = await list(Object.fromEntries(cases.map(([content], index) => [`case-${index}`, content])));
  for (const [index, [, complaint]] of cases.entries()) expect(listed[`case-${index}`].error).toMatch(complaint);
});

test("a name is no path, no file is passed over, and no file is lost to an export", async () => {
  const project = newProject({ good: FORMAT_1, "cart/nested": FORMAT_1 });
  symlinkSync(
    join(newProject({ far: FORMAT_1 }).root, ".aiti/checks/far.json"),
    join(project.root, ".aiti/checks/far.json"),
  );
  const { code, stdout } = await project.command(["list"]);
  expect(code).toBe(2);
  expect(stdout).toMatch(
    /cart\/nested +broken: .*not a path.*\nfar +broken: .*leaves the project.*\ngood +A note is saved/,
  );
  expect(await project.command(["export", "../checks/good", "--out", "a.js"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("A name is not a path"),
  });
  project.write("mine.js", "// mine");
  expect((await project.command(["export", "good", "--out", "mine.js"])).stderr).toContain("--force");
  expect(readFileSync(join(project.root, "mine.js"), "utf8")).toBe("// mine");
  expect(await newProject().command(["run"])).toMatchObject({ code: 2, stderr: expect.stringContaining("no checks") });
});
