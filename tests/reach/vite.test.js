import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { aiti, BIN, cleanEnv, ROOT, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser, openCockpit } from "../support/browser.js";
import { openOwnTab } from "../support/own-browser.js";
import { connectedPage, forward, keepRunning, NAVIGATION, PATIENT, pick, request, writeFiles } from "./support.js";

const exec = promisify(execFile);
const VITE = join(ROOT, "node_modules/vite/bin/vite.js");
const component = (label) => `import { useState } from "react";
export function App() {
  const [count, setCount] = useState(0);
  return <button onClick={() => setCount(count + 1)}>${label} {count}</button>;
}`;

let bridge, browser, tarball;
beforeAll(async () => {
  [bridge, browser, tarball] = await Promise.all([startBridge(), launchBrowser(), packPlugin()]);
});
afterAll(() => Promise.all([browser?.close(), bridge?.stop()]));

async function packPlugin() {
  const source = tempDir();
  cpSync(join(ROOT, "integrations/vite"), source, { recursive: true });
  await exec("npm", ["pack", "--offline", "--no-update-notifier"], { cwd: source, env: cleanEnv() });
  return join(
    source,
    readdirSync(source).find((name) => name.endsWith(".tgz")),
  );
}

/** A React app with the packed plugin installed. */
async function makeApp(files = {}) {
  const app = tempDir();
  const plugin = join(app, "node_modules/vite-plugin-aiti");
  mkdirSync(plugin, { recursive: true });
  await exec("tar", ["-xzf", tarball, "--strip-components=1"], { cwd: plugin });
  for (const name of ["vite", "react", "react-dom", "@vitejs"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(app, "node_modules", name));
  }
  writeFiles(app, {
    "package.json": '{"type":"module"}',
    "vite.config.js": `import react from "@vitejs/plugin-react";
      import aiti from "vite-plugin-aiti";
      export default { plugins: [react(), aiti()] };`,
    "index.html":
      '<!doctype html><head></head><div id="root"></div><script type="module" src="/src/main.jsx"></script>',
    "src/main.jsx": `import { createRoot } from "react-dom/client";
      import { App } from "./App.jsx";
      createRoot(document.getElementById("root")).render(<App />);`,
    "src/App.jsx": component("Count"),
    ...files,
  });
  return app;
}

async function serve(app, env, args = [VITE, "--port", "0", "--host", "127.0.0.1"]) {
  const vite = keepRunning([process.execPath, ...args], { cwd: app, env: { ...bridge.env, AITI_BIN: "", ...env } });
  onTestFinished(vite.stop);
  return { ...vite, url: await vite.printed(/Local: +(\S+)\n/) };
}

test("a Vite app is connected with its project, picked from, and hot reloaded", async () => {
  const app = await makeApp();
  const { url } = await serve(app, { AITI_BIN: BIN });
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByRole("button", { name: "Count 0" }).waitFor();
  const tab = await connectedPage(bridge, url);
  expect(tab.project).toBe(app);
  await tab.act({ do: "click", role: "button", name: "Count 0" });

  const picked = await pick(tab, page, page.getByRole("button", { name: "Count 1" }));
  expect(picked).toMatchObject({ file: expect.stringMatching(/src\/App\.jsx$/), line: 4 });

  writeFiles(app, { "src/App.jsx": component("Total") });
  await expect.poll(() => tab.snapshot(), PATIENT).toContain('button "Total 1"');
});

test("a copy of a tab has the HttpOnly cookies that the Vite server sees, each on its own path", async () => {
  const app = await makeApp({
    "vite.config.js": `import aiti from "vite-plugin-aiti";
      const api = (request, response) => {
        if (request.url === "/in") response.setHeader("set-cookie", ["sid=1; Path=/; HttpOnly", "again=2; HttpOnly"]);
        response.end(request.headers.cookie);
      };
      export default { plugins: [aiti(), { name: "api", configureServer: (vite) => void vite.middlewares.use("/auth", api) }] };`,
    "index.html": "<!doctype html><head></head><h1>Shop</h1>",
  });
  const { url } = await serve(app, { AITI_BIN: BIN });
  const page = await browser.newPage();
  await page.goto(`${url}auth/in`);
  await page.goto(url);
  const copy = await openOwnTab(bridge, undefined, { from: (await connectedPage(bridge, url)).pageId });
  onTestFinished(copy.close);
  expect(copy.opened).not.toHaveProperty("warning");
  expect(await copy.evaluate("document.cookie")).toBe("");
  expect(await copy.evaluate("fetch('/auth/who').then((response) => response.text())")).toBe("again=2; sid=1");
});

test("a server that renders its own HTML is connected too, with the binary of the npm package", async () => {
  const app = await makeApp({
    "node_modules/aiti/index.js": `exports.binaryPath = () => ${JSON.stringify(BIN)};`,
    "node_modules/aiti/package.json": '{"name":"aiti"}',
    "server.js": `import http from "node:http";
      import { createServer } from "vite";
      const server = http.createServer();
      const vite = await createServer({ appType: "custom", server: { middlewareMode: true, hmr: { server } } });
      const html = '<!doctype html><script type="module" src="/@vite/client"></script><h1>Rendered</h1>';
      server.on("request", (request, response) => vite.middlewares(request, response, () => response.end(html)));
      server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port));`,
  });
  const { url } = await serve(app, {}, ["server.js"]);
  await (await browser.newPage()).goto(url);
  expect((await connectedPage(bridge, url)).project).toBe(app);
});

test("with both ports forwarded under other numbers, the page connects and the link signs in", async () => {
  const toBridge = await forward(bridge.port);
  onTestFinished(toBridge.stop);
  const app = await makeApp({
    "vite.config.js": `import aiti from "vite-plugin-aiti";
      export default { plugins: [aiti({ bridge: "http://localhost:${toBridge.port}" })] };`,
    "index.html": "<!doctype html><h1>Far</h1>",
  });
  const toVite = await forward(Number(new URL((await serve(app, { AITI_BIN: BIN })).url).port));
  onTestFinished(toVite.stop);
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  // The bridge's own port is on the other machine.
  await page.route(
    (url) => url.port === `${bridge.port}`,
    (route) => route.abort(),
  );

  await page.goto((await bridge.signInLink()).replace(bridge.url, `http://localhost:${toBridge.port}`), {
    waitUntil: "commit",
  });
  await page.getByRole("textbox", { name: "Message" }).waitFor();
  await page.goto(`http://localhost:${toVite.port}`);
  const tab = await connectedPage(bridge, page.url());
  expect(tab.controllable).toBe(true);
  expect(await tab.snapshot()).toContain('heading "Far"');
  await (await openCockpit(page)).getByRole("textbox", { name: "Message" }).waitFor();
});

test("aiti setup vite writes the files of the packed plugin", async () => {
  const out = tempDir();
  expect((await aiti(["setup", "vite", "--out", out], { env: bridge.env })).stdout).toContain("npm install");
  const packed = join(await makeApp(), "node_modules/vite-plugin-aiti");
  expect(readdirSync(out)).toEqual(readdirSync(packed));
});

test("without the binary, Vite says why and serves the app", async () => {
  const vite = await serve(await makeApp(), { AITI_BIN: "./missing" });
  await vite.printed(/aiti is off: Could not run .*missing.* Install aiti/);
  const { text } = await request(vite.url, { headers: NAVIGATION });
  expect(text).toContain("main.jsx");
  expect(text).not.toContain("aiti-launcher");
});

test("a production build is the same with and without the plugin", async () => {
  const built = async (plugins) => {
    const app = await makeApp({
      "vite.config.js": `import aiti from "vite-plugin-aiti"; export default { plugins: [${plugins}] };`,
      "src/main.jsx": "document.title = 'Shop';",
    });
    await exec(process.execPath, [VITE, "build"], { cwd: app, env: { ...bridge.env, AITI_BIN: BIN } });
    return [readFileSync(join(app, "dist/index.html"), "utf8"), readdirSync(join(app, "dist"), { recursive: true })];
  };
  const [withPlugin, without] = await Promise.all([built("aiti()"), built("")]);
  expect(withPlugin).toEqual(without);
});
