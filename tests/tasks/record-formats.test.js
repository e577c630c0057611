// Records that earlier versions of aiti stored. Each fixture is a repository that lay at /home/you/shop, with three
// tasks: `edit` has ended, `undone` was undone, and the controller of `crashed` was killed.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/bridge.js";
import { newProject } from "./project.js";

function unpack(format) {
  const project = newProject({ files: {}, repository: false });
  execFileSync("tar", [
    "--no-same-owner",
    "-xpzf",
    join(ROOT, "tests/fixtures", format, "undo.tar.gz"),
    "-C",
    project.root,
  ]);
  for (const name of readdirSync(project.path(".git/aiti"), { recursive: true })) {
    const path = `.git/aiti/${name}`;
    if (path.endsWith(".json")) project.write(path, project.read(path).replaceAll("/home/you/shop", project.root));
  }
  return project;
}

describe.each(["format-1", "format-2"])("%s", (format) => {
  test("a task is shown, undone around a later edit, and redone", async () => {
    const project = unpack(format);
    expect((await project.json("show", "edit")).diff).toContain(" one\n+two\n");
    project.write("app.txt", "top\none\ntwo\n");
    const edited = project.files();
    await project.json("undo", "edit");
    const { "new/": _folder, "new/link": _link, ...kept } = edited;
    expect(project.files()).toEqual({
      ...kept,
      "app.txt": "644 top\none\n",
      "draft.txt": "644 draft\n",
      logo: "644 art\n",
      "mixed.txt": "644 a\r\nb\nc\r\n",
      "secret.txt": "644 low\n",
      tool: "644 run\n",
      "vault/": "700",
      "vault/key": "600 key\n",
    });
    await project.json("redo", "edit");
    expect(project.files()).toEqual(edited);
  });

  test("an undone task is redone, and a crashed one undone", async () => {
    const project = unpack(format);
    expect((await project.json("undo", "--force", "crashed")).files).toEqual(["late.txt"]);
    expect((await project.task("undo", "undone")).stderr).toContain("undone already");
    await project.json("redo", "undone");
    expect(["late.txt", "back.txt"].map(project.read)).toEqual(["one\n", "one\ntwo\n"]);
  });
});
