// The examples of the npm package todomvc.

import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { ROOT } from "./bridge.js";

const TYPES = { ".js": "text/javascript", ".jsx": "text/plain", ".css": "text/css" };

/** Serves one example with the launcher in its page, and returns its address. */
export function serveTodoMvc(site, name) {
  const folder = join(ROOT, "node_modules/todomvc/examples", name);
  for (const file of readdirSync(folder, { recursive: true })) {
    const type = TYPES[extname(file)];
    if (type) site.serve(`/${name}/${file.replaceAll("\\", "/")}`, readFileSync(join(folder, file)), type);
  }
  const page = readFileSync(join(folder, "index.html"), "utf8").replace("<head>", `<head>${site.launcherTag()}`);
  return site.url + site.serve(`/${name}/`, page, "text/html");
}
