// Four real stacks, each with one small page whose Save button fails on the server, and their start under `aiti dev`.

import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { keepRunning, writeFiles } from "../reach/support.js";
import { HOSTS_BIN } from "./agents.js";
import { BIN, ROOT, tempDir } from "./bridge.js";

const HOSTS = dirname(HOSTS_BIN);
const OWN = join(ROOT, "node_modules");
const NODE = join(HOSTS_BIN, "node");

/** Next.js has no setting that turns its check for updates off. */
const OFFLINE = `const { fetch } = globalThis;
const local = (input) => ["localhost", "127.0.0.1"].includes(new URL(input.url ?? input).hostname);
globalThis.fetch = (input, ...rest) => (local(input) ? fetch(input, ...rest) : Promise.reject(new Error("offline")));`;

/** A React component that posts to `url`. The page's title is "ready" once it works. */
export const shopComponent = (url, label = "Save") => `"use client";
import { useEffect } from "react";
export default function Shop() {
  useEffect(() => void (document.title = "ready"), []);
  const save = () => fetch(${url}, { method: "POST" });
  return (
    <main>
      <h1>Shop</h1>
      <button onClick={save}>${label}</button>
    </main>
  );
}
`;

export const VITE_API = '"http://127.0.0.1:" + import.meta.env.VITE_API_PORT + "/api/save"';

/** `packages` are linked one by one, so that a server's caches stay in the app's own `node_modules`. */
const APPS = {
  django: {
    command: [join(HOSTS, ".venv/bin/python"), "-m", "django", "runserver", "--settings=shop", "127.0.0.1:0"],
    files: {
      "shop.py": `from django.shortcuts import render
from django.urls import path

DEBUG, SECRET_KEY, ROOT_URLCONF = True, "only-for-tests", "shop"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["templates"]}]


def save(request):
    raise LookupError("no stock left")


urlpatterns = [path("", lambda request: render(request, "shop.html")), path("api/save", save)]
`,
      "templates/shop.html": `<!doctype html>
<title>ready</title>
<h1>Shop</h1>
<button onclick="fetch('/api/save', { method: 'POST' })">Save</button>
`,
    },
  },
  vite: {
    command: [NODE, "api.js"],
    packages: [...["vite", "react", "react-dom", "@vitejs"].map((name) => join(OWN, name)), join(HOSTS, "express")],
    files: {
      "package.json": '{"type":"module"}',
      // The API is up first, and the page calls it on its own port.
      "api.js": `import { spawn } from "node:child_process";
import express from "express";
const api = express().post("/api/save", (request, response) => {
  response.set("access-control-allow-origin", "*");
  throw new Error("no stock left");
});
const server = api.listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  console.log("API at http://127.0.0.1:" + port);
  const args = ["node_modules/vite/bin/vite.js", "--port", "0", "--host", "127.0.0.1"];
  spawn(process.execPath, args, { stdio: "inherit", env: { ...process.env, VITE_API_PORT: port } });
});
`,
      "vite.config.js": 'import react from "@vitejs/plugin-react";\nexport default { plugins: [react()] };',
      "index.html": '<!doctype html><div id="root"></div><script type="module" src="/src/main.jsx"></script>',
      "src/main.jsx": `import { createRoot } from "react-dom/client";
import Shop from "./Shop.jsx";
createRoot(document.getElementById("root")).render(<Shop />);`,
      "src/Shop.jsx": shopComponent(VITE_API),
    },
  },
  next: {
    command: [NODE, "node_modules/next/dist/bin/next", "dev", "--port", "0", "--hostname", "127.0.0.1"],
    packages: ["next", "react", "react-dom"].map((name) => join(HOSTS, name)),
    files: {
      "package.json": "{}",
      // Turbopack follows no link out of its root.
      "next.config.mjs": 'export default { turbopack: { root: "/" }, devIndicators: false };',
      "app/layout.jsx": 'export default ({ children }) => <html lang="en"><body>{children}</body></html>;',
      "app/page.jsx": 'import Shop from "./Shop";\nexport default function Page() {\n  return <Shop />;\n}',
      "app/Shop.jsx": shopComponent('"/api/save"'),
      "app/api/save/route.js": 'export function POST() {\n  throw new Error("no stock left");\n}',
    },
  },
  astro: {
    command: [NODE, join(HOSTS_BIN, "astro"), "dev", "--port", "0", "--host", "127.0.0.1"],
    packages: [join(HOSTS, "astro")],
    files: {
      "package.json": '{"type":"module"}',
      "astro.config.mjs": 'export default { output: "server", vite: { server: { fs: { strict: false } } } };',
      ".astro/settings.json": '{"checkUpdates":{"enabled":false}}',
      "src/pages/index.astro": `<html lang="en">
  <head><title>ready</title></head>
  <body>
    <h1>Shop</h1>
    <button onclick="fetch('/api/save', { method: 'POST' })">Save</button>
  </body>
</html>
`,
      "src/pages/api/save.js": 'export function POST() {\n  throw new Error("no stock left");\n}',
    },
  },
};

/** Starts `aiti dev` in `root`. `url()` waits for the app's address. */
export function runDev(bridge, root, command, { args = [], env, prefix = [] } = {}) {
  const words = [...prefix, BIN, "dev", "--listen", "0", "--no-open", ...args, "--", ...command];
  const dev = keepRunning(words, { cwd: root, env: { ...bridge.env, ...env } });
  return { ...dev, root, url: () => dev.printed(/App: +(\S+)\s/) };
}

/** `name` is django, vite, next or astro. `moreFiles` are added to the app, or replace its own. */
export function startDevApp(bridge, name, moreFiles = {}) {
  const { command, files, packages = [] } = APPS[name];
  const root = tempDir(name);
  writeFiles(root, { ...files, "offline.cjs": OFFLINE, ...moreFiles });
  mkdirSync(join(root, "node_modules"));
  for (const folder of packages) symlinkSync(folder, join(root, "node_modules", folder.split("/").at(-1)));
  const env = {
    NEXT_TELEMETRY_DISABLED: "1",
    ASTRO_TELEMETRY_DISABLED: "1",
    NODE_OPTIONS: `--require ${root}/offline.cjs`,
  };
  return runDev(bridge, root, command, { env });
}
