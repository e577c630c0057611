import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { BIN, run, tempDir } from "../support/bridge.js";

export const PROGRAM = realpathSync(BIN);

/** A home folder with these files, and an empty PATH, so that no agent of this machine is found. */
export function makeHome(files = {}, variables = {}) {
  const root = tempDir("home");
  const path = (name) => join(root, name);
  const env = { HOME: root, PATH: path("bin"), ...variables };
  const home = {
    root,
    env,
    path,
    read: (name) => readFileSync(path(name), "utf8"),
    json: (name) => JSON.parse(home.read(name)),
    write(name, contents, options) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), contents, options);
    },
    files() {
      const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const names = entries.map((entry) => relative(root, join(entry.parentPath, entry.name)));
      return Object.fromEntries(names.map((name) => [name, home.read(name)]));
    },
    aiti: (args, options) => run(PROGRAM, args, { env, cwd: root, ...options }),
  };
  for (const [name, contents] of Object.entries(files)) home.write(name, contents);
  return home;
}
