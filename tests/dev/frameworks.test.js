// Real dev servers under `aiti dev`.

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { PATIENT } from "../reach/support.js";
import { openTab, useStage } from "../support/browser.js";
import { startDevApp } from "../support/dev-apps.js";
import { clickOn, pick } from "../window/helpers.js";
import { rowsOf } from "./support.js";

const stage = useStage();

/** A call waits at least this long for a dev server to announce an edit. */
const NOTICE_MS = 1500;

const STACKS = [
  { name: "django", frame: /shop\.py", line 9/, file: "templates/shop.html", line: 3 },
  { name: "vite", frame: /api\.js:5/, file: "src/Shop.jsx", line: 8, tool: "Vite" },
  { name: "next", frame: /route\.js:2/, file: "app/Shop.jsx", line: 8, tool: "Next.js" },
  { name: "astro", frame: /save\.js:2/, file: "src/pages/index.astro", line: 4 },
];

describe.for(STACKS)("$name", ({ name, frame, file, line, tool }) => {
  let app, tab;
  const edit = (from, to) => {
    // Written in place, the file is empty for a moment, and a dev server may build that.
    const [path, draft] = [join(app.root, file), join(app.root, "node_modules/draft")];
    writeFileSync(draft, readFileSync(path, "utf8").replace(from, to));
    renameSync(draft, path);
  };
  /** The first snapshot must pass, unless it has waited in vain: a busy machine's dev server can take any time. */
  async function editAndCheck(from, to, check) {
    const editedAt = Date.now();
    edit(from, to);
    const outline = await tab.snapshot();
    if (Date.now() - editedAt < NOTICE_MS) check(outline);
    else await vi.waitFor(async () => check(await tab.snapshot()), PATIENT);
  }
  const click = (label) => tab.call("page_act", { steps: [{ do: "click", role: "button", name: label }] });
  beforeAll(async () => {
    app = startDevApp(stage.bridge, name);
    tab = await openTab(stage.context, stage.bridge, await app.url());
    await tab.page.waitForFunction(() => document.title === "ready");
  });
  afterAll(async () => {
    await tab?.page.close();
    await app?.stop();
  });

  test("a pick gives its source", async () => {
    // Astro's toolbar removes the attributes that name it.
    await tab.page.waitForFunction(() => !document.querySelector("[data-astro-source-file]"));
    const picked = await pick(stage.bridge, tab, () => clickOn(tab.page.getByRole("heading", { name: "Shop" })));
    expect(picked.file.replace(`${app.root}/`, "")).toBe(file);
    expect([picked.line, picked.lineKind]).toEqual([line, name === "django" ? "inferred" : undefined]);
  });

  test("the trace of a failed request is tied to it", async () => {
    await tab.act({ do: "click", role: "button", name: "Save" });
    const isOfSave = (row) => /POST \S*\/api\/save 500/.test(row.request ?? row.during);
    const trace = async () => {
      const rows = await rowsOf(stage.bridge, app.root, { level: "error" });
      return rows.flatMap((row) => (isOfSave(row) ? [row.text] : [])).join("\n");
    };
    await expect.poll(trace, PATIENT).toContain("no stock left");
    await expect.poll(trace).toMatch(frame);
    expect(await tab.snapshot()).not.toContain("build error");
  });

  if (name === "django") {
    test("a page whose template has changed is said to be stale until it reloads", async () => {
      edit(">Save<", ">Store<");
      expect(await tab.snapshot()).toContain(`the page may be stale: ${file} changed after it loaded`);
      expect(await tab.act({ do: "navigate", value: "reload" })).not.toContain("stale");
    });
  } else {
    test("a call right after an edit sees the new code", async () => {
      await editAndCheck(">Save<", ">Store<", (outline) => {
        expect(outline).toContain('button "Store"');
        expect(outline).not.toContain("stale");
      });
    });
  }

  if (tool) {
    test("a build error is reported with its file and line, until it is fixed", async () => {
      const error = `${tool} cannot build ${file}:8: `;
      await editAndCheck("</h1>", "</h2>", (outline) => expect(outline).toContain(`build error: ${error}`));
      expect((await stage.bridge.human("context", { pageId: tab.pageId })).context.text).toContain(`! ${error}`);
      await tab.page.getByText("Expected corresponding JSX closing tag").first().waitFor();
      const blocked = await click("Store");
      expect(blocked).toMatchObject({ isError: true, text: expect.stringContaining(error) });
      expect(blocked.text).not.toContain("Close or move");
      const { logs } = (await tab.call("page_logs", { level: "error" })).json;
      expect(logs.filter((row) => row.kind === "build")).toMatchObject([
        { text: expect.stringContaining("Shop.jsx:8") },
      ]);

      // In a long file, the place of Vite's error lies beyond what the timeline keeps of its message.
      const long = `</h1>$1import './missing.js'\nexport const long = "${"x".repeat(5000)}";`;
      const missing = new RegExp(`cannot build ${file}:13: .*missing\\.js`);
      await editAndCheck(/<\/h2>(.*)/s, long, (outline) => expect(outline).toMatch(missing));

      await editAndCheck(/import '.*/s, "", (outline) => expect(outline).not.toMatch(/build error|stale/));
      const fixed = await click("Store");
      expect(fixed).toMatchObject({ isError: false, text: expect.not.stringMatching(/build error|stale/) });
    });
  }
});
