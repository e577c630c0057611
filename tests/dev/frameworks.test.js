// Real dev servers under `aiti dev`.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PATIENT } from "../reach/support.js";
import { openTab, useStage } from "../support/browser.js";
import { startDevApp } from "../support/dev-apps.js";
import { rowsOf } from "./support.js";

const stage = useStage();

const STACKS = [
  { name: "django", frame: /shop\.py", line 9/ },
  { name: "vite", frame: /api\.js:5/ },
  { name: "next", frame: /route\.js:2/ },
  { name: "astro", frame: /save\.js:2/ },
];

describe.for(STACKS)("$name", ({ name, frame }) => {
  let app, tab;
  beforeAll(async () => {
    app = startDevApp(stage.bridge, name);
    tab = await openTab(stage.context, stage.bridge, await app.url());
    await tab.page.waitForFunction(() => document.title === "ready");
  });
  afterAll(async () => {
    await tab?.page.close();
    await app?.stop();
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
  });
});
