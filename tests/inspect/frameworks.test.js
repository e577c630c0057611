import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import { build } from "esbuild";
import { getEncoding } from "js-tiktoken";
import { expect, onTestFinished, test } from "vitest";
import { useStage } from "../support/browser.js";
import { startVite } from "../window/dev-servers.js";
import { inspect, lineOf } from "./support.js";

const stage = useStage();
const BUTTON = { selector: "button" };
const SECRET = "opaque-4711-value";

async function clickOnce({ page }) {
  await page.getByText("in stock").click();
  return page.evaluate("({ ...effects })");
}

async function run(app, plugins, config) {
  const server = await startVite(stage.bridge, `stores-${app}`, { plugins, ...config });
  onTestFinished(server.stop);
  const tab = await stage.visit(server.url);
  const read = (file) => readFileSync(join(server.root, file), "utf8");
  const place = (file, text) => `${file}:${lineOf(read(file), text)}`;
  return { tab, effects: await clickOnce(tab), root: server.root, read, place };
}

async function runBundled(mode, alias) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "../window/apps/stores-react/src/main.jsx")],
    outdir: "out",
    write: false,
    bundle: true,
    jsx: "automatic",
    tsconfigRaw: {},
    minify: mode === "production",
    define: { "process.env.NODE_ENV": `"${mode}"` },
    alias,
  });
  const script = stage.site.serve(`/${mode}.js`, outputFiles.find(({ path }) => path.endsWith(".js")).text);
  const tab = await stage.open(`<div id="app"></div><script src="${script}"></script>`);
  await clickOnce(tab);
  return tab;
}

function expectStores(report) {
  expect(report).toContain('redux (Redux): {auth: {user: "Ada", accessToken: "***"}, cart: {coupon: "SPRING"}');
  expect(report).toContain('zustand (Zustand): {sort: "price"}');
  expect(report).toMatch(/query \(TanStack Query\): \{queryKey: \["stock", 7\], status: "success".*data: \{left: 12\}/);
  expect(report).not.toContain(SECRET);
}

test("React 19 under Vite: hooks, a class, context, three stores, and the lines of its styles", async () => {
  const { tab, effects, root, read, place } = await run("react", react());
  const report = await inspect(tab, BUTTON);
  expect(report).toContain(`source: ${place("src/main.jsx", "<button")}`);
  expect(report).toContain("innermost first): Line < Basket\n");
  expect(report).toContain('Line.props: {item: {name: "Pears", price: [getter]}}');
  expect(report).toContain("Line.state: {quantity: 2}");
  expect(report).toContain('Line.context: {Theme: "dark"');
  expect(report).toContain('Line.selected: ["***", "price"]');
  expect(report).toContain("Basket.state: {open: true}");
  expectStores(report);
  expect(report).toContain(`{ width: 300px } ${place("src/line.module.css", ".wide")}`);
  expect(report).toContain(`{ margin: 3px } ${place("src/shop.css", ".line")}`);
  expect(report).toContain(`{ padding: 4px } ${place("src/base.css", ".line")}`);

  const at = (path) => inspect(tab, { ...BUTTON, path });
  expect(await at("redux.rows[99999]")).toContain('= {id: 99999, title: "Row 99999"}');
  expect(await at("redux.auth.accessToken")).toContain('= "***"');
  expect(await at("Line.selected.0")).toContain('= "***"');
  expect(await at("redux.basket")).toContain('redux has no "basket". It has: auth, cart, rows.');
  expect(await at("Cart")).toContain("A path begins with one of: css, state, Line, Basket");
  const tokens = getEncoding("o200k_base");
  for (const [maxTokens, path] of [[300], [1500], [1500, "redux.rows"]]) {
    const text = await inspect(tab, { ...BUTTON, maxTokens, path });
    expect(tokens.encode(text).length).toBeLessThanOrEqual(maxTokens);
    expect(text).toContain("maxTokens");
  }
  expect(await tab.page.evaluate("effects")).toEqual(effects);

  // Reading a sheet's source must leave its hot updates as they were.
  writeFileSync(join(root, "src/shop.css"), read("src/shop.css").replace(".line", "\n\n.line").replace("3px", "9px"));
  await expect.poll(() => inspect(tab, BUTTON)).toContain(`{ margin: 9px } ${place("src/shop.css", ".line")}`);
  expect(await at("Line.state")).toContain("{quantity: 2}");
});

test("with Vite's source maps for styles, a file is named from the project's root", async () => {
  const { tab, place } = await run("react", react(), { css: { devSourcemap: true } });
  const report = await inspect(tab, { ...BUTTON, path: "css" });
  expect(report).toContain(`{ width: 300px } ${place("src/line.module.css", ".wide")}`);
  expect(report).toContain(`{ padding: 4px } ${place("src/base.css", ".line")}`);
});

test("React 18 gives the same state", async () => {
  const report = await inspect(
    await runBundled("development", { react: "react-18", "react-dom": "react-dom-18" }),
    BUTTON,
  );
  expect(report).toContain("Line.state: {quantity: 2}");
  expect(report).toContain('Basket.props: {owner: "Ada"}');
  expectStores(report);
});

test("a production build of React says what it lacks", async () => {
  const report = await inspect(await runBundled("production"), BUTTON);
  expect(report).toContain("A production build");
  expect(report).toContain(".state: {#0: 2}");
  expect(report).not.toContain("source:");
  expectStores(report);
});

test("Vue: props, refs, data and Pinia, and no computed value is evaluated", async () => {
  const { tab, place } = await run("vue", vue());
  const report = await inspect(tab, BUTTON);
  expect(report).toContain('Line.props: {name: "Pears"}');
  expect(report).toContain("Line.state: {quantity: 2, total: 6, unused: [computed, not evaluated], ladder: 5}");
  expect(report).toContain("App.state: {open: true}");
  expect(report).toContain(
    'cart (Pinia): {items: ["Pears"], apiKey: "***", sizes: Map {Pears: 2}, size: 1, unused: [computed',
  );
  expect(report).toContain(`{ width: 300px } ${place("src/Line.vue", ".line {")}`);
  expect(await tab.page.evaluate("effects.getters")).toBe(0);
});

test("Svelte: props and runes, and no prop's expression, derived value or store is run", async () => {
  const { tab, effects, place } = await run("svelte", svelte());
  const report = await inspect(tab, BUTTON);
  expect(report).toContain("innermost first): Line < App");
  expect(report).toContain(
    'Line.props: {name: "Pears", basket: {owner: "Ada", items: [{id: 1}]}, price: [= till.price], ',
  );
  expect(report).toContain("feed: [= $feed], tax: [= tax], size: 1, twice: 2, later: [not evaluated]}");
  expect(report).toMatch(/Line\.state: .*total: 6.*quantity: 2/);
  expect(report).toMatch(/App\.state: .*basket\.owner: "Ada"/);
  expect(report).not.toMatch(/App\.state: .*quantity/);
  expect(report).toContain(`{ width: 300px } ${place("src/Line.svelte", ".line {")}`);
  expect(await tab.page.evaluate("effects")).toEqual(effects);
});
