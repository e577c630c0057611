// The React example of the npm package todomvc.

import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { ROOT } from "./bridge.js";

const FOLDER = join(ROOT, "node_modules/todomvc/examples/react");
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".jsx": "text/javascript" };

/** Serves the app with `head` added to its page, and returns its address. */
export function serveTodoMvc(site, head = site.launcherTag()) {
  for (const name of readdirSync(FOLDER, { recursive: true }).filter((name) => TYPES[extname(name)])) {
    const text = readFileSync(join(FOLDER, name), "utf8");
    site.serve(
      `/todo/${name}`,
      name === "index.html" ? text.replace("<head>", `<head>${head}`) : text,
      TYPES[extname(name)],
    );
  }
  return `${site.url}/todo/index.html`;
}
