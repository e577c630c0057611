import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBridge, tempDir } from "../support/bridge.js";
import { pagePeer } from "../support/peers.js";

test("the editor opens files inside the project alone, and a name never meets a shell", async () => {
  const outer = tempDir();
  const [root, editor, opened] = ["project", "code", "opened"].map((name) => join(outer, name));
  const name = "$(touch run); a b.jsx";
  mkdirSync(root);
  for (const file of [join(root, name), join(outer, "secret")]) writeFileSync(file, "");
  symlinkSync(join(outer, "secret"), join(root, "link"));
  writeFileSync(editor, `#!/bin/sh\nprintf '%s\\n' "$@" >> '${opened}'\n`, { mode: 0o755 });
  const bridge = await startBridge({ env: { AITI_OPEN_CMD: editor } });
  onTestFinished(bridge.stop);
  const { pageId } = await pagePeer(bridge);
  await bridge.owner("sites/project", { origin: "http://localhost:5173", root });

  for (const file of ["../secret", "link", join(outer, "secret"), "."]) {
    await expect(bridge.human("editor", { pageId, file })).rejects.toThrow(/not inside the page's project/);
  }
  await bridge.human("editor", { pageId, file: name, line: 7 });
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(`--goto\n${join(root, name)}:7\n`);
});
