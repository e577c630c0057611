// The launcher for aiti's browser, as plain scripts: the bridge evaluates them, since a page's policy may forbid any load.

import { join } from "node:path";
import { amongApps } from "../launcher/build.mjs";

/** Nobody in that browser is the human, so it has no window, picker or recorder of steps. */
const PARTS = ["engine", "commands", "sources", "inspect"];

export default async ({ bundle, root }) => {
  const options = { ...amongApps(root), format: "iife" };
  const asPart = { ...amongApps(root, "dom/part-start.ts"), format: "iife", globalName: "part" };
  const withoutUi = {
    name: "without-ui",
    setup: (build) =>
      build.onResolve({ filter: /^\.\/(button|window-triggers)\.ts$/ }, () => ({
        path: join(root, "web/launcher/driven/no-ui.ts"),
      })),
  };
  await Promise.all([
    bundle("web/launcher/driven/index.ts", "browser/aiti-launcher.js", { ...options, plugins: [withoutUi] }),
    bundle("web/launcher/copy/restore.ts", "browser/aiti-restore.js", { ...options, globalName: "part" }),
    ...PARTS.map((part) => bundle(`web/launcher/${part}/index.ts`, `browser/aiti-${part}.js`, asPart)),
  ]);
};
