// Real dev servers, each on a temporary copy of an app in ./apps.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { join, parse } from "node:path";
import { createServer } from "vite";
import { expect } from "vitest";
import { cleanEnv, tempDir } from "../support/bridge.js";
import { stampFolder } from "./stamps.js";

const here = import.meta.dirname;

function copyOf(app, packages) {
  const root = tempDir(app);
  cpSync(join(here, "apps", app), root, { recursive: true });
  symlinkSync(realpathSync(join(here, packages, "node_modules")), join(root, "node_modules"), "junction");
  return root;
}

export async function startVite(bridge, app, { plugins, ...config }) {
  const root = copyOf(app, "../..");
  const launcher = { tag: "script", attrs: { src: `${bridge.url}/aiti/aiti-launcher.js` }, injectTo: "head-prepend" };
  // Vite itself takes port 0 to mean its default.
  const http = createHttpServer().listen(0, "127.0.0.1");
  await once(http, "listening");
  const vite = await createServer({
    root,
    configFile: false,
    logLevel: "error",
    cacheDir: join(tempDir(), "node_modules/.vite"),
    plugins: [plugins, { name: "launcher", transformIndexHtml: () => [launcher] }],
    server: { middlewareMode: true, hmr: { server: http } },
    ...config,
  });
  http.on("request", vite.middlewares);
  return {
    root,
    url: `http://127.0.0.1:${http.address().port}${config.base ?? "/"}`,
    async stop() {
      await vite.close();
      http.close().closeAllConnections();
    },
  };
}

export async function startNext(bridge, bundler = "turbopack") {
  const root = copyOf("next", "../hosts");
  // A dynamic route's brackets and an accent are each escaped in their own way, by each tool.
  renameSync(join(root, "app/parts"), join(root, "app/parts-[é]"));
  const page = join(root, "app/page.jsx");
  writeFileSync(page, readFileSync(page, "utf8").replaceAll("./parts/", "./parts-[é]/"));
  stampFolder(root, "app/large");
  // Turbopack follows the link to node_modules only within its root.
  const config = { turbopack: { root: parse(root).root }, devIndicators: false };
  writeFileSync(join(root, "next.config.mjs"), `export default ${JSON.stringify(config)}`);
  const env = { ...cleanEnv(), NEXT_TELEMETRY_DISABLED: "1", LAUNCHER: `${bridge.url}/aiti/aiti-launcher.js` };
  const args = ["node_modules/next/dist/bin/next", "dev", `--${bundler}`, "--port", "0", "--hostname", "127.0.0.1"];
  const next = spawn(process.execPath, args, { cwd: root, env, detached: true });
  let output = "";
  for (const stream of [next.stdout, next.stderr]) stream.on("data", (data) => (output += data));
  const stop = () => process.kill(-next.pid, "SIGKILL");
  try {
    await expect.poll(() => output, { timeout: 90_000 }).toMatch(/Ready in/);
  } catch (error) {
    stop();
    throw error;
  }
  return { root, url: `${output.match(/http:\/\/127\.0\.0\.1:\d+/)[0]}/`, stop };
}
