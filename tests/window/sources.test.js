import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import { expect, onTestFinished, test } from "vitest";
import { useStage } from "../support/browser.js";
import { cockpitPeer } from "../support/peers.js";
import { startNext, startVite } from "./dev-servers.js";
import { assist, clickOn, pick } from "./helpers.js";
import { misplaced, stampMarkup, stampVue } from "./stamps.js";

const stage = useStage();
const SLOW = 240_000;

async function run(starting, ready = "Free delivery") {
  const server = await starting;
  onTestFinished(server.stop);
  const tab = await stage.visit(server.url);
  await tab.page.getByText(ready).waitFor({ timeout: 90_000 });
  const read = (file) => readFileSync(resolve(server.root, file), "utf8");
  const sourceOf = (text) => pick(stage.bridge, tab, () => clickOn(tab.page.getByText(text, { exact: true })));
  const place = (file, code) => ({
    file,
    line:
      read(file)
        .split("\n")
        .findIndex((row) => row.includes(code)) + 1,
  });
  return {
    ...tab,
    root: server.root,
    sourceOf,
    place,
    check: async (text, file, code, more) =>
      expect.soft(await sourceOf(text), text).toMatchObject({ ...place(file, code), ...more }),
    edit: (file, from, to) => writeFileSync(resolve(server.root, file), read(file).replace(from, to)),
  };
}

async function checkShop(shop, framework, app, card) {
  await shop.check("Shop", app, "<h1>", { framework, component: "App" });
  await shop.check("Basket", card, "<h2>", { component: "Card", usedAt: shop.place(app, '<Card title="Basket"') });
  await shop.check("Free delivery", app, "<p>", { component: "App" });
  await shop.check("First", app, "<li>First");
  await shop.check("Pears", app, framework === "vue" ? "v-for" : "{fruit}</li>");
}

async function checkStack({ page, pageId, place }, file) {
  await page.evaluate(() => {
    window.stack = null;
    const keep = (event) => {
      window.stack = event.error.stack;
      // Else Next.js covers the page with its report.
      event.stopImmediatePropagation();
    };
    addEventListener("error", keep, { capture: true, once: true });
  });
  await page.getByText("Check out").click();
  const stack = await (await page.waitForFunction("window.stack")).jsonValue();
  const mapped = await assist(stage.bridge, pageId, "mapStack", { stack, at: new Date().toISOString() });
  expect(mapped.split("\n")[1]).toContain(`checkOut (${file}:${place(file, "throw").line}:`);
}

/** Every element of the app, through four renders. */
async function checkGallery({ page }) {
  for (const step of [1, 2, 3, 4]) {
    await page.getByRole("button", { name: "Next step" }).click();
    await page.getByText(`Step ${step}`).waitFor();
    expect.soft(await misplaced(page), `step ${step}`).toEqual([]);
  }
}

/** Moves the first row down, so that its old line holds a tag of the same kind. */
async function hotUpdate(shop, file) {
  shop.edit(file, /( *)<li>First/, "$1<li>Added</li>\n$&");
  await shop.page.getByText("Added").waitFor({ timeout: 60_000 });
}

/** Next.js misses an edit made before the page has subscribed to updates, so it is saved until one shows. */
async function addInNext({ edit, page }, file, before, text) {
  edit(file, before, `<span>${text} 0</span>\n$&`);
  for (let save = 0; ; save++) {
    try {
      await page.getByText(`${text} ${save}`).waitFor({ timeout: 5000 * 2 ** save });
      return await page.getByText("Hydrated").waitFor();
    } catch (error) {
      if (save === 4) throw error;
      edit(file, `${text} ${save}`, `${text} ${save + 1}`);
    }
  }
}

/** React has no stack for most elements of this page. */
async function checkLargePage({ page, place, sourceOf }) {
  await page.goto(new URL("large", page.url()).href);
  await page.getByText("Floating").waitFor({ timeout: 90_000 });
  const stacks = await page
    .locator("section [data-truth]")
    .evaluateAll((elements) =>
      elements.map((each) => each[Object.keys(each).find((key) => key.startsWith("__reactFiber$"))]._debugStack.stack),
    );
  expect(stacks.filter((stack) => stack.includes("UnknownOwner")).length).toBeGreaterThan(30);
  const at = (code) => `app/large/widgets.jsx:${place("app/large/widgets.jsx", code).line}`;
  // Either of two tags may have made this one.
  expect(await misplaced(page)).toEqual([`${at("if (done)")} is given as ${at("function Either")} (component)`]);
  expect((await sourceOf("Late")).usedAt.line).toBe(place("app/large/page.jsx", "<Notice").line);
}

test("React 19 under Vite: file, line and component, and stacks", { timeout: SLOW }, async () => {
  const shop = await run(startVite(stage.bridge, "react", { plugins: [stampMarkup, react()] }));
  await checkShop(shop, "react", "src/App.jsx", "src/Card.jsx");
  await shop.check("Gift wrap", "src/App.jsx", "<Toggle.Root>", { component: "App" });
  await shop.check("Tomorrow", "src/Delivery.jsx", "Tomorrow", { usedAt: shop.place("src/App.jsx", "<Delivery") });
  const reused = await pick(stage.bridge, shop, () => clickOn(shop.page.locator(".known")));
  expect(reused).toMatchObject(shop.place("src/Delivery.jsx", '"known"'));
  await shop.check("Help", "src/App.jsx", "<a href", { component: "App" });

  await checkStack(shop, "src/App.jsx");

  await checkGallery(shop);
  // As in an app of many modules, the browser's list of loads is full.
  await shop.page.evaluate(() => performance.setResourceTimingBufferSize(0));
  shop.edit("src/Gallery.jsx", "<dt>Step</dt>", "<dt>Before</dt>\n<dd>{step - 1}</dd>\n$&");
  await shop.page.getByText("Before").waitFor({ timeout: 60_000 });
  for (const fault of await misplaced(shop.page))
    expect(fault).toMatch(/is given as src\/Gallery.jsx(:\d+ \(component\))?$/);

  await hotUpdate(shop, "src/App.jsx");
  await shop.check("Shop", "src/App.jsx", "<h1>");
  await shop.check("Pears", "src/App.jsx", "{fruit}</li>");
  await shop.check("First", "src/App.jsx", "<li>First");

  // React records no more than 10,000 stacks at a time.
  const unshown = "{Array.from({ length: 30_000 }, () => <i />).length}";
  shop.edit("src/App.jsx", "<h1>Shop</h1>", `$&${unshown}\n<h2>Late</h2>\n<h2>Later</h2>`);
  await shop.page.getByText("Later").waitFor({ timeout: 60_000 });
  await shop.check("Late", "src/App.jsx", "Late<");
});

test("React 18 under Vite, below a base path", { timeout: SLOW }, async () => {
  const alias = { react: "react-18", "react-dom": "react-dom-18" };
  const shop = await run(
    startVite(stage.bridge, "react", { plugins: [stampMarkup, react()], base: "/shop/", resolve: { alias } }),
  );
  await checkShop(shop, "react", "src/App.jsx", "src/Card.jsx");
  await shop.check("Gift wrap", "src/App.jsx", "<Toggle.Root>", { component: "App" });
  await checkGallery(shop);
  await hotUpdate(shop, "src/App.jsx");
  await shop.check("First", "src/App.jsx", "<li>First");
});

test("Vue 3 under Vite: a line where one tag alone fits, else the file", { timeout: SLOW }, async () => {
  const shop = await run(startVite(stage.bridge, "vue", { plugins: vue(stampVue) }));
  await checkShop(shop, "vue", "src/App.vue", "src/Card.vue");
  await shop.check("1.20", "src/App.vue", "{{ tax }}");
  await shop.check("In stock", "src/App.vue", "{{ stock }}");
  await checkStack(shop, "src/App.vue");
  const raw = await shop.sourceOf("Raw");
  expect([raw.file, raw.line ?? null]).toEqual(["src/App.vue", null]);
  await checkGallery(shop);
  await hotUpdate(shop, "src/App.vue");
  await shop.check("First", "src/App.vue", "<li>First");
  shop.edit("src/Imprint.vue", "Terms", "Conditions");
  await shop.page.getByText("Conditions").waitFor({ timeout: 60_000 });
  expect(await shop.page.locator("output").textContent(), "the page was not reloaded").toBe("Step 4");
});

test("Vue 3: lines that an earlier plugin adds without a map are not counted", { timeout: SLOW }, async () => {
  const transform = (code, id) => (id.endsWith(".vue") ? `\n\n\n${code}` : null);
  const shop = await run(
    startVite(stage.bridge, "vue", { plugins: [{ name: "pad", enforce: "pre", transform }, vue()] }),
  );
  await checkShop(shop, "vue", "src/App.vue", "src/Card.vue");
});

test("a pick follows an edit where Vite's root is a folder of the project, as in Nuxt", { timeout: SLOW }, async () => {
  const shop = await run(startVite(stage.bridge, "vue", { plugins: vue() }));
  const picked = { ...(await shop.sourceOf("Second")), file: "app/src/App.vue" };
  const lineNow = async () => (await assist(stage.bridge, shop.pageId, "relocate", { picked })).line;
  await hotUpdate(shop, "src/App.vue");
  expect(await lineNow()).toBe(picked.line + 1);
  await shop.page.getByText("Second").evaluate((element) => element.remove());
  expect(await lineNow()).toBe(picked.line + 1);
});

test("Svelte 5 under Vite", { timeout: SLOW }, async () => {
  const shop = await run(startVite(stage.bridge, "svelte", { plugins: [stampMarkup, svelte({ configFile: false })] }));
  await checkShop(shop, "svelte", "src/App.svelte", "src/Card.svelte");
  await checkStack(shop, "src/App.svelte");
  await checkGallery(shop);
  await hotUpdate(shop, "src/App.svelte");
  await shop.check("First", "src/App.svelte", "<li>First");
});

test.for(["turbopack", "webpack"])(
  "Next.js with %s: client and server, edited, large",
  { timeout: SLOW },
  async (bundler) => {
    const app = await run(startNext(stage.bridge, bundler), "Hydrated");
    const [page, terms] = ["page.jsx", "parts-[é]/terms.jsx"].map((name) => join(app.root, "app", name));
    const clients = bundler === "webpack" ? "app" : join(app.root, "app");
    const [counter, basket] = ["counter.jsx", "parts-[é]/basket.jsx"].map((name) => join(clients, name));
    const add = (file, before, text) => addInNext(app, file, before, text);
    // The two client files share a chunk, so one of them is not its first module, and each edit moves the other.
    const checkAll = async () => {
      await app.check("Hydrated", counter, "{state}<", { component: "Counter", usedAt: app.place(page, "<Counter") });
      await app.check("State:", counter, "State:");
      await app.check("Apples", basket, "{first}", { component: "Basket" });
      await app.check("Pears", basket, "{second}");
      await app.check("Also from the server", page, "Also from", { component: "Page" });
      await app.check("No refunds", terms, "{rule}", { component: "Terms", usedAt: app.place(page, "<Terms") });
      await checkStack(app, basket);
    };
    await checkAll();
    await add(counter, "<span>State", "Added");
    await checkAll();
    await add(basket, "<span>{first}", "Plums");
    await checkAll();
    await add(basket, "<span>{first}", "Figs");
    const picks = [await app.sourceOf("Also from the server")];
    await add(page, "<p>From", "Sale");
    picks.push(await app.sourceOf("Also from the server"));
    await add(page, "<p>From", "Ends today");
    for (const picked of picks) {
      const { line } = await assist(stage.bridge, app.pageId, "relocate", { picked });
      expect.soft(line, "a pick from before the edit").toBe(app.place(page, "Also from").line);
    }
    await checkAll();
    await add(terms, "<p>{rule}", "Terms apply");
    await checkAll();
    await app.page.reload();
    await app.page.getByText("Hydrated").waitFor();
    await checkAll();
    await add(basket, "<span>{first}", "Dates");
    await checkAll();

    const stack = await app.page.evaluate(() => window.stack);
    const earlier = await assist(stage.bridge, app.pageId, "mapStack", { stack, at: new Date(0).toISOString() });
    expect(earlier, "a stack from before the page's code").toBe(stack);

    await checkLargePage(app);
  },
);

test("Turbopack: an edit withdraws errors, and a replaced chunk gives no wrong line", { timeout: SLOW }, async () => {
  const app = await run(startNext(stage.bridge), "Hydrated");
  const [counter, basket] = ["counter.jsx", "parts-[é]/basket.jsx"].map((name) => join(app.root, "app", name));
  const cockpit = await cockpitPeer(stage.bridge);
  onTestFinished(cockpit.close);
  const offered = () => expect.poll(() => cockpit.latest("roster")?.errors.map(({ message }) => message));
  // Next.js does not report an update whose build began before the page had subscribed.
  await addInNext(app, counter, "<span>State", "Subscribed");
  await app.page.evaluate(() => console.error("No total"));
  await offered().toContain("No total");
  await addInNext(app, counter, "<span>State", "Added");
  await offered().not.toContain("No total");
  await app.page.evaluate(() => Promise.all([...document.scripts].map(({ src }) => fetch(src, { cache: "reload" }))));
  await app.check("Check out", basket, "<button", { component: "Basket" });
  const unsure = await app.sourceOf("Pears");
  expect(unsure.file).toBe(basket);
  expect(unsure.line).toBe(app.place(basket, unsure.lineKind === "component" ? "function Basket" : "{second}<").line);
});

test("a stack's unknown rows stay as they are, and a foreign origin is not asked", async () => {
  const { page, pageId } = await stage.open("<p>Plain</p>");
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  const foreign = stage.site.url.replace(/localhost|127\.0\.0\.1/, "other.localhost");
  const stack = `Error: no\n    at a (${foreign}/a.js:1:2)\nb@${stage.site.url}/missing.js:3:4\n    at <anonymous>`;
  expect(await assist(stage.bridge, pageId, "mapStack", { stack })).toBe(stack);
  expect(asked.filter((url) => url.startsWith(foreign))).toEqual([]);
});
