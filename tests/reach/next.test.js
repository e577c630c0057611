import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HOSTS_BIN } from "../support/agents.js";
import { cleanEnv, startBridge, tempDir } from "../support/bridge.js";
import { launchBrowser } from "../support/browser.js";
import { connectedPage, keepRunning, PATIENT, pick, startProxy, writeFiles } from "./support.js";

const counter = (label) => `"use client";
import { useEffect, useState } from "react";
export default function Counter() {
  const [count, setCount] = useState(0);
  useEffect(() => void (document.title = "hydrated"), []);
  return <button onClick={() => setCount(count + 1)}>${label} {count}</button>;
}`;

const FILES = {
  "package.json": "{}",
  // Next.js has no setting that turns its check for updates off.
  "offline.cjs": `const { fetch } = globalThis;
    const local = (input) => ["localhost", "127.0.0.1"].includes(new URL(input.url ?? input).hostname);
    globalThis.fetch = (input, ...rest) => (local(input) ? fetch(input, ...rest) : Promise.reject(new Error("offline")));`,
  "app/layout.jsx": `export default function Layout({ children }) {
    const theme = <script dangerouslySetInnerHTML={{ __html: "window.theme = 'dark'" }} />;
    return <html lang="en"><head>{theme}</head><body>{children}</body></html>;
  }`,
  "app/page.jsx": `import { redirect } from "next/navigation";
import Counter from "./Counter";
export default async function Page({ searchParams }) {
  async function save() { "use server"; redirect("/?saved=yes"); }
  return <main><h1>Saved: {(await searchParams).saved ?? "no"}</h1><Counter /><form action={save}><button>Save</button></form></main>;
}`,
  "app/Counter.jsx": counter("Count"),
};

test("Next.js through the proxy hydrates cleanly, gives a pick its file, hot reloads and runs an action", async () => {
  const modules = realpathSync(join(HOSTS_BIN, ".."));
  const app = tempDir();
  symlinkSync(modules, join(app, "node_modules"));
  // Turbopack follows no link out of its root.
  writeFiles(app, {
    ...FILES,
    "next.config.mjs": `export default { turbopack: { root: "/" }, devIndicators: false };`,
  });
  const env = { ...cleanEnv(), NEXT_TELEMETRY_DISABLED: "1", NODE_OPTIONS: `--require ${app}/offline.cjs` };
  const args = [join(modules, "next/dist/bin/next"), "dev", "--port", "0", "--hostname", "127.0.0.1"];
  const next = keepRunning([join(HOSTS_BIN, "node"), ...args], { cwd: app, env });
  onTestFinished(next.stop);
  const [bridge, browser] = await Promise.all([startBridge(), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), bridge.stop()]));
  const proxy = await startProxy(bridge, await next.printed(/Local: +(\S+)\n/), { cwd: app });
  onTestFinished(proxy.stop);

  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (row) => /hydrat/i.test(row.text()) && complaints.push(row.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(proxy.url, { timeout: 180_000 });
  await expect.poll(() => page.title(), PATIENT).toBe("hydrated");
  const tab = await connectedPage(bridge, proxy.url);
  const shows = (text) => expect.poll(() => tab.snapshot(), PATIENT).toContain(text);
  await tab.act({ do: "click", role: "button", name: "Count 0" });

  const picked = await pick(tab, page, page.getByRole("button", { name: "Count 1" }));
  expect(picked).toMatchObject({ file: expect.stringMatching(/app\/Counter\.jsx$/), line: 6 });

  writeFiles(app, { "app/Counter.jsx": counter("Total") });
  await shows('button "Total 1"');
  await tab.act({ do: "click", role: "button", name: "Save" });
  await shows("Saved: yes");
  expect(page.url()).toBe(`${proxy.url}/?saved=yes`);
  expect(complaints).toEqual([]);
}, 300_000);
