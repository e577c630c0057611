// Real Chromium, and a small site whose pages carry the launcher. Benchmarks use this too, so it needs no Vitest.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join, resolve } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { cleanEnv, ROOT } from "./bridge.js";

export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function onPath(...names) {
  const places = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = places.find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or run scripts/test.`);
  return found;
}

export const chromiumPath = () => process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");

export function launchBrowser({ args = [], ...options } = {}) {
  return chromium.launch({
    executablePath: chromiumPath(),
    args: [...CHROMIUM_FLAGS, ...args],
    env: cleanEnv(),
    ...options,
  });
}

export async function startSite(bridge) {
  const routes = new Map();
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://site").pathname;
    const handler = routes.get(path);
    if (handler) handler(request, response);
    else response.writeHead(path === "/favicon.ico" ? 204 : 404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const site = {
    port,
    url: `http://127.0.0.1:${port}`,
    launcherTag: () => `<script src="${bridge.url}/aiti/aiti-launcher.js"></script>`,
    route: (path, handler) => routes.set(path, handler),
    /** Serves fixed content at a path, and returns the path. */
    serve(path, body, type = "text/javascript", headers = {}) {
      routes.set(path, (_, response) =>
        response.writeHead(200, { "content-type": `${type}; charset=utf-8`, ...headers }).end(body),
      );
      return path;
    },
    /** Serves a page with the launcher and this body, and returns its path. */
    add(body, { headers, head = site.launcherTag(), title = "Test" } = {}) {
      const page = `<!doctype html><html lang="en"><head><title>${title}</title>${head}</head><body>${body}</body></html>`;
      return site.serve(`/page-${routes.size}`, page, "text/html", headers);
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return site;
}

/** Bundles a fixture (a path from the repository's root, or `{contents}`) into a classic script. */
export async function bundle(entry, options = {}) {
  const source = entry.contents
    ? { stdin: { loader: "jsx", resolveDir: ROOT, ...entry } }
    : { entryPoints: [resolve(ROOT, entry instanceof URL ? entry.pathname : entry)] };
  const define = { "process.env.NODE_ENV": '"development"' };
  const built = await build({
    ...source,
    bundle: true,
    write: false,
    format: "iife",
    jsx: "automatic",
    define,
    logLevel: "error",
    ...options,
  });
  return built.outputFiles[0].text;
}

/** Signs the context in on both loopback names, and returns the cockpit's tab. */
export async function signIn(context, bridge) {
  const page = await context.newPage();
  await page.goto(await bridge.signInLink(), { waitUntil: "commit" });
  await page.getByRole("textbox", { name: "Message" }).waitFor();
  return page;
}

export const cockpitIn = (page) => page.frameLocator('iframe[title="aiti"]');

/** Opens the window over a page, and returns the cockpit's frame. */
export async function openCockpit(page) {
  await page.getByRole("button", { name: "Open aiti", exact: true }).click();
  return cockpitIn(page);
}
